"""A pool's machines against its disruption budgets."""

from __future__ import annotations

from datetime import datetime

from .._common.clock import spoken_date
from .._kubernetes import quantities
from .._kubernetes.objects import Object, field
from . import budgets, schedules
from .blockers import Blocker
from .machine import Machine


class PoolState:
    def __init__(
        self, name: str, pool: Object | None, machines: list[Machine], now: datetime, *, has_crd: bool
    ) -> None:
        self.name = name
        self.pool = pool
        self.machines = machines
        self._now = now
        self._openings: dict[tuple[str, int], datetime | None] = {}
        self.members = [machine for machine in machines if counts_toward_budget(machine)]
        self.claim_count = len({machine.claim_name for machine in machines if machine.managed})
        self.budgets = budgets.evaluate(pool, len(self.members), now) if pool else []
        self.is_missing = pool is None and has_crd

    def limit(self, reason: str) -> int | None:
        """How many members may be out at once. None if nothing bounds it."""
        if self.is_missing:
            return 0
        budget = budgets.strictest(self.budgets, reason)
        return budget.limit if budget else None

    def explain(self, reason: str, out: int, counted_as: str = "tainted, not Ready, deleting or in flight") -> str:
        if self.is_missing:
            return "the NodePool does not exist, so its budgets are unknown"
        budget = budgets.strictest(self.budgets, reason)
        if budget is None:
            return "no budget is active"
        if budget.problem:
            return budget.describe()
        if budget.limit == 0 and self.members:
            end = self.opens(reason, 0)
            return f"frozen{budget.scope}" + (f" until {spoken_date(end, self._now)}" if end else ", with no end")
        return f"{budget.limit} of {len(self.members)} may be out at once{budget.scope}; {out} {counted_as}"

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
        """When every budget that so many would spend is outside its window. None if no schedule brings that about."""
        if (reason, out) not in self._openings:
            spent = [budget for budget in self.budgets if budget.covers(reason) and budget.limit <= out]
            windows = [budget.window for budget in spent if budget.window]
            is_scheduled = any(budget.active for budget in spent) and len(windows) == len(spent)
            self._openings[reason, out] = schedules.all_closed(windows, self._now) if is_scheduled else None
        return self._openings[reason, out]

    @property
    def replicas(self) -> int | None:
        """None unless the pool is static."""
        replicas: int | None = field(self.pool or {}, "spec", "replicas")
        return replicas

    def reached_limit(self, planned: int = 0) -> str | None:
        """The limit that leaves no room for one more node like the pool's smallest, in words."""
        return self._broken_limit(planned + 1)

    def limit_against_replacing(self) -> str | None:
        """Unless the pool is static, Karpenter counts a node that it replaces as gone already."""
        return self._broken_limit(0 if self.replicas is None else 1)

    def _broken_limit(self, more: int) -> str | None:
        limits = field(self.pool or {}, "spec", "limits") or {}
        if "nodes" in limits and (self.claim_count + more) * quantities.ONE > quantities.parse(limits["nodes"]):
            return f"limits.nodes is {limits['nodes']}, and it has {self.claim_count}"
        if self.replicas is not None:
            return None
        staying = [machine for machine in self.machines if machine.managed and not machine.leaving]
        for resource in sorted(limits.keys() - {"nodes"}):
            sizes = [quantities.parse(machine.resources("capacity").get(resource, 0)) for machine in staying]
            if sum(sizes) + more * min(sizes, default=0) > quantities.parse(limits[resource]):
                used = quantities.render_all({resource: sum(sizes)})[resource]
                return f"limits.{resource} is {limits[resource]}, and its nodes have {used}"
        return None


def counts_toward_budget(machine: Machine) -> bool:
    return machine.managed and machine.initialized and not machine.instance_terminating
