"""A window as people write it, for a rule or a maintenance."""

from __future__ import annotations

from datetime import datetime, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from .._common import entries, parsing
from .._common.clock import EARLIEST, for_reader, spoken_time
from .._common.errors import InvalidOption
from .._common.parsing import shown
from .._karpenter.blockers import Blocker
from .._karpenter.schedules import Window

_WINDOW_KEYS = ("schedule", "duration", "time_zone")


def parse(label: str, value: object) -> Window:
    given = entries.fields(label, value, _WINDOW_KEYS)
    entries.require(label, given, "schedule", "duration")
    duration = parsing.duration(f"{label}.duration", given["duration"])
    zone = parse_zone(f"{label}.time_zone", str(given.get("time_zone", "UTC")).strip())
    try:
        window = Window(str(given["schedule"]).strip().lower(), duration, zone)
    except ValueError as error:
        raise InvalidOption(f"{label}.schedule", f"{shown(given['schedule'])} is no cron schedule: {error}.") from None
    if window.next_opening(EARLIEST) is None:
        raise InvalidOption(f"{label}.schedule", f"{shown(given['schedule'])} never comes.")
    return window


def parse_zone(label: str, name: str) -> tzinfo:
    if name.upper() == "UTC":
        return timezone.utc
    for known in available_timezones():
        if known.lower() == name.lower():
            return ZoneInfo(known)
    raise InvalidOption(label, f"this system knows no time zone {shown(name)}. Give one such as Europe/Paris.")


def closed(window: Window | None, whose: str, title: str, now: datetime) -> Blocker | None:
    if window is None or window.is_open(now):
        return None
    opening = window.next_opening(now)
    return Blocker(
        "OutsideWindow", title, f"The window of {whose} opens at {in_both_zones(window, opening or now, now)}", opening
    )


def in_both_zones(window: Window, moment: datetime, now: datetime) -> str:
    own = moment.astimezone(window.zone)
    is_same = own.utcoffset() == for_reader(moment).utcoffset()
    return spoken_time(moment, now) + ("" if is_same else f" ({own:%a %H:%M} in {window.zone})")
