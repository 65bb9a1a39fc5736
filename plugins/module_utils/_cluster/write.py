"""One locked write, and what became of it."""

from __future__ import annotations

import uuid
from typing import NamedTuple

from .._common.clock import format_time
from .._common.errors import RequestFailed
from .._model import objects
from .._model.objects import Object
from .._model.plan import Change, Write
from . import patches, read
from .api import Api, Request

EVENT_NAMESPACE = "default"
# By default the server parses a patched object strictly, only to send warnings that we would not read.
_NO_FIELD_WARNINGS = {"fieldValidation": "Ignore"}


class Receipt(NamedTuple):
    """If the write has not landed, it lost a race. `latest` is None for an object that is gone."""

    landed: bool
    latest: Object | None


def send(api: Api, write: Write) -> Receipt:
    try:
        api.send(_request(write))
    except RequestFailed as error:
        # A stale lock gets 409, but a patch whose list index is gone gets 422 before the lock is looked at.
        if error.status not in (404, 409, 422):
            raise
        latest = read.get(api, write.source, write.before)
        if latest and latest["metadata"]["resourceVersion"] == write.before["metadata"]["resourceVersion"]:
            raise
        # After a lost reply, the race that we lost may have been against our own first try.
        return Receipt(error.may_have_landed and _has_landed(write, latest), latest)
    # It keeps its old resourceVersion, so a further write to it would lose its race and read it again.
    return Receipt(landed=True, latest=write.after)


def leave_event(api: Api, change: Change) -> None:
    if change.event is None:
        return
    source, obj, _after = change.writes[-1]
    name, now = objects.name(obj), format_time(api.now)
    event = {
        # The name is fixed before the first try, so that a retry cannot leave a second Event.
        "metadata": {"name": f"{name[:200].rstrip('.-')}.{uuid.uuid4().hex[:16]}"},
        "involvedObject": {
            "apiVersion": source.api_version,
            "kind": source.kind,
            "name": name,
            "uid": obj["metadata"]["uid"],
        },
        "type": change.event.type,
        "reason": change.event.reason,
        "message": change.message,
        "source": {"component": "nodeops.karpenter"},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }
    try:
        api.send(Request("create", "v1", "events", namespace=EVENT_NAMESPACE, body=event))
    except RequestFailed as error:
        if error.status != 409:
            raise


def _request(write: Write) -> Request:
    source, before, after = write
    target = source.api_version, source.plural, objects.name(before)
    if after is None:
        preconditions = {key: before["metadata"][key] for key in ("uid", "resourceVersion")}
        return Request(
            "delete", *target, body={"kind": "DeleteOptions", "apiVersion": "v1", "preconditions": preconditions}
        )
    subresource = "status" if after.get("status") != before.get("status") else ""
    patch = patches.locked_patch(before, after)
    return Request("patch", *target, subresource, query=_NO_FIELD_WARNINGS, body=patch, metadata_only=True)


def _has_landed(write: Write, latest: Object | None) -> bool:
    is_gone = latest is None or latest["metadata"]["uid"] != write.before["metadata"]["uid"]
    if write.after is None:
        return is_gone or objects.is_deleting(latest or {})
    return not is_gone and patches.has_landed(write.before, write.after, latest or {})
