"""Every machine with its pods and its pool: the one model behind node_info, the guard and the inventory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from .._common.clock import format_duration, parse_duration
from .._common.prose import some
from . import budgets, conditions, keys, sources, state_node
from .pdbs import PdbIndex
from .pods import Pod
from .snapshot import Snapshot, grouped
from .state_node import StateNode
from .volumes import Storage

_PLAIN_VALUES = ("", "true", "false")


class Blocker(NamedTuple):
    reason: str
    object: str
    message: str


class PoolState:
    def __init__(self, name: str, snapshot: Snapshot, members: list[StateNode], now: datetime) -> None:
        self.name = name
        self.pool = snapshot.pool(name)
        self.members = members
        self.budgets = budgets.evaluate(self.pool, len(members), now) if self.pool else []
        self.disrupting = sum(member.disrupted or member.unavailable for member in members)
        self._missing = self.pool is None and snapshot.has_pool_crd

    def limit(self, reason: str) -> int | None:
        """How many members may be out at once. None if nothing bounds it."""
        if self._missing:
            return 0
        budget = budgets.strictest(self.budgets, reason)
        return budget.limit if budget else None

    def allowed(self, reason: str) -> int | None:
        limit = self.limit(reason)
        return None if limit is None else max(0, limit - self.disrupting)

    def explain(self, reason: str, out: int) -> str:
        if self._missing:
            return "the NodePool does not exist, so its budgets are unknown"
        budget = budgets.strictest(self.budgets, reason)
        return budget.explain(len(self.members), out) if budget else "no budget is active"

    def objection(self, reason: str, out: int) -> Blocker:
        """Why no further node may go, when this many are already out."""
        if self._missing:
            kind = "NodePoolNotFound"
        elif any(budget.problem for budget in self.budgets):
            kind = "DisruptionBudgetUnreadable"
        else:
            kind = "DisruptionBudget"
        return Blocker(kind, f"NodePool/{self.name}", f"pool {self.name}: {self.explain(reason, out)}")


def counts_toward_budget(state: StateNode) -> bool:
    return state.managed and state.initialized and not state.instance_terminating


class Fleet:
    def __init__(self, snapshot: Snapshot, now: datetime) -> None:
        self.snapshot = snapshot
        self.now = now
        self.nodes = state_node.join(snapshot)
        self.by_pool: dict[str, list[StateNode]] = grouped(self.nodes, lambda state: state.node_pool)
        self.storage = Storage(snapshot)
        self._pools: dict[str, PoolState] = {}

    def pool(self, name: str) -> PoolState:
        if name not in self._pools:
            members = list(filter(counts_toward_budget, self.by_pool.get(name, ())))
            self._pools[name] = PoolState(name, self.snapshot, members, self.now)
        return self._pools[name]

    def pods(self, state: StateNode) -> list[Pod]:
        return self._bound.get(state.node_name, []) if state.node else []

    def running_pods(self, state: StateNode) -> list[Pod]:
        """The pods that hold resources. One that is terminating still does."""
        return [pod for pod in self.pods(state) if not pod.terminal]

    def nominees(self, state: StateNode) -> list[Pod]:
        return self._nominated.get(state.node_name, []) if state.node else []

    def blockers(self, state: StateNode) -> list[Blocker]:
        return [*self._node_blockers(state), *self._protected_pods(state), *self._refusing_pdbs(state)]

    def void_protections(self, state: StateNode) -> Iterator[str]:
        """The objects whose do-not-disrupt was meant to protect, but has a value that Karpenter ignores."""
        if state.annotations.get(keys.DO_NOT_DISRUPT_ANNOTATION, "") not in _PLAIN_VALUES:
            yield "/".join(state.key)
        for pod in self.pods(state):
            if pod.active and pod.do_not_disrupt not in _PLAIN_VALUES and parse_duration(pod.do_not_disrupt) is None:
                yield f"Pod/{pod.key}"

    def _node_blockers(self, state: StateNode) -> Iterator[Blocker]:
        yield from structural_blockers(state)
        itself = "/".join(state.key)
        for pod in self.nominees(state):
            yield Blocker("Nominated", f"Pod/{pod.key}", f"pending pod {pod.key} is nominated to run here")
        if state.annotations.get(keys.DO_NOT_DISRUPT_ANNOTATION) == "true":
            yield Blocker("NodeDoNotDisrupt", itself, f"it is annotated {keys.DO_NOT_DISRUPT_ANNOTATION}")
        if keys.NODE_POOL_LABEL not in state.labels:
            yield Blocker("NoNodePoolLabel", itself, f"it has no {keys.NODE_POOL_LABEL} label")

    def _protected_pods(self, state: StateNode) -> Iterator[Blocker]:
        for pod in self.pods(state):
            left = pod.protection_left(self.now)
            if left is not None:
                until = "" if left == timedelta.max else f" for another {format_duration(left)}"
                yield Blocker("PodDoNotDisrupt", f"Pod/{pod.key}", f"pod {pod.key} is do-not-disrupt{until}")

    def _refusing_pdbs(self, state: StateNode) -> Iterator[Blocker]:
        held = defaultdict(list)
        for pod in self.pods(state):
            if pod.is_evictable(self.now):
                for objection in self._pdbs.objections(pod):
                    held[objection].append(pod.name)
        for (pdb, cause), pods in sorted(held.items()):
            message = f"PDB {pdb} {cause}, and holds {some(pods, 2)}"
            yield Blocker("PodDisruptionBudget", f"PodDisruptionBudget/{pdb}", message)

    @cached_property
    def _bound(self) -> dict[str, list[Pod]]:
        return grouped(self.snapshot.read(sources.PODS), lambda pod: pod.node)

    @cached_property
    def _nominated(self) -> dict[str, list[Pod]]:
        return grouped((pod for pod in self._bound.get("", ()) if pod.active), lambda pod: pod.nominated_node)

    @cached_property
    def _pdbs(self) -> PdbIndex:
        return PdbIndex(self.snapshot.read(sources.PDBS))


def structural_blockers(state: StateNode) -> Iterator[Blocker]:
    """The blockers that follow from the machine's place in its lifecycle."""
    itself = "/".join(state.key)
    if not state.managed:
        yield Blocker("NotManaged", itself, "it has no NodeClaim")
    if state.node is None:
        yield Blocker("NoNode", itself, "it has no Node")
    if not state.initialized:
        yield Blocker("NotInitialized", itself, f"it is not initialized{_stuck_at(state)}")
    if state.going_away:
        finalizers = f", and waits for the finalizer {some(state.pending_finalizers)}" * bool(state.pending_finalizers)
        yield Blocker("Deleting", itself, f"it is being deleted{finalizers}")


def _stuck_at(state: StateNode) -> str:
    stages = (conditions.read(state.claim or {}, stage) for stage in conditions.CLAIM_DEPENDENTS)
    return next((f" ({s.type}: {s.reason})" for s in stages if s.status != conditions.TRUE and s.reason), "")
