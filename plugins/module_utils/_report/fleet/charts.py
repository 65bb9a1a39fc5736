"""The figures behind the page's charts. Positions and lengths are percentages of a chart's width."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common.clock import for_reader, spoken_date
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
    """The days of the coming week in the reader's zone, of which the first and the last are parts."""
    midnight = for_reader(now).replace(hour=0, minute=0, second=0)
    starts = [midnight + timedelta(days=number) for number in range(8)]
    return [
        _segment(max(start, now), min(start + timedelta(days=1), now + _WEEK), now, f"{start:%a} {start.day}")
        for start in starts
    ]


def windows(fleet: Object, rules: Sequence[Rule], now: datetime) -> list[Timeline]:
    pools = fleet["node_pools"]
    timelines = [_of_rule(rule, fleet, now) for rule in rules]
    for (limit, schedule, duration), owners in grouped(_scheduled_budgets(pools), lambda pair: pair[1]).items():
        names = [name for name, _budget in owners]
        label = f"Pool {some(names, 3)}: {limit}" if len(names) <= 3 else f"{len(names)} pools, listed below: {limit}"
        spec = {"schedule": schedule, "duration": duration}
        timelines.append(_timeline("budget", label, _window_of(spec, now), now)._replace(note=in_force(spec, now)))
    return timelines


def in_force(budget: Object, now: datetime) -> str:
    """When a budget with a schedule next opens and closes."""
    if not (budget.get("schedule") or budget.get("duration")):
        return ""
    window = _window_of(budget, now)
    return _next_span(window, now) if window else "Always, since its schedule cannot be read or never comes"


def _window_of(budget: Object, now: datetime) -> Window | None:
    try:
        window = budgets.window(budget)
    except ValueError:
        return None
    return window if window and window.next_opening(now) else None


def _of_rule(rule: Rule, fleet: Object, now: datetime) -> Timeline:
    timeline = _timeline("rule", f"Rule {rule.name} may retire nodes", rule.window, now)
    pools = {
        pool["name"] for pool in fleet["node_pools"] if rule.selection._replace(names=None).admits((), pool["name"])
    }
    over_it = [pause for pause in fleet["paused"] if pause["cluster"] or pause["node_pool"] in pools]
    if not over_it:
        return timeline
    paused = {pause["node_pool"] for pause in over_it}
    if None not in paused and paused < pools:
        return timeline._replace(note=f"Paused in pool {some(sorted(paused))}. Elsewhere: {timeline.note}")
    ends = [moment(pause["until"]) for pause in over_it if pause["until"]]
    end = max(ends) if len(ends) == len(over_it) else None
    share = 100 * (end - now) / _WEEK if end else 100
    segments = [
        one._replace(start=max(one.start, share), length=one.start + one.length - max(one.start, share))
        for one in timeline.segments
        if one.start + one.length > share
    ]
    note = f"Paused until {spoken_date(end, now)}" if end else "Paused, with no end"
    return timeline._replace(label=f"Rule {rule.name} is paused", note=note, segments=segments)


def _scheduled_budgets(pools: list[Object]) -> Iterator[tuple[str, tuple[str, str | None, str | None]]]:
    for pool in pools:
        for budget in pool["budgets"]:
            if budget.get("schedule") or budget.get("duration"):
                reasons = f" for {'/'.join(budget['reasons'])}" if budget.get("reasons") else ""
                limit = f"budget of {budget.get('nodes')}{reasons}"
                yield pool["name"], (limit, budget.get("schedule"), budget.get("duration"))


def _timeline(kind: str, label: str, window: Window | None, now: datetime) -> Timeline:
    spans = _spans(window, now) if window else [(now, now + _WEEK)]
    segments = [
        _segment(start, end, now, f"{for_reader(start):%a %H:%M} to {for_reader(end):%a %H:%M %Z}")
        for start, end in spans
    ]
    return Timeline(kind, label, _next_span(window, now) if window else "At any time", segments)


def _next_span(window: Window, now: datetime) -> str:
    """However far off that is. A window in another zone than the reader's is given in its own too."""
    opening = now if window.is_open(now) else window.next_opening(now) or now
    closing = window.closes(opening)
    if closing is None:
        return "At any time"
    if opening == now:
        again = window.next_opening(closing)
        text = f"Now, until {spoken_date(closing, now)}" + (
            f", and again from {spoken_date(again, now)}" if again else ""
        )
    else:
        text = f"Next from {spoken_date(opening, now)} until {spoken_date(closing, now)}"
    return (
        text
        if opening.astimezone(window.zone).utcoffset() == for_reader(opening).utcoffset()
        else f"{text}. It is open {window.describe()}"
    )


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
