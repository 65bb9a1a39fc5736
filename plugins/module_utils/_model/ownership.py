"""The annotation that tells our taint from anyone else's. Its format is stored in clusters: keep it readable."""

from __future__ import annotations

import json
from datetime import datetime
from typing import NamedTuple

from .._common.clock import format_time
from . import keys, objects, taints
from .objects import Object, edited


class Mark(NamedTuple):
    owner: str
    key: str
    time_added: str

    def matches_taint_on(self, node: Object) -> bool:
        taint = taints.find(taints.of(node), taints.no_schedule(self.key))
        return taint is not None and taint.get("timeAdded") == self.time_added


def read(node: Object) -> Mark | None:
    """The annotation, whether or not its taint is still there. One that we cannot have written reads as none."""
    text = objects.annotations_of(node).get(keys.TAINTED_ANNOTATION)
    if text is None:
        return None
    try:
        stored = json.loads(text)
        mark = Mark(stored["owner"], stored["key"], stored["timeAdded"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return mark if all(isinstance(part, str) for part in mark) else None


def with_our_taint(node: Object, owner: str, key: str, now: datetime) -> Object:
    time_added = format_time(now)
    mark = json.dumps({"owner": owner, "key": key, "timeAdded": time_added})
    node = edited(node, "spec", taints=[*taints.of(node), {**taints.no_schedule(key), "timeAdded": time_added}])
    return edited(node, "metadata", annotations={**objects.annotations_of(node), keys.TAINTED_ANNOTATION: mark})


def without_taint(node: Object, key: str) -> Object:
    return edited(node, "spec", taints=taints.without(taints.of(node), taints.no_schedule(key)))


def without_our_taint(node: Object) -> Object:
    """The Node without the annotation, and without the taint if that is the one it describes."""
    mark = read(node)
    if mark is None:
        return node
    if mark.matches_taint_on(node):
        node = without_taint(node, mark.key)
    others = {key: value for key, value in objects.annotations_of(node).items() if key != keys.TAINTED_ANNOTATION}
    return edited(node, "metadata", annotations=others)
