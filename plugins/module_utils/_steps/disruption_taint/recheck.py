"""Which taints stay, of those that were written and have not been confirmed."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._common.grouping import grouped
from ..._engine.plan import Key
from ..._karpenter import keys
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.pools import PoolState
from ..._outage.census import Census
from ..._outage.guard import Decisions, Refusal
from .changes import TAINTED
from .limits import Budgets

_MOST_WAITS = 3


@dataclass
class Rechecked(Decisions):
    # They fit the budget only once an overlapping pass has taken its later taints back.
    undecided: list[Machine] = field(default_factory=list)


def is_confirmed(machine: Machine) -> bool:
    """Whether our default taint has passed its recheck, which the claim's condition records."""
    has_default_taint = machine.our_taint is not None and machine.our_taint.key == keys.DISRUPTED_TAINT
    return has_default_taint and machine.claim_has(keys.DISRUPTION_REASON)


def recheck(fleet: Fleet, limits: Budgets, pending: list[Machine]) -> Rechecked:
    """The pods of the pending machines must have been read after their taints were seen."""
    rechecked = Rechecked()
    for name, machines in grouped(pending, lambda machine: machine.node_pool).items():
        _recheck_pool(rechecked, fleet, limits, fleet.pool_state(name), machines)
    return rechecked


def _recheck_pool(rechecked: Rechecked, fleet: Fleet, limits: Budgets, pool: PoolState, pending: list[Machine]) -> None:
    progress, census, reason = fleet.snapshot.progress, limits.census, limits.reason
    ours: set[Key] = {machine.key for machine in pending}
    is_racing = not ours.isdisjoint(progress.attempted[TAINTED])
    rivals = [machine for machine in pool.members if machine.key not in ours and _may_yield(machine, census)]
    # A later taint whose pass does not take it back may have been rechecked before ours landed. Then ours goes.
    if is_racing and progress.waits >= _MOST_WAITS:
        rivals = []

    contenders = sorted(pending + rivals, key=_seniority)
    counted_for_taint = [m for m in set(pool.members) & set(contenders) if census.is_out(m) and _costs(m, census)]
    out = census.out(pool.name) - len(counted_for_taint)
    kept = []
    for machine in contenders:
        cost = 1 if _costs(machine, census) else 0
        if machine.key in ours:
            refusal = Refusal(machine, limits.obstacles(machine), _overspends(pool, reason, out, cost))
            if refusal.blockers or refusal.objections:
                rechecked.refused.append(refusal)
                continue
            kept.append(machine)
        out += cost
    if is_racing and _overspends(pool, reason, out, 0):
        rechecked.undecided += kept
    else:
        rechecked.passed += kept


def _costs(machine: Machine, census: Census) -> bool:
    """Whether it is only the taint that puts it out of service."""
    return not machine.unavailable and census.flight_of(machine) is None


def _may_yield(machine: Machine, census: Census) -> bool:
    # A retirement does not go by the age of taints, so its node is simply out.
    if machine.our_taint is None or machine.retiring or is_confirmed(machine):
        return False
    return census.is_out(machine)


def _overspends(pool: PoolState, reason: str, out: int, more: int) -> list[Blocker]:
    limit = pool.limit(reason)
    return [pool.objection(reason, out)] if limit is not None and out + more > limit else []


def _seniority(machine: Machine) -> tuple[str, str]:
    return machine.our_taint.time_added if machine.our_taint else "", machine.name
