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


def contested_id(claim: Object) -> str:
    """The provider ID that its launch file named, and that was refused because another machine had it."""
    stored = objects.json_annotation(claim, keys.LAUNCH_ANNOTATION) or {}
    return "" if claims.provider_id(claim) else str(stored.get("contested", ""))


def is_adopted(claim: Object) -> bool:
    """Its machine was running before it, so it is never launched, and has no TTL."""
    return keys.ADOPTED_ANNOTATION in objects.annotations_of(claim)


def is_being_handed_back(claim: Object) -> bool:
    return (objects.json_annotation(claim, keys.ADOPTED_ANNOTATION) or {}).get("handingBack") is True


def with_attempt_started(claim: Object, now: datetime) -> Object:
    return _with(claim, started=format_time(now), contested=contested_id(claim))


def with_attempt_ended(claim: Object, now: datetime, contested: str = "") -> Object:
    if is_taken_on(claim) and attempt_started(claim) is None and contested == contested_id(claim):
        return claim
    return _with(claim, started=format_time(attempt_started(claim) or now), ended=format_time(now), contested=contested)


def _with(claim: Object, **parts: str) -> Object:
    text = json.dumps({name: value for name, value in parts.items() if value})
    return objects.with_annotation(claim, keys.LAUNCH_ANNOTATION, text)
