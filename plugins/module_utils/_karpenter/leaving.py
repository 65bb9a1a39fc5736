"""Why we deleted a claim that has no controller, for its terminate file. The format is stored in clusters."""

from __future__ import annotations

import json
from datetime import datetime, timedelta

from .._common.clock import format_time, parse_time
from .._engine.operations import Delete, Operation, Patch
from .._kubernetes import objects
from .._kubernetes.objects import Object
from . import claims, keys, sources

# A note from longer before the delete is from an attempt that failed.
_BELIEVED_FOR = timedelta(minutes=5)


def deleting(claim: Object, reason: str, now: datetime, *, is_controlled: bool) -> tuple[Operation, ...]:
    delete = Delete(sources.NODE_CLAIMS, claim)
    if is_controlled or not claims.has_finalizer(claim):
        return (delete,)
    note = json.dumps({"reason": reason, "time": format_time(now)})
    return Patch(sources.NODE_CLAIMS, claim, objects.with_annotation(claim, keys.LEAVING_ANNOTATION, note)), delete


def noted_reason(claim: Object) -> str | None:
    note = objects.json_annotation(claim, keys.LEAVING_ANNOTATION) or {}
    noted, deleted = parse_time(str(note.get("time"))), objects.deleted(claim)
    return str(note.get("reason")) if noted and deleted and deleted - noted <= _BELIEVED_FOR else None
