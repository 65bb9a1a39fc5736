"""Which machines a task is about. Selection narrows what is written, never what is read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .._common import parsing
from .._model import objects, sources
from .._model.objects import Object
from .._model.plan import Plan, Subject
from .._model.snapshot import Snapshot
from .._model.state_node import StateNode


class Selection(NamedTuple):
    """None is an option that was not given. An empty one selects nothing."""

    names: frozenset[str] | None = None
    node_pools: frozenset[str] | None = None
    label_selector: str | None = None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Selection:
        return cls(
            parsing.names(params["names"]),
            parsing.names(params["node_pools"]),
            parsing.selector("label_selectors", params["label_selectors"]),
        )

    @property
    def is_everything(self) -> bool:
        return all(part is None for part in self)

    @property
    def is_nothing(self) -> bool:
        return any(part is not None and not part for part in self)

    def admits(self, names: Iterable[str], pool: str) -> bool:
        """By name and pool alone. Only the server can evaluate a selector."""
        named = self.names is None or not self.names.isdisjoint(names)
        return named and (self.node_pools is None or pool.lower() in self.node_pools)

    def claims(self, snapshot: Snapshot, plan: Plan) -> list[Object]:
        """The selected claims that are not being deleted. They are noted in the plan as examined."""
        if self.is_nothing:
            return []
        matching = self._matching(snapshot, sources.NODE_CLAIMS)
        selected = [
            claim
            for claim in snapshot.claims
            if not objects.is_deleting(claim)
            and self.admits(self._names_of(snapshot, claim), objects.pool_name(claim))
            and (matching is None or objects.name(claim) in matching)
        ]
        plan.examined.update(Subject.of_claim(claim).key for claim in selected)
        self._warn_of_unknown(snapshot, plan)
        return selected

    def machines(self, snapshot: Snapshot, plan: Plan, states: list[StateNode]) -> list[StateNode]:
        """Here a selector is matched against the Node, where there is one."""
        if self.is_nothing:
            return []
        nodes = self._matching(snapshot, sources.NODES)
        claims = self._matching(snapshot, sources.NODE_CLAIMS)
        self._warn_of_unknown(snapshot, plan)
        return [
            state
            for state in states
            if self.admits((state.node_name, state.claim_name), state.node_pool)
            and (nodes is None or claims is None or state.key[1] in (nodes if state.node else claims))
        ]

    def _matching(self, snapshot: Snapshot, source: sources.Source) -> set[str] | None:
        return snapshot.names_matching(source, self.label_selector) if self.label_selector else None

    def _names_of(self, snapshot: Snapshot, claim: Object) -> Iterable[str]:
        return map(objects.name, [claim, *snapshot.nodes_of(claim)]) if self.names else ()

    def _warn_of_unknown(self, snapshot: Snapshot, plan: Plan) -> None:
        # A claim that this run has deleted was not a typing error.
        if snapshot.progress.attempted:
            return
        if self.names and (unknown := self.names - set(map(objects.name, snapshot.claims + snapshot.nodes))):
            plan.warn("names: no Node or NodeClaim is called", *sorted(unknown))
        warn_of_unknown_pools(snapshot, plan, "node_pools", self.node_pools or ())


def warn_of_unknown_pools(snapshot: Snapshot, plan: Plan, option: str, pools: Iterable[str]) -> None:
    unknown = set(pools)
    if unknown:
        unknown -= {objects.pool_name(claim).lower() for claim in snapshot.claims}
    if unknown := {pool for pool in unknown if snapshot.pool(pool) is None}:
        plan.warn(f"{option}: no pool is called", *sorted(unknown))
