"""Timestamps and Go durations. Nothing here reads a clock: "now" always comes from the API server."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from functools import lru_cache

# durationpy alone would also take days, weeks and years, which Go refuses.
_GO_DURATION = re.compile(r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h))+")
_LONGEST_GO_DURATION = timedelta(microseconds=2**63 // 1000)


@lru_cache(maxsize=4096)
def parse_time(text: str) -> datetime:
    """An RFC 3339 timestamp, to the second."""
    return datetime.fromisoformat(re.sub(r"[.,]\d+", "", text.upper()).replace("Z", "+00:00"))


def format_time(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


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
