"""Reading and editing Kubernetes objects held as plain JSON, in which any field may be absent."""

from __future__ import annotations

from typing import Any

from . import keys

Object = dict[str, Any]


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


def pool_name(obj: Object) -> str:
    return labels(obj).get(keys.NODE_POOL_LABEL, "")


def node_provider_id(node: Object) -> str:
    return field(node, "spec", "providerID") or ""


def claim_provider_id(claim: Object) -> str:
    return field(claim, "status", "providerID") or ""


def edited(obj: Object, section: str, **fields: Any) -> Object:
    """A copy with these fields of one section replaced. It shares everything else with the original.

    An empty value removes the field, as the API server would, so that empty and absent never differ.
    """
    before = obj.get(section) or {}
    after = dict(before)
    for key, value in fields.items():
        if value:
            after[key] = value
        elif after.get(key):
            del after[key]
    return obj if after == before else {**obj, section: after}
