"""What a roll says as it goes, and when it ends."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import NamedTuple

from .._common.clock import EARLIEST, format_age, parse_time, spoken_time
from .._common.grouping import grouped
from .._common.prose import counted, some
from .._kubernetes.objects import Object
from .._outage import flights
from .._steps.removals.pending import NO_REPLACEMENT
from .wording import due_line, flight_line, whereabouts

# So that a flight's own timeout, which names its cause, comes first.
_GRACE = timedelta(seconds=10)
_MOST_CAUSES = 10


class Ending(NamedTuple):
    message: str
    is_complete: bool = False
    has_failed: bool = False


class Watch:
    """It is shown the result of each look in turn."""

    def __init__(self) -> None:
        self._first: Object | None = None
        self._said = ""
        self._seen: set[tuple[object, ...]] = set()
        self._last_moved = EARLIEST

    def lines(self, look: Object) -> list[str]:
        """Nothing, unless something has changed."""
        roll, lines = look["roll"], []
        if self._first is None:
            self._first = roll
            began = spoken_time(_time(roll["began"]), _time(roll["now"]))
            start = f"Going on with the roll that began at {began}" if roll["is_resumed"] else "The roll begins"
            lines.append(f"{whereabouts(look)} {start}.")
        state = f"{roll['done']} of {roll['total']} done"
        if awaited := _awaited(look):
            state += f". {awaited}"
        if state != self._said:
            self._said = state
            lines.append(f"{_time(roll['now']):%H:%M:%S} {state}.{self._time_left(roll)}")
        return lines

    def ending(self, look: Object) -> Ending | None:
        roll, own, now = look["roll"], _own_flights(look), _time(look["roll"]["now"])
        done = f"{roll['done']} of {counted(roll['total'], 'node')} done"
        if cause := self._failure(look, own):
            return Ending(f"The roll has stopped, with {done}. {cause}", has_failed=True)
        if roll["done"] == roll["total"]:
            left_out = sum(total["count"] for total in look["waiting_totals"] if total["reason"] == "NotInPlan")
            return Ending(
                f"The roll is complete: {done}."
                + (f" {left_out} more are due, and not in the plan." if left_out else ""),
                is_complete=True,
            )
        due = [rule for rule in look["rules"] if rule["due"]]
        if due and not own and not any(rule["window_open"] for rule in due):
            opening = spoken_time(min(_time(rule["next_window"]) for rule in due), now)
            return Ending(f"{done.capitalize()}. The rest wait for a window, which opens at {opening}.")
        self._note_movement(roll, own, now)
        if now - self._last_moved > timedelta(seconds=roll["timeout"]) + _GRACE:
            holds = [*map(flight_line, own), *_holds(look)]
            waited = format_age(timedelta(seconds=roll["timeout"]))
            return Ending(
                f"The roll has stopped, with {done}. Nothing has moved for {waited}. "
                f"{some(holds, _MOST_CAUSES, separator='; ')}.",
                has_failed=True,
            )
        return None

    def _failure(self, look: Object, own: list[Object]) -> str | None:
        others = {flight["node_claim"] for flight in look["in_flight"] if flight not in own}
        if errors := [error for error in look["errors"] if error["name"] not in others]:
            return f"{errors[0]['reason']} on {errors[0].get('node', errors[0]['name'])}: {errors[0]['message']}"
        for flight in own:
            # Any pass may be the one that gives up on a replacement.
            if flight["called_off_for"] == NO_REPLACEMENT and self._first and flight["since"] >= self._first["now"]:
                return f"{NO_REPLACEMENT} on {flight['node']}: {flight['message']}"
        paused = [entry for entry in look["waiting"] + look["changes"] if entry["reason"] == "Paused"]
        return f"Paused: {paused[0]['message']}" if paused else None

    def _note_movement(self, roll: Object, own: list[Object], now: datetime) -> None:
        """A node that is marked and called off again and again does not move."""
        draining = [flight for flight in own if flight["stage"] in (flights.DRAINING, flights.RECOVERING)]
        signs = {(roll["done"],), *((flight["node_claim"], flight["stage"]) for flight in own)}
        signs |= {(flight["node_claim"], flight["message"]) for flight in draining}
        if not signs <= self._seen or any(flight["stage"] == flights.SOAKING for flight in own):
            self._seen |= signs
            self._last_moved = now

    def _time_left(self, roll: Object) -> str:
        first = self._first or roll
        done, left = roll["done"] - first["done"], roll["total"] - roll["done"]
        if done <= 0 or not left:
            return " The time left is not known yet." if left else ""
        return f" About {format_age((_time(roll['now']) - _time(first['now'])) * left / done)} left."


def preview_lines(look: Object) -> list[str]:
    due = look.get("due", ())
    planned = {entry["name"] for entry in due}
    roll, lines = look["roll"], [whereabouts(look)]
    if roll["is_resumed"]:
        lines.append(
            f"It would go on with the roll that began at {spoken_time(_time(roll['began']), _time(roll['now']))}."
        )
    lines += (
        f"In flight already: {flight_line(one)}" for one in _own_flights(look) if one["node_claim"] not in planned
    )
    lines.append(f"The roll would replace {counted(len(due), 'node')}, in this order:")
    return (
        lines
        + [f"{number}. {due_line(entry)}" for number, entry in enumerate(due, start=1)]
        + _holds(look, sparing="MaxInFlight")
    )


def _own_flights(look: Object) -> list[Object]:
    rules = {rule["name"] for rule in look["rules"]}
    return [flight for flight in look["in_flight"] if flight["cause"] == flights.RETIREMENT and flight["rule"] in rules]


def _awaited(look: Object) -> str:
    return some(list(map(flight_line, _own_flights(look))) or _holds(look), 3, separator="; ")


def _holds(look: Object, sparing: str = "") -> list[str]:
    alike = grouped(
        (entry for entry in look["waiting"] if entry["reason"] != sparing),
        lambda entry: (entry["reason"], entry["message"]),
    )
    return [
        f"{some([entry.get('node', entry['name']) for entry in entries])} ({reason}) - {message}"
        for (reason, message), entries in alike.items()
    ]


def _time(text: str) -> datetime:
    return parse_time(text) or EARLIEST
