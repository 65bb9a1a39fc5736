"""One locked write, and what became of it."""

from __future__ import annotations

from .._common.errors import Declined, Failure, RequestFailed, ServerTrouble
from .._engine.operations import Create, Delete, Evict, Fate, Operation, Patch, Receipt
from .._kubernetes import objects
from .._kubernetes.objects import Object
from . import patches, read
from .api import TRIES, Api, Request

# By default the server parses a patched object strictly, only to send warnings that we would not read.
_NO_FIELD_WARNINGS = {"fieldValidation": "Ignore"}
_FIELD_MANAGER = {"fieldManager": "nodeops.karpenter"}
_MAY_BE_A_RACE = (404, 409)
# No reply, or a gateway's timeout: the server may still be at work on the request.
_UNANSWERED = (0, 504)


def send(api: Api, operation: Operation) -> Receipt:
    if isinstance(operation, Create):
        return _create(api, operation)
    if operation.source.kind == "Pod":
        return _remove_pod(api, operation)
    try:
        reply = api.send(_request(operation))
    except ServerTrouble as error:
        return _after_lost_replies(api, operation, error)
    except RequestFailed as error:
        if error.status not in _MAY_BE_A_RACE:
            raise
        return _after_conflict(api, operation, error)
    latest = operation.source.trim(reply) if reply.get("kind") == operation.source.kind else None
    if isinstance(operation, Delete):
        return Receipt(Fate.LANDED, latest if latest and objects.is_deleting(latest) else None)
    if not _has_landed(operation, latest):
        title = f"{operation.source.kind} {objects.name(operation.before)}"
        problem = f"The server changed the write to {title}, and stored something else."
        raise RequestFailed(f"{problem} Look for a mutating webhook or admission policy that undoes it.", 200)
    return Receipt(Fate.LANDED, latest, is_own_version=True)


def _create(api: Api, operation: Create) -> Receipt:
    source, metadata = operation.source, operation.before["metadata"]
    body = {"apiVersion": source.api_version, "kind": source.kind, **operation.before}
    request = Request("create", source.api_version, source.plural, namespace=metadata.get("namespace", ""), body=body)
    if operation.by_apply:
        request = request._replace(verb="patch", name=metadata["name"], query=_FIELD_MANAGER, is_apply=True)
    try:
        latest = source.trim(api.send(request))
    except RequestFailed as error:
        if error.status != 409:
            raise
        return Receipt(Fate.LOST_RACE, read.get(api, source, operation.before, TRIES))
    # An apply also succeeds on an object that someone else has made and filled in the meantime.
    if operation.by_apply and latest.keys() != {"metadata"}:
        return Receipt(Fate.LOST_RACE, latest)
    return Receipt(Fate.LANDED, latest, is_own_version=True)


def _remove_pod(api: Api, operation: Operation) -> Receipt:
    """A pod is locked by its uid alone, so a conflict means that it is gone. We may not get pods to look."""
    try:
        api.send(_request(operation))
    except Declined as refusal:
        return Receipt(Fate.DECLINED, explanation=str(refusal))
    except RequestFailed as error:
        if error.status not in _MAY_BE_A_RACE:
            raise
        return Receipt(Fate.LANDED if error.may_have_landed else Fate.LOST_RACE)
    return Receipt(Fate.LANDED)


def _after_conflict(api: Api, operation: Operation, error: RequestFailed) -> Receipt:
    latest = read.get(api, operation.source, operation.before, TRIES)
    if latest and objects.version(latest) == objects.version(operation.before):
        raise error
    # After a lost reply, the race that we lost may have been against our own first try.
    was_ours = error.may_have_landed and _has_landed(operation, latest)
    return Receipt(Fate.LANDED if was_ours else Fate.LOST_RACE, latest)


def _after_lost_replies(api: Api, operation: Operation, error: ServerTrouble) -> Receipt:
    if not error.may_have_landed:
        raise error
    try:
        latest = read.get(api, operation.source, operation.before, tries=2)
    except Failure:
        raise ServerTrouble(f"{error} The write may have landed.", error.status, may_have_landed=True) from None
    if not _has_landed(operation, latest):
        raise ServerTrouble(str(error), error.status, may_have_landed=error.status in _UNANSWERED)
    return Receipt(Fate.LANDED, latest)


def _has_landed(operation: Operation, latest: Object | None) -> bool:
    if latest is None or objects.uid(latest) != objects.uid(operation.before):
        return not isinstance(operation, Patch) or _lets_it_go(operation)
    if not isinstance(operation, Patch):
        return objects.is_deleting(latest)
    return patches.has_landed(operation.before, operation.after, latest)


def _lets_it_go(patch: Patch) -> bool:
    return objects.is_deleting(patch.after) and not objects.finalizers(patch.after)


def _request(operation: Operation) -> Request:
    source, metadata = operation.source, operation.before["metadata"]
    request = Request("", source.api_version, source.plural, metadata["name"], namespace=metadata.get("namespace", ""))
    if isinstance(operation, Patch):
        subresource = "status" if operation.after.get("status") != operation.before.get("status") else ""
        patch = patches.locked_patch(operation.before, operation.after)
        return request._replace(verb="patch", subresource=subresource, query=_NO_FIELD_WARNINGS, body=patch)
    preconditions = {key: metadata[key] for key in ("uid", "resourceVersion") if key in metadata}
    options: Object = {"kind": "DeleteOptions", "apiVersion": "v1", "preconditions": preconditions}
    if isinstance(operation, Evict):
        identity = {"name": metadata["name"], "namespace": metadata["namespace"]}
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": identity, "deleteOptions": options}
        return request._replace(verb="create", subresource="eviction", body=eviction)
    if isinstance(operation, Delete) and operation.grace_seconds is not None:
        options["gracePeriodSeconds"] = operation.grace_seconds
    return request._replace(verb="delete", body=options)
