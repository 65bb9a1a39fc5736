"""The figures behind the page's charts. Positions and lengths are percentages of a chart's width."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common.clock import spoken_time
from ..._common.grouping import grouped
from ..._common.prose import counted, some
from ..._karpenter import budgets
from ..._karpenter.schedules import Window
from ..._kubernetes.objects import Object
from ..._steps.node_info.groups import urgency
from ..._steps.retirement.rules import Rule
from .phrases import moment

NO_POOL = "(no pool)"
_MOST_POOLS = 10
_WEEK = timedelta(days=7)
# Window.spans follows only so many firings. A schedule that fires every minute stays within them for this long.
_STRIDE = timedelta(hours=8)
_AGES = {
    "Under 1 hour": timedelta(hours=1),
    "1 to 24 hours": timedelta(days=1),
    "1 to 7 days": timedelta(days=7),
    "7 to 14 days": timedelta(days=14),
    "14 to 30 days": timedelta(days=30),
    "Over 30 days": timedelta.max,
}


class Segment(NamedTuple):
    start: float
    length: float
    label: str
    nodes: int = 0


class Bar(NamedTuple):
    label: str
    nodes: int
    segments: list[Segment]


class Timeline(NamedTuple):
    kind: str
    label: str
    # What the chart shows, in words.
    note: str
    segments: list[Segment]


def verdicts_by_pool(nodes: list[Object]) -> list[Bar]:
    by_pool = grouped(nodes, lambda node: node["node_pool"] or NO_POOL)
    pools = sorted(by_pool.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    if len(pools) > _MOST_POOLS:
        rest = pools[_MOST_POOLS - 1 :]
        pools[_MOST_POOLS - 1 :] = [
            (counted(len(rest), "other pool"), [node for _name, members in rest for node in members])
        ]
    return [_bar(name, members, len(members)) for name, members in pools]


def ages(nodes: list[Object], now: datetime) -> list[Bar]:
    def bracket(node: Object) -> str:
        return next(label for label, bound in _AGES.items() if now - moment(node["created"]) < bound)

    by_age = grouped(nodes, bracket)
    most = max(map(len, by_age.values()), default=0)
    return [_bar(label, by_age.get(label, []), most) for label in _AGES]


def _bar(label: str, nodes: list[Object], full: int) -> Bar:
    counts = Counter(node["verdict"]["reason"] for node in nodes)
    segments, before = [], 0
    for reason in sorted(counts, key=urgency):
        segments.append(Segment(100 * before / full, 100 * counts[reason] / full, reason, counts[reason]))
        before += counts[reason]
    return Bar(label, len(nodes), segments)


def days(now: datetime) -> list[Segment]:
    """The days of the coming week in UTC, of which the first and the last are parts."""
    midnight = now.replace(hour=0, minute=0, second=0)
    starts = [midnight + timedelta(days=number) for number in range(8)]
    return [
        _segment(max(start, now), min(start + timedelta(days=1), now + _WEEK), now, f"{start:%a} {start.day}")
        for start in starts
    ]


def windows(pools: list[Object], rules: Sequence[Rule], now: datetime) -> list[Timeline]:
    timelines = [_timeline("rule", f"Rule {rule.name} may retire nodes", rule.window, now) for rule in rules]
    for (limit, schedule, duration), owners in grouped(_scheduled_budgets(pools), lambda pair: pair[1]).items():
        label = f"Pool {some([name for name, _budget in owners], 3)}: {limit}"
        try:
            window = budgets.window({"schedule": schedule, "duration": duration})
        except ValueError as error:
            whole_week = _timeline("budget", label, None, now)
            timelines.append(whole_week._replace(note=f"It cannot be read, and so allows nothing: {error}"))
        else:
            # Karpenter reads a schedule that never fires as always active.
            timelines.append(_timeline("budget", label, window if window and window.next_opening(now) else None, now))
    return timelines


def _scheduled_budgets(pools: list[Object]) -> Iterator[tuple[str, tuple[str, str | None, str | None]]]:
    for pool in pools:
        for budget in pool["budgets"]:
            if budget.get("schedule") or budget.get("duration"):
                reasons = f" for {'/'.join(budget['reasons'])}" if budget.get("reasons") else ""
                limit = f"budget of {budget.get('nodes')}{reasons}"
                yield pool["name"], (limit, budget.get("schedule"), budget.get("duration"))


def _timeline(kind: str, label: str, window: Window | None, now: datetime) -> Timeline:
    spans = _spans(window, now) if window else [(now, now + _WEEK)]
    if not spans:
        note = "Not in the coming week"
    elif spans[0] == (now, now + _WEEK):
        note = "All week"
    elif spans[0][0] == now:
        note = f"Now, until {spoken_time(spans[0][1], now)}"
    else:
        note = f"Next from {spoken_time(spans[0][0], now)}"
    segments = [_segment(start, end, now, f"{start:%a %H:%M} to {end:%a %H:%M} UTC") for start, end in spans]
    return Timeline(kind, label, note, segments)


def _spans(window: Window, now: datetime) -> list[tuple[datetime, datetime]]:
    spans: list[tuple[datetime, datetime]] = []
    for stride in range(_WEEK // _STRIDE):
        first, last = now + stride * _STRIDE, now + (stride + 1) * _STRIDE
        for opens, closes in window.spans(first, last):
            start, end = max(opens, first), min(closes, last)
            if spans and start <= spans[-1][1]:
                spans[-1] = spans[-1][0], end
            elif start < end:
                spans.append((start, end))
    return spans


def _segment(start: datetime, end: datetime, now: datetime, label: str) -> Segment:
    return Segment(100 * (start - now) / _WEEK, 100 * (end - start) / _WEEK, label)
