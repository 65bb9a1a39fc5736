"""The annotation that tells our taint from anyone else's. Its format is stored in clusters: keep it readable."""

from __future__ import annotations

import json
from datetime import datetime
from typing import NamedTuple

from .._common.clock import format_time
from .._kubernetes import objects, taints
from .._kubernetes.objects import Object, edited
from . import keys


class Mark(NamedTuple):
    owner: str
    key: str
    time_added: str

    def matches_taint_on(self, node: Object) -> bool:
        taint = taints.find(taints.of(node), taints.no_schedule(self.key))
        return taint is not None and taint.get("timeAdded", "") == self.time_added


def read(node: Object) -> Mark | None:
    """The annotation, whether or not its taint is still there. One that we cannot have written reads as none."""
    stored = objects.json_annotation(node, keys.TAINTED_ANNOTATION) or {}
    if not all(isinstance(stored.get(part), str) for part in ("owner", "key", "timeAdded")):
        return None
    return Mark(stored["owner"], stored["key"], stored["timeAdded"])


def with_our_taint(node: Object, owner: str, key: str, now: datetime) -> Object:
    time_added = format_time(now)
    node = edited(node, "spec", taints=[*taints.of(node), {**taints.no_schedule(key), "timeAdded": time_added}])
    return _with_mark(node, Mark(owner, key, time_added))


def with_mark_as_stored(node: Object) -> Object:
    """For a taint that we have just written, and whose timeAdded a webhook removed or changed."""
    mark = read(node)
    taint = taints.find(taints.of(node), taints.no_schedule(mark.key)) if mark else None
    return _with_mark(node, mark._replace(time_added=taint.get("timeAdded", ""))) if mark and taint else node


def _with_mark(node: Object, mark: Mark) -> Object:
    stored = json.dumps({"owner": mark.owner, "key": mark.key, "timeAdded": mark.time_added})
    return objects.with_annotation(node, keys.TAINTED_ANNOTATION, stored)


def without_taint(node: Object, key: str) -> Object:
    return edited(node, "spec", taints=taints.without(taints.of(node), taints.no_schedule(key)))


def without_our_taint(node: Object) -> Object:
    """The Node without the annotation, and without the taint if that is the one it describes."""
    mark = read(node)
    if mark is None:
        return node
    if mark.matches_taint_on(node):
        node = without_taint(node, mark.key)
    return objects.without_annotation(node, keys.TAINTED_ANNOTATION)
