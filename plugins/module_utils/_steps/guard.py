"""The guard of disruption_taint: which nodes may get the taint, and which may keep a new one."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from .._model import conditions, keys
from .._model.fleet import Blocker, Fleet, PoolState, counts_toward_budget, structural_blockers
from .._model.plan import Plan
from .._model.snapshot import Key, grouped
from .._model.state_node import StateNode

Refusal = tuple[StateNode, list[Blocker]]


@dataclass
class Verdicts:
    passed: list[StateNode] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    # They fit the budget only once an overlapping pass has taken its later taints back.
    undecided: list[StateNode] = field(default_factory=list)


def is_confirmed(state: StateNode) -> bool:
    """Whether our default taint has passed its recheck, which the claim's condition records."""
    if state.claim is None or state.our_taint is None or state.our_taint.key != keys.DISRUPTED_TAINT:
        return False
    return conditions.is_true(state.claim, keys.DISRUPTION_REASON)


def forced(candidates: list[StateNode]) -> Verdicts:
    """Even force needs a Node that has a claim and is not being deleted."""
    verdicts = Verdicts()
    for state in candidates:
        if blockers := [blocker for blocker in structural_blockers(state) if blocker.reason != "NotInitialized"]:
            verdicts.refused.append((state, blockers))
        else:
            verdicts.passed.append(state)
    return verdicts


def warn_of_void_protections(fleet: Fleet, plan: Plan, states: list[StateNode]) -> None:
    if void := [name for state in states for name in fleet.void_protections(state)]:
        rule = 'Only "true" protects, or on a pod a duration such as 48h'
        plan.warn(f"{rule}, so {keys.DO_NOT_DISRUPT_ANNOTATION} has no effect on", *void)


class Guard:
    def __init__(self, fleet: Fleet, reason: str, key: str, releasing: set[Key]) -> None:
        self._fleet = fleet
        self._reason = reason
        self._key = key
        self._releasing = releasing

    def admit(self, candidates: list[StateNode]) -> Verdicts:
        """Choose among untainted nodes, by name."""
        verdicts = Verdicts()
        out: Counter[str] = Counter()
        for name in {state.node_pool for state in candidates}:
            out[name] = sum(map(self._is_out, self._fleet.pool(name).members))
        # Nodes that are already out go last, so that the choice does not depend on which writes have landed.
        for state in sorted(candidates, key=lambda state: state.unavailable):
            blockers = self._fleet.blockers(state)
            if counts_toward_budget(state) and state.node_pool:
                blockers += self._overspends(self._fleet.pool(state.node_pool), out[state.node_pool], 1)
            if blockers:
                verdicts.refused.append((state, blockers))
            else:
                verdicts.passed.append(state)
                out[state.node_pool] += not self._is_out(state)
        return verdicts

    def recheck(self, pending: list[StateNode], fresh: set[Key], *, patient: bool) -> Verdicts:
        """Decide which unconfirmed taints stay. `fresh` are those that this run wrote."""
        verdicts = Verdicts()
        if pending:
            # Only pods that were listed after the taint was seen can show that none slipped in ahead of it.
            self._fleet.snapshot.renew_pods()
        for name, states in grouped(pending, lambda state: state.node_pool).items():
            self._recheck_pool(verdicts, self._fleet.pool(name), states, fresh, patient=patient)
        return verdicts

    def _recheck_pool(
        self, verdicts: Verdicts, pool: PoolState, pending: list[StateNode], fresh: set[Key], *, patient: bool
    ) -> None:
        ours = {state.key for state in pending}
        racing = not ours.isdisjoint(fresh)
        # A later taint whose pass does not take it back may have been rechecked before ours landed. Then ours goes.
        rivals = [] if racing and not patient else [s for s in pool.members if s.key not in ours and self._may_yield(s)]
        contenders = {state.key for state in pending + rivals}
        out = sum(state.unavailable if state.key in contenders else self._is_out(state) for state in pool.members)
        kept = []
        for state in sorted(pending + rivals, key=_seniority):
            cost = int(not state.unavailable)
            blockers = self._fleet.blockers(state) + self._overspends(pool, out, cost) if state.key in ours else []
            if blockers:
                verdicts.refused.append((state, blockers))
                continue
            out += cost
            if state.key in ours:
                kept.append(state)
        (verdicts.undecided if racing and self._overspends(pool, out, 0) else verdicts.passed).extend(kept)

    def _is_out(self, state: StateNode) -> bool:
        tainted = state.disrupted or state.has_taint(self._key)
        return state.unavailable or (tainted and state.key not in self._releasing)

    def _may_yield(self, state: StateNode) -> bool:
        return state.our_taint is not None and not is_confirmed(state) and state.key not in self._releasing

    def _overspends(self, pool: PoolState, out: int, more: int) -> list[Blocker]:
        limit = pool.limit(self._reason)
        return [pool.objection(self._reason, out)] if limit is not None and out + more > limit else []


def _seniority(state: StateNode) -> tuple[str, str]:
    return state.our_taint.time_added if state.our_taint else "", state.name
