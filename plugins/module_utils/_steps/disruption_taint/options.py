"""The options of disruption_taint."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._common import parsing
from ..._common.errors import InvalidOption
from ..._common.parsing import AnyCase
from ..._karpenter import budgets, keys, ownership
from ..._kubernetes import selectors
from ..._kubernetes.objects import Object
from .. import deletions, selection
from ..control import DEFER_ARGUMENTS, ControlOptions
from ..selection import Selection

ARGUMENTS: dict[str, Object] = {
    **selection.ARGUMENTS,
    **DEFER_ARGUMENTS,
    "state": {"type": "str", "choices": AnyCase(["present", "absent"]), "default": "present"},
    "reason": {"type": "str", "choices": AnyCase(budgets.REASONS), "default": budgets.REQUESTED},
    "owner": {"type": "str", "default": "manual"},
    "exclusive": {"type": "bool", "default": False},
    "within_pools": selection.NAMES,
    "key": {"type": "str", "default": keys.DISRUPTED_TAINT, "no_log": False},
    "force": {"type": "bool", "default": False},
}

# Kubernetes' controllers add, remove and act on these. One of them, out-of-service, force-deletes pods.
_RESERVED_PREFIXES = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    present: bool
    key: str
    reason: str
    owner: str
    exclusive: bool
    within_pools: frozenset[str] | None
    force: bool

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        options = cls(
            Selection.required(params),
            ControlOptions.parse(params),
            params["state"] == "present",
            params["key"].strip(),
            params["reason"],
            params["owner"].strip(),
            params["exclusive"],
            parsing.names(params["within_pools"]),
            params["force"],
        )
        if not selectors.KEY.fullmatch(options.key):
            raise InvalidOption("key", f"{parsing.shown(options.key)} is not a taint key, such as example.com/drain.")
        if options.key.startswith(_RESERVED_PREFIXES):
            raise InvalidOption("key", f"{options.key} is Kubernetes' own. Use yours, such as example.com/drain.")
        deletions.parse_owner(options.owner)
        if options.exclusive and not options.present:
            raise InvalidOption("exclusive", "it goes with state=present. To release everything, select nothing.")
        return options

    @property
    def has_default_key(self) -> bool:
        return self.key == keys.DISRUPTED_TAINT

    def owns(self, node: Object | None) -> bool:
        mark = ownership.read(node) if node else None
        return mark is not None and mark.owner.lower() == self.owner.lower()
