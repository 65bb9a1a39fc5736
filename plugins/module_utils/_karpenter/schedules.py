"""Windows of time: Karpenter's cron dialect, evaluated by cronsim."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone, tzinfo

from .._common.clock import EARLIEST

_MACROS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
# cronsim also knows L, W and #, which Karpenter refuses.
_VALUE = r"([0-9]+|[a-z]{3})"
_TERM = re.compile(rf"(\*|{_VALUE}(-{_VALUE})?)(/[0-9]+)?", re.IGNORECASE)
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = {name: number for number, name in (*enumerate(_WEEKDAYS), *enumerate(_MONTHS, start=1))}
# Bounds the work on a schedule that fires every minute.
_MOST_FIRINGS = 500


class Window:
    """Opens whenever a schedule fires, and stays open for a length of real time."""

    def __init__(self, schedule: str, duration: timedelta, zone: tzinfo = timezone.utc) -> None:
        """Raises ValueError if Karpenter would refuse the schedule."""
        self.duration = duration
        self._zone = zone
        self._expressions = _expressions(schedule)

    def next_opening(self, after: datetime) -> datetime | None:
        """The first firing after this moment, or None if there is never one."""
        firings = (_next_firing(expression, after.astimezone(self._zone)) for expression in self._expressions)
        return min(filter(None, firings), default=None)

    def is_open(self, now: datetime) -> bool:
        opening = self.next_opening(now - self.duration)
        return opening is not None and opening <= now

    def closes(self, now: datetime) -> datetime | None:
        """When it closes, if it is open now and does so in the foreseeable future."""
        if not self.is_open(now):
            return None
        _start, end = self.spans(now, now)[0]
        return None if self.is_open(end) else end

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


def _next_firing(expression: str, after: datetime) -> datetime | None:
    from cronsim import CronSim, CronSimError

    try:
        # Times of one zone compare by their clock faces, which repeat when daylight saving time ends.
        firings = (firing.astimezone(timezone.utc) for firing in CronSim(expression, after))
        return next((firing for firing in firings if firing > after.astimezone(timezone.utc)), None)
    except CronSimError:
        return None


def _expressions(schedule: str) -> list[str]:
    """Expressions for cronsim that together fire when the schedule does."""
    from cronsim import CronSim, CronSimError

    minute, hour, day, month, weekday = _fields(schedule)
    try:
        # Day and month are checked apart, because 30 February is valid and merely never comes.
        CronSim(f"{minute} {hour} {day} * *", EARLIEST)
        CronSim(f"* * * {month} {weekday}", EARLIEST)
    except CronSimError as error:
        raise ValueError(str(error).lower()) from None
    if _is_star(day) or _is_star(weekday):
        return [f"{minute} {hour} {day} {month} {weekday}"]
    # Either day field is enough. cronsim would take */2 for a star here, and Karpenter does not.
    return [f"{minute} {hour} {day} {month} *", f"{minute} {hour} * {month} {weekday}"]


def _fields(schedule: str) -> list[str]:
    fields = _MACROS.get(schedule, schedule).replace("?", "*").split()
    if len(fields) != 5:
        raise ValueError("it needs five fields")
    for term in ",".join(fields).split(","):
        if not _TERM.fullmatch(term):
            raise ValueError(f"'{term}' is not a value, range or step")
        if _wraps(term):
            raise ValueError(f"a range cannot wrap around, as '{term}' does. List its two parts, as in sat,sun")
    return [*fields[:4], ",".join(map(_weekday_term, fields[4].split(",")))]


def _wraps(term: str) -> bool:
    first, _dash, last = term.partition("/")[0].lower().partition("-")
    bounds = [int(bound) if bound.isdigit() else _NUMBERS.get(bound) for bound in (first, last)]
    return bounds[0] is not None and bounds[1] is not None and bounds[0] > bounds[1]


def _weekday_term(term: str) -> str:
    """cronsim's week runs to 7, and Karpenter's to 6."""
    span, slash, step = term.partition("/")
    if any(bound.isdigit() and int(bound) > 6 for bound in span.split("-")):
        raise ValueError("weekdays run from 0 to 6")
    return f"{span}-6/{step}" if slash and span != "*" and "-" not in span else term


def _is_star(field: str) -> bool:
    return any(term in ("*", "*/1") for term in field.split(","))
