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
    # When its window closes, if it is in one now.
    ends: datetime | None = None

    def binds(self, reason: str) -> bool:
        reasons = self.spec.get("reasons")
        return self.active and (bool(self.problem) or reason == REQUESTED or reasons is None or reason in reasons)

    def explain(self, size: int, out: int, counted_as: str = "tainted, not Ready or deleting") -> str:
        if self.problem:
            return f"{self._title()} cannot be read: {self.problem}"
        if not self.active:
            return f"{self._title()} is outside its window"
        return f"{self._title()} lets {self.limit} of {size} be out; {out} {counted_as}"

    def _title(self) -> str:
        text = f"budget {self.spec.get('nodes')}"
        if self.spec.get("reasons") is not None:
            text += f" for {'/'.join(self.spec['reasons']) or 'no reason'}"
        if self.spec.get("schedule"):
            text += f" ({self.spec['schedule']} for {self.spec.get('duration')})"
        return text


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
        return Budget(spec, opening.is_open(now), limit, ends=opening.closes(now))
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
