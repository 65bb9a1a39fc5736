"""Windows of time: Karpenter's cron dialect, evaluated by cronsim."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from .._common.clock import EARLIEST, format_duration

_MACROS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
# Karpenter's parser ignores whatever a star is joined to by a dash.
_TERM = re.compile(r"(?:[*?](?:-[^/]*)?|(?P<first>\+?\w+)(?:-(?P<last>\+?\w+))?)(?:/(?P<step>\+?[0-9]+))?", re.ASCII)
# Bounds the work on a schedule that fires every minute.
_MOST_FIRINGS = 500


class _Field(NamedTuple):
    title: str
    low: int
    high: int
    names: tuple[str, ...] = ()


_FIELDS = (
    _Field("minutes", 0, 59),
    _Field("hours", 0, 23),
    _Field("days", 1, 31),
    _Field("months", 1, 12, ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")),
    _Field("weekdays", 0, 6, ("sun", "mon", "tue", "wed", "thu", "fri", "sat")),
)


class Window:
    """Opens whenever a schedule fires, and stays open for a length of real time."""

    def __init__(self, schedule: str, duration: timedelta, zone: tzinfo = timezone.utc) -> None:
        """Raises ValueError if Karpenter would refuse the schedule."""
        self.schedule = schedule
        self.duration = duration
        self.zone = zone
        self._expressions = _expressions(schedule)

    def next_opening(self, after: datetime) -> datetime | None:
        """The first firing after this moment, or None if there is never one."""
        firings = (_next_firing(expression, after.astimezone(self.zone)) for expression in self._expressions)
        return min(filter(None, firings), default=None)

    def is_open(self, now: datetime) -> bool:
        return self.open_until(now) is not None

    def open_until(self, now: datetime) -> datetime | None:
        """The end of the earliest firing that holds it open now. A later one may hold it longer."""
        opening = self.next_opening(now - self.duration)
        return opening + self.duration if opening is not None and opening <= now else None

    def closes(self, now: datetime) -> datetime | None:
        """When it closes, if it is open now and does so in the foreseeable future."""
        return all_closed([self], now) if self.is_open(now) else None

    def spans(self, start: datetime, end: datetime) -> list[tuple[datetime, datetime]]:
        """The periods in which it is open, that overlap this one. Those that touch are joined."""
        spans: list[tuple[datetime, datetime]] = []
        opening = self.next_opening(start - self.duration)
        for _firing in range(_MOST_FIRINGS):
            if opening is None:
                break
            if spans and opening <= spans[-1][1]:
                spans[-1] = spans[-1][0], opening + self.duration
            elif opening <= end:
                spans.append((opening, opening + self.duration))
            else:
                break
            opening = self.next_opening(opening)
        return spans

    def describe(self) -> str:
        """Such as: for 4h, starting at 02:00 on Saturday (Asia/Tokyo)."""
        from cronsim import CronSim

        if self.next_opening(EARLIEST) is None:
            return f"on the schedule '{self.schedule}', which never comes"
        sentences = [CronSim(one, EARLIEST).explain() for one in self._expressions if _next_firing(one, EARLIEST)]
        starts = " and ".join(sentence[0].lower() + sentence[1:] for sentence in sentences)
        return f"for {format_duration(self.duration)}, starting {starts} ({self.zone})"


def all_closed(windows: Sequence[Window], start: datetime) -> datetime | None:
    """The first moment from `start` on at which none is open. None if there is none in the foreseeable future."""
    moment = start
    for _firing in range(_MOST_FIRINGS):
        ends = [end for window in windows if (end := window.open_until(moment))]
        if not ends:
            return moment
        moment = max(ends)
    return None


def _next_firing(expression: str, after: datetime) -> datetime | None:
    from cronsim import CronSim, CronSimError

    try:
        # Times of one zone compare by their clock faces, which repeat when daylight saving time ends.
        firings = (firing.astimezone(timezone.utc) for firing in CronSim(expression, after))
        return next((firing for firing in firings if firing > after.astimezone(timezone.utc)), None)
    except CronSimError:
        # Karpenter takes 30 February, and a field that is only a comma. They merely never come.
        return None


def _expressions(schedule: str) -> list[str]:
    """Expressions for cronsim that together fire when the schedule does."""
    texts = _MACROS.get(schedule.strip(), schedule).split()
    if len(texts) != len(_FIELDS):
        raise ValueError("it needs five fields")
    minute, hour, day, month, weekday = map(_spelt_out, texts, _FIELDS)
    if "*" in (day, weekday):
        return [f"{minute} {hour} {day} {month} {weekday}"]
    # Either day field is enough.
    return [f"{minute} {hour} {day} {month} *", f"{minute} {hour} * {month} {weekday}"]


def _spelt_out(text: str, field: _Field) -> str:
    """A star, or plain ranges, on which the two dialects agree."""
    terms = [_term(term, field) for term in text.split(",") if term]
    return "*" if "*" in terms else ",".join(terms)


def _term(term: str, field: _Field) -> str:
    parts = _TERM.fullmatch(term)
    if parts is None:
        raise ValueError(f"'{term}' is not a value, range or step")
    step = int(parts["step"] or 1)
    if step == 0:
        raise ValueError(f"the step of '{term}' is zero")
    if parts["first"] is None:
        return "*" if step == 1 else _range(field.low, field.high, step)
    first = _value(parts["first"], field)
    last = _value(parts["last"], field) if parts["last"] else field.high if parts["step"] else first
    if first > last:
        raise ValueError(f"a range cannot wrap around, as '{term}' does. List its two parts, as in sat,sun")
    return _range(first, last, step)


def _range(first: int, last: int, step: int) -> str:
    if first + step > last:
        return str(first)
    return f"{first}-{last}" if step == 1 else f"{first}-{last}/{step}"


def _value(text: str, field: _Field) -> int:
    if text.lower() in field.names:
        return field.low + field.names.index(text.lower())
    if not text.removeprefix("+").isdecimal() or not field.low <= int(text) <= field.high:
        raise ValueError(f"{field.title} run from {field.low} to {field.high}, and do not include '{text}'")
    return int(text)
