"""A NodePool's disruption budgets: how many of its nodes may be out at once."""

from __future__ import annotations

import re
from datetime import datetime
from typing import NamedTuple

from .._common.clock import parse_duration
from . import schedules
from .objects import Object, field

REQUESTED = "Requested"
REASONS = (REQUESTED, "Underutilized", "Empty", "Drifted")

_DEFAULT = [{"nodes": "10%"}]


class Budget(NamedTuple):
    """One budget, evaluated for a pool of some size at some moment. An unreadable one is an active zero."""

    spec: Object
    active: bool
    limit: int
    problem: str = ""

    def binds(self, reason: str) -> bool:
        reasons = self.spec.get("reasons")
        return self.active and (bool(self.problem) or reason == REQUESTED or reasons is None or reason in reasons)

    def explain(self, size: int, out: int) -> str:
        if self.problem:
            return f"{self._title()} cannot be read: {self.problem}"
        if not self.active:
            return f"{self._title()} is outside its window"
        return f"{self._title()} lets {self.limit} of {size} be out; {out} tainted, not Ready or deleting"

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
        return Budget(spec, _is_active(spec, now), _limit(str(spec.get("nodes")), size))
    except ValueError as error:
        return Budget(spec, active=True, limit=0, problem=str(error))


def _limit(nodes: str, size: int) -> int:
    if not re.fullmatch(r"[0-9]+%?", nodes):
        raise ValueError("nodes is neither a count nor a percentage")
    # Percentages round up, so that a small pool can still be disrupted.
    return (int(nodes[:-1]) * size + 99) // 100 if nodes.endswith("%") else int(nodes)


def _is_active(spec: Object, now: datetime) -> bool:
    schedule, duration = spec.get("schedule"), spec.get("duration")
    if schedule is None and duration is None:
        return True
    length = parse_duration(duration or "")
    if schedule is None or length is None:
        raise ValueError("a window needs both a schedule and a valid duration")
    return schedules.is_open(schedule, length, now)
