"""A pool's machines against its disruption budgets."""

from __future__ import annotations

from datetime import datetime

from .._kubernetes.objects import Object
from . import budgets, keys
from .blockers import Blocker
from .machine import Machine


class PoolState:
    def __init__(
        self, name: str, pool: Object | None, machines: list[Machine], now: datetime, *, has_crd: bool
    ) -> None:
        self.name = name
        self.pool = pool
        self.machines = machines
        self.members = [machine for machine in machines if counts_toward_budget(machine)]
        self.claim_count = len({machine.claim_name for machine in machines if machine.managed})
        self.budgets = budgets.evaluate(pool, len(self.members), now) if pool else []
        self.is_missing = pool is None and has_crd
        self.stragglers = list(filter(_is_straggler, machines))
        out = [member for member in self.members if member.disrupted or member.unavailable]
        self.disrupting = len(out) + len(self.stragglers)

    def limit(self, reason: str) -> int | None:
        """How many members may be out at once. None if nothing bounds it."""
        if self.is_missing:
            return 0
        budget = budgets.strictest(self.budgets, reason)
        return budget.limit if budget else None

    def allowed(self, reason: str) -> int | None:
        limit = self.limit(reason)
        return None if limit is None else max(0, limit - self.disrupting)

    def explain(self, reason: str, out: int) -> str:
        if self.is_missing:
            return "the NodePool does not exist, so its budgets are unknown"
        budget = budgets.strictest(self.budgets, reason)
        return budget.explain(len(self.members), out) if budget else "no budget is active"

    def objection(self, reason: str, out: int, planned: int = 0) -> Blocker:
        """Why no further node may go, when this many are out already and this many are about to be."""
        if self.is_missing:
            kind = "NodePoolNotFound"
        elif any(budget.problem for budget in self.budgets):
            kind = "DisruptionBudgetUnreadable"
        else:
            kind = "DisruptionBudget"
        message = f"pool {self.name}: {self.explain(reason, out)}"
        if planned:
            message += f", and this pass would take {planned}"
        return Blocker(kind, f"NodePool/{self.name}", message, self.opens(reason, out + planned))

    def opens(self, reason: str, out: int) -> datetime | None:
        """When the windows of the budgets that are spent have all ended. None if one of them has no window."""
        spent = [budget for budget in self.budgets if budget.binds(reason) and budget.limit <= out]
        ends = [budget.ends for budget in spent if budget.ends]
        return max(ends) if spent and len(ends) == len(spent) else None


def counts_toward_budget(machine: Machine) -> bool:
    return machine.managed and machine.initialized and not machine.instance_terminating


def _is_straggler(machine: Machine) -> bool:
    """A leaving machine that is no member any more, and still runs. With no controller, that can last."""
    has_left_the_count = not machine.managed or machine.instance_terminating
    return has_left_the_count and bool(machine.deleted_objects) and machine.ready


def is_taken_by_karpenter(machine: Machine) -> bool:
    """Karpenter keeps its choice in memory. Its taint is the only sign of it."""
    is_ours = machine.our_taint is not None and machine.our_taint.key == keys.DISRUPTED_TAINT
    return machine.has_taint(keys.DISRUPTED_TAINT) and not is_ours
