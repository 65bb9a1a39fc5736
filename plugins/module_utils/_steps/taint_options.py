"""The options of disruption_taint."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import Failure, InvalidOption
from .._model import budgets, keys, ownership
from .._model.objects import Object
from .._model.state_node import StateNode
from .selection import Selection

_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_TAINT_KEY = re.compile(
    rf"((?=[^/]{{1,253}}/){_DNS_LABEL}(\.{_DNS_LABEL})*/)?[A-Za-z0-9]([-\w.]{{0,61}}[A-Za-z0-9])?", re.ASCII
)
_LONGEST_OWNER = 63
# Kubernetes' controllers add, remove and act on these. One of them, out-of-service, force-deletes pods.
_RESERVED_PREFIXES = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")


class Options(NamedTuple):
    selection: Selection
    present: bool = True
    key: str = keys.DISRUPTED_TAINT
    reason: str = budgets.REQUESTED
    owner: str = "manual"
    exclusive: bool = False
    within_pools: frozenset[str] | None = None
    force: bool = False
    defer_to_karpenter: bool = True

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        options = cls(
            Selection.parse(params),
            params["state"] == "present",
            params["key"].strip(),
            params["reason"],
            params["owner"].strip(),
            params["exclusive"],
            parsing.names(params["within_pools"]),
            params["force"],
            params["defer_to_karpenter"],
        )
        if options.selection.is_everything:
            raise Failure("Refusing to run with no selection. Give names, node_pools or label_selectors.")
        if not _TAINT_KEY.fullmatch(options.key):
            raise InvalidOption("key", f"{parsing.shown(options.key)} is not a taint key, such as example.com/drain.")
        if options.key.startswith(_RESERVED_PREFIXES):
            raise InvalidOption("key", f"{options.key} is Kubernetes' own. Use yours, such as example.com/drain.")
        if not 0 < len(options.owner) <= _LONGEST_OWNER:
            raise InvalidOption("owner", f"it needs 1 to {_LONGEST_OWNER} characters.")
        if options.exclusive and not options.present:
            raise InvalidOption("exclusive", "it goes with state=present. To release everything, select nothing.")
        return options

    @property
    def has_default_key(self) -> bool:
        return self.key == keys.DISRUPTED_TAINT

    def reaches(self, state: StateNode) -> bool:
        return self.within_pools is None or state.node_pool.lower() in self.within_pools

    def owns(self, node: Object | None) -> bool:
        mark = ownership.read(node) if node else None
        return mark is not None and mark.owner.lower() == self.owner.lower()
