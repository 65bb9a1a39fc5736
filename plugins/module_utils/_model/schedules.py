"""Budget windows: Karpenter's cron dialect, evaluated by cronsim."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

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


def is_open(schedule: str, duration: timedelta, now: datetime) -> bool:
    """Whether the schedule fired within the last `duration`. Raises ValueError if Karpenter would refuse it."""
    from cronsim import CronSim, CronSimError

    minute, hour, day, month, weekday = _fields(schedule)
    try:
        # Day and month are checked apart, because 30 February is valid and merely never comes.
        CronSim(f"{minute} {hour} {day} * *", now)
        CronSim(f"* * * {month} {weekday}", now)
    except CronSimError as error:
        raise ValueError(str(error).lower()) from None

    # cronsim takes */2 for a star when it combines the two day fields. Karpenter does not.
    either_day = not _is_star(day) and not _is_star(weekday)
    firings = []
    for days, weekdays in ((day, "*"), ("*", weekday)) if either_day else ((day, weekday),):
        try:
            firings.append(next(CronSim(f"{minute} {hour} {days} {month} {weekdays}", now - duration)))
        except (CronSimError, StopIteration):
            continue
    # Karpenter reads a schedule that never fires as always active.
    return not firings or min(firings) <= now


def _fields(schedule: str) -> list[str]:
    fields = _MACROS.get(schedule, schedule).replace("?", "*").split()
    if len(fields) != 5:
        raise ValueError("it needs five fields")
    for term in ",".join(fields).split(","):
        if not _TERM.fullmatch(term):
            raise ValueError(f"'{term}' is not a value, range or step")
    return [*fields[:4], ",".join(map(_weekday_term, fields[4].split(",")))]


def _weekday_term(term: str) -> str:
    """cronsim's week runs to 7, and Karpenter's to 6."""
    span, slash, step = term.partition("/")
    if any(bound.isdigit() and int(bound) > 6 for bound in span.split("-")):
        raise ValueError("weekdays run from 0 to 6")
    return f"{span}-6/{step}" if slash and span != "*" and "-" not in span else term


def _is_star(field: str) -> bool:
    return any(term in ("*", "*/1") for term in field.split(","))
