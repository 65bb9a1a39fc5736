"""The annotation that says that we launch a claim's machine. Its format is stored in clusters: keep it readable."""

from __future__ import annotations

import json
from datetime import datetime

from .._common.clock import format_time, parse_time
from .._kubernetes import objects
from .._kubernetes.objects import Object
from . import claims, keys


def is_taken_on(claim: Object) -> bool:
    return keys.LAUNCH_ANNOTATION in objects.annotations_of(claim)


def attempt_started(claim: Object) -> datetime | None:
    """When the attempt began, if its end has not been written."""
    stored = objects.json_annotation(claim, keys.LAUNCH_ANNOTATION)
    if stored is None or "ended" in stored:
        return None
    return parse_time(str(stored.get("started")))


def open_since(claim: Object) -> datetime | None:
    """When the attempt began, if a launch file may still be at work on it."""
    return None if claims.provider_id(claim) else attempt_started(claim)


def with_attempt_started(claim: Object, now: datetime) -> Object:
    return objects.with_annotation(claim, keys.LAUNCH_ANNOTATION, json.dumps({"started": format_time(now)}))


def with_attempt_ended(claim: Object, now: datetime) -> Object:
    if is_taken_on(claim) and attempt_started(claim) is None:
        return claim
    started = attempt_started(claim) or now
    text = json.dumps({"started": format_time(started), "ended": format_time(now)})
    return objects.with_annotation(claim, keys.LAUNCH_ANNOTATION, text)
