"""The difference between an object as it was read and as it should be."""

from __future__ import annotations

from .._model.objects import Object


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


def locked_patch(before: Object, after: Object) -> list[Object]:
    """A JSON Patch that the server refuses if anyone has written to the object since it was read."""
    import jsonpatch

    lock = {"op": "replace", "path": "/metadata/resourceVersion", "value": before["metadata"]["resourceVersion"]}
    return [lock, *jsonpatch.make_patch(*changed_parts(before, after)).patch]


def has_landed(before: Object, after: Object, latest: Object) -> bool:
    """Whether the latest version holds everything that the write was to change."""
    return _holds(*changed_parts(before, after), latest)


def _holds(old: Object, new: Object, latest: Object) -> bool:
    for key in {**old, **new}:
        left, right, found = old.get(key), new.get(key), latest.get(key)
        if isinstance(left, dict) and isinstance(right, dict):
            if not _holds(left, right, found or {}):
                return False
        elif found != right:
            return False
    return True
