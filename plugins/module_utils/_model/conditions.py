"""Status conditions, by Karpenter's rules for transition times, order and the root Ready."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from .._common.clock import format_time, parse_time
from . import keys
from .objects import Object, edited, field

TRUE = "True"
FALSE = "False"
UNKNOWN = "Unknown"

CLAIM_DEPENDENTS = (keys.LAUNCHED, keys.REGISTERED, keys.INITIALIZED)


class Condition(NamedTuple):
    type: str
    status: str
    reason: str
    message: str = ""


def true(type_: str) -> Condition:
    return Condition(type_, TRUE, type_)


def listed(obj: Object) -> list[Object]:
    return field(obj, "status", "conditions") or []


def find(obj: Object, type_: str) -> Object | None:
    return _find(listed(obj), type_)


def read(obj: Object, type_: str) -> Condition:
    """The condition as it stands. An absent one reads as Unknown."""
    found = find(obj, type_) or {}
    return Condition(type_, found.get("status", UNKNOWN), found.get("reason", ""), found.get("message", ""))


def is_true(obj: Object, type_: str) -> bool:
    return read(obj, type_).status == TRUE


def since(obj: Object, type_: str) -> datetime:
    """When the condition last changed status, or when the object was created if it is absent."""
    found = find(obj, type_)
    return parse_time(found["lastTransitionTime"] if found else obj["metadata"]["creationTimestamp"])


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


def _find(entries: list[Object], type_: str) -> Object | None:
    for entry in entries:
        if entry["type"] == type_:
            return entry
    return None


def _generation(obj: Object) -> int:
    return int(obj["metadata"].get("generation", 0))


def _is_current(obj: Object, entry: Object) -> bool:
    # Controllers built on Karpenter 1.0 write no observedGeneration.
    return entry.get("observedGeneration") in (None, _generation(obj))


def _holds(obj: Object, condition: Condition) -> bool:
    found = find(obj, condition.type)
    if found is None:
        return False
    return (found["status"], found.get("reason", "")) == (condition.status, condition.reason) and _is_current(
        obj, found
    )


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
    old = _find(entries, condition.type)
    time = old["lastTransitionTime"] if old and old["status"] == condition.status else format_time(now)
    others = [entry for entry in entries if entry["type"] != condition.type]
    return sorted(
        [*others, _entry(obj, condition, time)],
        key=lambda entry: (entry["type"] == keys.READY, parse_time(entry["lastTransitionTime"])),
    )


def _root(obj: Object, entries: list[Object], dependents: Sequence[str]) -> Condition:
    unhealthy = [
        entry
        for entry in entries
        if entry["type"] in dependents and (entry["status"] != TRUE or not _is_current(obj, entry))
    ]
    if not unhealthy:
        return true(keys.READY)
    unhealthy.sort(key=lambda entry: parse_time(entry["lastTransitionTime"]), reverse=True)
    message = ", ".join(f"{entry['type']}={entry['status']}" for entry in unhealthy)
    if any(entry["status"] == FALSE and _is_current(obj, entry) for entry in unhealthy):
        return Condition(keys.READY, FALSE, "UnhealthyDependents", message)
    return Condition(keys.READY, UNKNOWN, "ReconcilingDependents", message)
