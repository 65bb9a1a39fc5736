"""A NodePool's disruption budgets: how many of its nodes may be out at once."""

from __future__ import annotations

import re
from datetime import datetime
from typing import NamedTuple

from .._common.clock import parse_duration
from .._common.parsing import Share
from .._kubernetes.objects import Object, field
from .schedules import Window

REQUESTED = "Requested"
REASONS = (REQUESTED, "Underutilized", "Empty", "Drifted")

_DEFAULT = [{"nodes": "10%"}]


class Budget(NamedTuple):
    """One budget, evaluated for a pool of some size at some moment. An unreadable one is an active zero."""

    spec: Object
    active: bool
    limit: int
    problem: str = ""
    # None if it is always active.
    window: Window | None = None

    def covers(self, reason: str) -> bool:
        reasons = self.spec.get("reasons")
        return bool(self.problem) or reason == REQUESTED or reasons is None or reason in reasons

    def binds(self, reason: str) -> bool:
        return self.active and self.covers(reason)

    @property
    def scope(self) -> str:
        """The reasons that it is confined to, as the end of a phrase."""
        reasons = self.spec.get("reasons")
        return "" if reasons is None else f" for {' and '.join(reasons) or 'no reason'}"

    def describe(self) -> str:
        """What it says, whatever the time."""
        nodes = self.spec.get("nodes")
        if self.problem:
            return f"the budget of {nodes} cannot be read, and so allows nothing: {self.problem}"
        rule = "frozen" if nodes in ("0", "0%") else f"at most {nodes} out at once"
        return f"{rule}{self.scope}" + (f", {self.window.describe()}" if self.window else "")


def evaluate(pool: Object, size: int, now: datetime) -> list[Budget]:
    specs = field(pool, "spec", "disruption", "budgets")
    return [_evaluate(spec, size, now) for spec in (_DEFAULT if specs is None else specs)]


def strictest(budgets: list[Budget], reason: str) -> Budget | None:
    """The budget that decides, or None if nothing bounds this reason."""
    binding = (budget for budget in budgets if budget.binds(reason))
    return min(binding, key=lambda budget: (not budget.problem, budget.limit), default=None)


def _evaluate(spec: Object, size: int, now: datetime) -> Budget:
    try:
        limit, opening = _limit(str(spec.get("nodes")), size), window(spec)
        # Karpenter reads a schedule that never fires as always active.
        if opening is None or opening.next_opening(now) is None:
            return Budget(spec, active=True, limit=limit)
        return Budget(spec, opening.is_open(now), limit, window=opening)
    except ValueError as error:
        return Budget(spec, active=True, limit=0, problem=str(error))


def _limit(nodes: str, size: int) -> int:
    if not re.fullmatch(r"[0-9]+%?", nodes):
        raise ValueError("nodes is neither a count nor a percentage")
    return Share(int(nodes.removesuffix("%")), nodes.endswith("%")).of(size)


def window(spec: Object) -> Window | None:
    """None for a budget that is always active. Raises ValueError if Karpenter would refuse it."""
    schedule, duration = spec.get("schedule"), spec.get("duration")
    if schedule is None and duration is None:
        return None
    length = parse_duration(duration or "")
    if schedule is None or length is None:
        raise ValueError("a window needs both a schedule and a valid duration")
    return Window(schedule, length)
