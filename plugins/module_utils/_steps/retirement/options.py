"""The options of retirement."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._common import parsing
from ..._kubernetes.objects import Object
from .. import deletions, selection
from ..control import ControlOptions
from ..deletions import Approval
from ..selection import Selection
from . import rules
from .rules import Rule

ARGUMENTS: dict[str, Object] = {
    **selection.ARGUMENTS,
    **deletions.APPROVAL_ARGUMENTS,
    **deletions.RUN_ARGUMENTS,
    "rules": {"type": "raw"},
    "scaled_pools": selection.NAMES,
    "list_due": {"type": "bool", "default": False},
}


class Options(NamedTuple):
    selection: Selection = Selection()
    control: ControlOptions = ControlOptions()
    rules: tuple[Rule, ...] = ()
    # An empty list of rules takes back what its owner has begun. No list at all only sees flights through.
    has_rules: bool = False
    owner: str | None = None
    accept: frozenset[str] = frozenset()
    approval: Approval = Approval()
    scaled_pools: frozenset[str] = frozenset()
    list_due: bool = False

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(
            Selection.parse(params),
            ControlOptions.parse(params),
            rules.parse("rules", params["rules"]),
            not parsing.is_blank(params["rules"]),
            deletions.parse_owner(params["owner"]),
            parsing.names(params["accept"]) or frozenset(),
            Approval.parse(params),
            parsing.names(params["scaled_pools"]) or frozenset(),
            params["list_due"],
        )

    @property
    def flight_owner(self) -> str:
        return self.owner or "manual"
