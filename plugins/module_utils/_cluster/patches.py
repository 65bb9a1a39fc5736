"""The difference between an object as it was read and as it should be."""

from __future__ import annotations

from typing import Any

from .._kubernetes import objects
from .._kubernetes.objects import Object


def changed_parts(before: Object, after: Object) -> tuple[Object, Object]:
    """Both sides, less everything that they have in common. Lists stay whole."""
    old: Object = {}
    new: Object = {}
    for key in {**before, **after}:
        left, right = before.get(key), after.get(key)
        if left is right or left == right:
            continue
        if isinstance(left, dict) and isinstance(right, dict):
            old[key], new[key] = changed_parts(left, right)
            continue
        if key in before:
            old[key] = left
        if key in after:
            new[key] = right
    return old, new


def locked_patch(before: Object, after: Object) -> Object:
    """A merge patch that the server refuses if anyone has written to the object since it was read."""
    patch = _with_removals(*_intended(before, after))
    lock = {"resourceVersion": objects.version(before)}
    return {**patch, "metadata": {**patch.get("metadata", {}), **lock}}


def has_landed(before: Object, after: Object, latest: Object) -> bool:
    """Whether the latest version holds everything that the write was to change. It may hold more."""
    return _holds(*_intended(before, after), latest)


def _intended(before: Object, after: Object) -> tuple[Object, Object]:
    return changed_parts(before, objects.at_version(after, objects.version(before)))


def _with_removals(old: Any, new: Any) -> Any:
    """In a merge patch, null removes a key."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _with_removals(old.get(key), new.get(key)) for key in {**old, **new}}
    return new


def _holds(old: Any, new: Any, found: Any) -> bool:
    if isinstance(old, dict) or isinstance(new, dict):
        old, new, found = old or {}, new or {}, found or {}
        return all(_holds(old.get(key), new.get(key), found.get(key)) for key in {**old, **new})
    if isinstance(old, list) or isinstance(new, list):
        were, wanted, are = (set(map(_gist, entries or ())) for entries in (old, new, found))
        return wanted - were <= are and are.isdisjoint(were - wanted)
    return bool(found == new)


def _gist(entry: Any) -> Any:
    """What a finalizer, taint, owner or condition means. The server may fill in or drop its other fields."""
    if not isinstance(entry, dict):
        return entry
    return tuple(entry.get(name) or "" for name in ("key", "effect", "uid", "type", "status", "reason"))
