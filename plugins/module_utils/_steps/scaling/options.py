"""The options of scaling."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._common import parsing
from ..._common.errors import InvalidOption
from ..._kubernetes.objects import Object
from .. import deletions, selection
from ..control import ControlOptions
from ..selection import Selection

ARGUMENTS: dict[str, Object] = {
    **dict.fromkeys(("node_pools", "node_classes", "controlled_node_classes"), selection.NAMES),
    **deletions.APPROVAL_ARGUMENTS,
    **deletions.RUN_ARGUMENTS,
    "enabled": {"type": "bool", "default": True},
    "list_due": {"type": "bool", "default": False},
}


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    enabled: bool
    approval: deletions.Approval
    owner: str | None
    accept: frozenset[str]
    list_due: bool

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        if params["node_pools"] is None:
            raise InvalidOption("node_pools", "scaling works on whole pools, and needs their names.")
        return cls(
            Selection.parse(params),
            ControlOptions.parse(params),
            params["enabled"],
            deletions.Approval.parse(params),
            deletions.parse_owner(params["owner"]),
            parsing.names(params["accept"]) or frozenset(),
            params["list_due"],
        )
