"""Writing conditions by Karpenter's rules for transition times, order and the root Ready."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from .._common.clock import EARLIEST, format_time
from .._kubernetes.conditions import FALSE, TRUE, UNKNOWN, Condition, find, listed, transition_time, true
from .._kubernetes.objects import Object, edited
from . import keys

CLAIM_DEPENDENTS = (keys.LAUNCHED, keys.REGISTERED, keys.INITIALIZED)


def with_condition(obj: Object, condition: Condition, now: datetime, dependents: Sequence[str] = ()) -> Object:
    """The object with this condition, and with Ready recomputed if it is one of the `dependents`.

    A different message alone changes nothing, or we and Karpenter would overwrite each other for ever.
    """
    if _holds(obj, condition):
        return obj
    if condition.type not in dependents:
        return edited(obj, "status", conditions=_put(obj, listed(obj), condition, now))
    entries = _put(obj, _with_placeholders(obj, dependents), condition, now)
    return edited(obj, "status", conditions=_put(obj, entries, _root(obj, entries, dependents), now))


def with_clock_restarted(obj: Object, type_: str, now: datetime) -> Object:
    """A new reason leaves the transition time alone. This moves it, where a TTL is to count from the new reason."""
    entries = [
        {**entry, "lastTransitionTime": format_time(now)} if entry["type"] == type_ else entry for entry in listed(obj)
    ]
    return edited(obj, "status", conditions=sorted(entries, key=_order))


def with_message(obj: Object, condition: Condition) -> Object:
    """For a condition that only we write, whose latest message matters."""
    entries = [
        {**entry, "message": condition.message} if entry["type"] == condition.type else entry for entry in listed(obj)
    ]
    return edited(obj, "status", conditions=entries)


def with_root_recomputed(obj: Object, now: datetime, dependents: Sequence[str]) -> Object:
    entries = _with_placeholders(obj, dependents)
    root = _root(obj, entries, dependents)
    return obj if _holds(obj, root) else edited(obj, "status", conditions=_put(obj, entries, root, now))


def without_condition(obj: Object, type_: str) -> Object:
    if find(obj, type_) is None:
        return obj
    others = (entry for entry in listed(obj) if entry["type"] != type_)
    return edited(obj, "status", conditions=sorted(others, key=lambda entry: entry["type"]))


def is_stale(obj: Object, type_: str) -> bool:
    found = find(obj, type_)
    return found is not None and not _is_current(obj, found)


def _generation(obj: Object) -> int:
    return int(obj["metadata"].get("generation", 0))


def _is_current(obj: Object, entry: Object) -> bool:
    # Controllers built on Karpenter 1.0 write no observedGeneration.
    return entry.get("observedGeneration") in (None, _generation(obj))


def _holds(obj: Object, condition: Condition) -> bool:
    found = find(obj, condition.type)
    if found is None or not _is_current(obj, found):
        return False
    return (found["status"], found.get("reason", "")) == (condition.status, condition.reason)


def _entry(obj: Object, condition: Condition, time: str) -> Object:
    return {**condition._asdict(), "lastTransitionTime": time, "observedGeneration": _generation(obj)}


def _with_placeholders(obj: Object, dependents: Sequence[str]) -> list[Object]:
    """Missing conditions have been Unknown since creation, which is what starts the TTL there."""
    created = obj["metadata"]["creationTimestamp"]
    return listed(obj) + [
        _entry(obj, Condition(type_, UNKNOWN, "AwaitingReconciliation", "No controller has reported yet"), created)
        for type_ in (keys.READY, *dependents)
        if find(obj, type_) is None
    ]


def _put(obj: Object, entries: list[Object], condition: Condition, now: datetime) -> list[Object]:
    time = format_time(now)
    others = []
    for entry in entries:
        if entry["type"] != condition.type:
            others.append(entry)
        elif entry["status"] == condition.status:
            time = entry.get("lastTransitionTime") or time
    return sorted([*others, _entry(obj, condition, time)], key=_order)


def _order(entry: Object) -> tuple[bool, datetime]:
    return entry["type"] == keys.READY, transition_time(entry) or EARLIEST


def _root(obj: Object, entries: list[Object], dependents: Sequence[str]) -> Condition:
    unhealthy = [
        entry
        for entry in entries
        if entry["type"] in dependents and (entry["status"] != TRUE or not _is_current(obj, entry))
    ]
    if not unhealthy:
        return true(keys.READY)
    unhealthy.sort(key=_order, reverse=True)
    message = ", ".join(f"{entry['type']}={entry['status']}" for entry in unhealthy)
    if any(entry["status"] == FALSE and _is_current(obj, entry) for entry in unhealthy):
        return Condition(keys.READY, FALSE, "UnhealthyDependents", message)
    return Condition(keys.READY, UNKNOWN, "ReconcilingDependents", message)
