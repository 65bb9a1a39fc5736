"""Reading an object's status conditions."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from .._common.clock import parse_time
from .objects import Object, created, field

TRUE = "True"
FALSE = "False"
UNKNOWN = "Unknown"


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
    for entry in listed(obj):
        if entry["type"] == type_:
            return entry
    return None


def read(obj: Object, type_: str) -> Condition:
    """The condition as it stands. An absent one reads as Unknown."""
    found = find(obj, type_) or {}
    return Condition(type_, found.get("status", UNKNOWN), found.get("reason", ""), found.get("message", ""))


def is_true(obj: Object, type_: str) -> bool:
    found = find(obj, type_)
    return found is not None and found.get("status") == TRUE


def transition_time(entry: Object) -> datetime | None:
    return parse_time(entry.get("lastTransitionTime") or "")


def since(obj: Object, type_: str) -> datetime:
    """When the condition last changed status. That is never before the object was created."""
    changed = transition_time(find(obj, type_) or {})
    return created(obj) if changed is None else max(changed, created(obj))
