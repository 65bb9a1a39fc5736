"""Timestamps and Go durations. Nothing here reads a clock: "now" always comes from the API server."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache

# durationpy alone would also take days, weeks and years, which Go refuses.
_GO_DURATION = re.compile(r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h))+")
_LONGEST_GO_DURATION = timedelta(microseconds=2**63 // 1000)
_PLAINLY_THIS_YEAR = timedelta(days=180)
_READERS_ZONE: ContextVar[tzinfo] = ContextVar("zone", default=timezone.utc)


# Far enough from the ends of Python's calendar that any Go duration can be added or taken away.
EARLIEST = datetime(1000, 1, 1, tzinfo=timezone.utc)
LATEST = datetime(9000, 1, 1, tzinfo=timezone.utc)


@lru_cache(maxsize=4096)
def parse_time(text: str) -> datetime | None:
    """An RFC 3339 timestamp, to the second. None for any other text, and for the year 0000, which CRDs admit."""
    try:
        moment = datetime.fromisoformat(re.sub(r"[.,]\d+", "", text.upper()).replace("Z", "+00:00"))
    except ValueError:
        return None
    if moment.tzinfo is None:
        return None
    return max(EARLIEST, min(LATEST, moment))


def format_time(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def optional_time(moment: datetime | None) -> str | None:
    return None if moment is None else format_time(moment)


@contextmanager
def speaking_in(zone: tzinfo) -> Iterator[None]:
    """Within this, the times in sentences are in the reader's zone. Stored and returned times stay in UTC."""
    token = _READERS_ZONE.set(zone)
    try:
        yield
    finally:
        _READERS_ZONE.reset(token)


def for_reader(moment: datetime) -> datetime:
    return moment.astimezone(_READERS_ZONE.get())


def spoken_time(moment: datetime, now: datetime) -> str:
    """For a sentence: 20:00 UTC if that is later today, and otherwise with its date."""
    moment = for_reader(moment)
    return moment.strftime("%H:%M %Z" if moment.date() == for_reader(now).date() else "%Y-%m-%d %H:%M %Z")


def spoken_date(moment: datetime, now: datetime) -> str:
    """The same for a time that people plan by, such as 9 January, 06:00 UTC."""
    moment = for_reader(moment)
    if moment.date() == for_reader(now).date():
        return spoken_time(moment, now)
    year = f" {moment.year}" if abs(moment - now) > _PLAINLY_THIS_YEAR else ""
    return f"{moment.day} {moment:%B}{year}, {moment:%H:%M %Z}"


def parse_duration(text: str) -> timedelta | None:
    """The duration that Go would read, or None if it would refuse the text."""
    import durationpy

    if not _GO_DURATION.fullmatch(text):
        return None
    try:
        duration: timedelta = durationpy.from_str(text)
    except (ValueError, OverflowError):
        return None
    return duration if abs(duration) <= _LONGEST_GO_DURATION else None


def format_duration(duration: timedelta) -> str:
    """Whole seconds, such as 1h30m or 45s."""
    minutes, seconds = divmod(max(0, int(duration.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    return "".join(f"{count}{unit}" for count, unit in ((hours, "h"), (minutes, "m"), (seconds, "s")) if count) or "0s"


def format_age(duration: timedelta) -> str:
    """Only as exact as a reader cares, such as 2d18h, 3h5m or 45s."""
    if duration < timedelta(minutes=1):
        return format_duration(duration)
    if duration < timedelta(days=1):
        return format_duration(timedelta(minutes=duration // timedelta(minutes=1)))
    hours = duration.seconds // 3600
    return f"{duration.days}d{hours}h" if hours else f"{duration.days}d"
