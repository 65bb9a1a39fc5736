"""Reading and editing Kubernetes objects held as plain JSON, in which any field may be absent."""

from __future__ import annotations

import json
from datetime import datetime
from typing import Any

from .._common.clock import EARLIEST, parse_time

Object = dict[str, Any]

_EMPTY: tuple[object, ...] = (None, "", [], {})


def field(obj: Object, *path: str) -> Any:
    """The value at a path, or None if any part of it is absent."""
    value: Any = obj
    for key in path:
        value = value.get(key)
        if value is None:
            break
    return value


def name(obj: Object) -> str:
    return str(obj["metadata"]["name"])


def namespaced_name(obj: Object) -> str:
    return f"{obj['metadata']['namespace']}/{name(obj)}"


def labels(obj: Object) -> dict[str, str]:
    return obj["metadata"].get("labels") or {}


def annotations_of(obj: Object) -> dict[str, str]:
    return obj["metadata"].get("annotations") or {}


def owners(obj: Object) -> list[Object]:
    return obj["metadata"].get("ownerReferences") or []


def is_deleting(obj: Object) -> bool:
    return bool(obj["metadata"].get("deletionTimestamp"))


def uid(obj: Object) -> str:
    return str(obj["metadata"]["uid"])


def version(obj: Object) -> str:
    return str(obj["metadata"].get("resourceVersion", ""))


def at_version(obj: Object, resource_version: str) -> Object:
    return edited(obj, "metadata", resourceVersion=resource_version)


def finalizers(obj: Object) -> list[str]:
    return obj["metadata"].get("finalizers") or []


def created(obj: Object) -> datetime:
    return parse_time(obj["metadata"]["creationTimestamp"]) or EARLIEST


def deleted(obj: Object) -> datetime | None:
    return parse_time(obj["metadata"].get("deletionTimestamp") or "")


def json_annotation(obj: Object, key: str) -> Object | None:
    """The JSON object that an annotation holds, or None if it holds anything else."""
    text = annotations_of(obj).get(key)
    if text is None:
        return None
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return stored if isinstance(stored, dict) else None


def with_annotation(obj: Object, key: str, value: str) -> Object:
    return edited(obj, "metadata", annotations={**annotations_of(obj), key: value})


def without_annotation(obj: Object, key: str) -> Object:
    others = {other: value for other, value in annotations_of(obj).items() if other != key}
    return edited(obj, "metadata", annotations=others)


def with_label(obj: Object, key: str, value: str) -> Object:
    return edited(obj, "metadata", labels={**labels(obj), key: value})


def without_label(obj: Object, key: str) -> Object:
    return edited(obj, "metadata", labels={other: value for other, value in labels(obj).items() if other != key})


def with_finalizer(obj: Object, finalizer: str) -> Object:
    if finalizer in finalizers(obj):
        return obj
    return edited(obj, "metadata", finalizers=[*finalizers(obj), finalizer])


def without_finalizer(obj: Object, finalizer: str) -> Object:
    return edited(obj, "metadata", finalizers=[other for other in finalizers(obj) if other != finalizer])


def edited(obj: Object, section: str, **fields: Any) -> Object:
    """A copy with these fields of one section replaced. It shares everything else with the original.

    An empty value removes the field, as the API server would, so that empty and absent never differ. Zero and False
    are values.
    """
    before = obj.get(section) or {}
    after = dict(before)
    for key, value in fields.items():
        if value not in _EMPTY:
            after[key] = value
        elif after.get(key) not in _EMPTY:
            del after[key]
    return obj if after == before else {**obj, section: after}
