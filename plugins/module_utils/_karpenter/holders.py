"""Who holds a Node's do-not-disrupt annotation. The format of our mark is stored in clusters: keep it readable."""

from __future__ import annotations

import json

from .._kubernetes import objects
from .._kubernetes.objects import Object
from . import keys

PAUSE = "pause"
MAINTENANCE = "maintenance"
USER = "user"

# The only value that Karpenter obeys on a Node.
_ON = "true"


def stops_karpenter(obj: Object) -> bool:
    return _value(obj) == _ON


def of(obj: Object) -> frozenset[str]:
    """The holders of the annotation, in whatever letter case it is. With no mark of ours, it is the user's."""
    if stops_karpenter(obj) and (marked := listed(obj)):
        return marked
    return frozenset({USER} if (_value(obj) or "").strip().lower() == _ON else ())


def listed(node: Object) -> frozenset[str]:
    """The holders that the mark names, even if someone has since removed the annotation."""
    names = _mark(node).get("holders")
    return frozenset(map(str, names)) if isinstance(names, list) else frozenset()


def with_holder(node: Object, holder: str) -> Object:
    if holder in of(node):
        return node
    return _held_by(node, _ours(node) | {holder})


def without_holder(node: Object, holder: str) -> Object:
    """The last of our holders leaves the annotation as the user had it."""
    if holder not in listed(node):
        return node
    if others := _ours(node) - {holder}:
        return _held_by(node, others)
    unmarked = objects.without_annotation(node, keys.HOLDERS_ANNOTATION)
    own = _users_value(node)
    if own is None:
        return objects.without_annotation(unmarked, keys.DO_NOT_DISRUPT_ANNOTATION)
    return objects.with_annotation(unmarked, keys.DO_NOT_DISRUPT_ANNOTATION, own)


def _held_by(node: Object, ours: frozenset[str]) -> Object:
    mark: Object = {"holders": sorted(ours | (of(node) & {USER}))}
    if (own := _users_value(node)) is not None:
        mark["was"] = own
    marked = objects.with_annotation(node, keys.HOLDERS_ANNOTATION, json.dumps(mark))
    return objects.with_annotation(marked, keys.DO_NOT_DISRUPT_ANNOTATION, _ON)


def _users_value(node: Object) -> str | None:
    if not (stops_karpenter(node) and listed(node)):
        return _value(node)
    was = _mark(node).get("was")
    if USER in listed(node) and str(was).strip().lower() != _ON:
        return _ON
    return was if isinstance(was, str) else None


def _ours(node: Object) -> frozenset[str]:
    return listed(node) - {USER}


def _mark(node: Object) -> Object:
    return objects.json_annotation(node, keys.HOLDERS_ANNOTATION) or {}


def _value(obj: Object) -> str | None:
    return objects.annotations_of(obj).get(keys.DO_NOT_DISRUPT_ANNOTATION)
