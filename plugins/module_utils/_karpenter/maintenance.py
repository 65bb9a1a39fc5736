"""The mark on a Node that maintenance holds. It says what to undo, and its format is stored in clusters."""

from __future__ import annotations

import json
from datetime import datetime
from typing import NamedTuple

from .._common.clock import format_time, parse_time
from .._kubernetes import objects
from .._kubernetes.objects import Object, edited, field
from . import holders, keys

_OUR_LABEL_VALUE = "nodeops.karpenter"


class Hold(NamedTuple):
    reason: str
    since: datetime
    until: datetime | None
    # Whether the cordon is ours.
    cordoned: bool


def read(node: Object) -> Hold | None:
    """A mark that cannot be read still holds, and claims no cordon."""
    if keys.MAINTENANCE_ANNOTATION not in objects.annotations_of(node):
        return None
    stored = objects.json_annotation(node, keys.MAINTENANCE_ANNOTATION) or {}
    since = parse_time(str(stored.get("since"))) or objects.created(node)
    until = parse_time(str(stored.get("until")))
    return Hold(str(stored.get("reason", "")), since, until, stored.get("cordoned") is True)


def held(node: Object, reason: str, since: datetime, until: datetime | None) -> Object:
    """One write, so that Karpenter never sees the Node cordoned and without do-not-disrupt."""
    before = read(node)
    is_our_cordon = not field(node, "spec", "unschedulable") or (before is not None and before.cordoned)
    mark = {"reason": reason, "since": format_time(since), "cordoned": is_our_cordon}
    if until:
        mark["until"] = format_time(until)
    node = objects.with_annotation(node, keys.MAINTENANCE_ANNOTATION, json.dumps(mark))
    if keys.NO_LOAD_BALANCER_LABEL not in objects.labels(node):
        node = objects.with_label(node, keys.NO_LOAD_BALANCER_LABEL, _OUR_LABEL_VALUE)
    return edited(holders.with_holder(node, holders.MAINTENANCE), "spec", unschedulable=True)


def returned(node: Object, *, stays_closed: bool) -> Object:
    """A machine that has begun to leave stays closed."""
    hold = read(node)
    node = objects.without_annotation(holders.without_holder(node, holders.MAINTENANCE), keys.MAINTENANCE_ANNOTATION)
    if hold is None or stays_closed:
        return node
    if objects.labels(node).get(keys.NO_LOAD_BALANCER_LABEL) == _OUR_LABEL_VALUE:
        node = objects.without_label(node, keys.NO_LOAD_BALANCER_LABEL)
    return edited(node, "spec", unschedulable=None) if hold.cordoned else node
