"""Whole lists, or nothing."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from .._common.errors import Failure, Forbidden, RequestFailed
from .._common.grouping import grouped
from .._engine.snapshot import Reading
from .._kubernetes.objects import Object
from .._kubernetes.sources import OWN_ACCESS, OWN_IDENTITY, Source
from .api import Api, Request
from .read_ahead import ReadAhead

PAGE_SIZE = 500
_RESTARTS = 3
_ON_NODE = "spec.nodeName="
# Some servers go through every pod for a current list of one node's. Beyond so many, one list of all costs them less.
_MOST_SLOW_LISTS = 10
_SLOW_SECONDS = 0.25


class _Expired(Exception):
    """A continue token has expired, so the pages that were read of this kind are worthless."""


def list_each(api: Api, sources: list[Source], now: datetime) -> dict[Source, Reading]:
    """No list is older than one that comes before it, so all of them start again if one has to."""
    for _attempt in range(_RESTARTS):
        try:
            return {source: Reading(items, now) for source, items in _side_by_side(api, sources).items()}
        except _Expired as expired:
            plural = str(expired)
    raise Failure(f"The list of {plural} expired {_RESTARTS} times before its last page. Check the server's load.")


def get(api: Api, source: Source, obj: Object, tries: int) -> Object | None:
    """The object of that name as it is now, or None if it is gone."""
    metadata = obj["metadata"]
    namespace = metadata.get("namespace", "")
    request = Request("get", source.api_version, source.plural, metadata["name"], namespace=namespace)
    try:
        latest: Object = source.trim(api.send(request, tries))
    except RequestFailed as error:
        if error.status == 404:
            return None
        raise
    return latest


def _side_by_side(api: Api, sources: list[Source]) -> dict[Source, list[Any] | Forbidden]:
    """Every page shows the moment of its list's first page. So only the first pages need to be read in order."""
    found: dict[Source, list[Any] | Forbidden] = {}
    by_node = list(filter(_is_of_one_node, sources))
    with ThreadPoolExecutor(api.concurrency) as workers:
        # A list from the cache keeps no order in any case.
        begun = {source: workers.submit(_whole, api, source) for source in sources if source.cached}
        for source in sources:
            if len(by_node) > _MOST_SLOW_LISTS and source == by_node[0]:
                found |= _pods_by_node(api, by_node)
            if source not in found and source not in begun:
                try:
                    begun[source] = workers.submit(_items, api, source, _page(api, source))
                except Forbidden as refusal:
                    found[source] = refusal
    return found | {source: items.result() for source, items in begun.items()}


def _whole(api: Api, source: Source) -> list[Any] | Forbidden:
    try:
        return _items(api, source, _page(api, source))
    except Forbidden as refusal:
        return refusal


def _is_of_one_node(source: Source) -> bool:
    return not source.cached and source.field_selector.startswith(_ON_NODE) and source.field_selector != _ON_NODE


def _pods_by_node(api: Api, sources: list[Source]) -> dict[Source, list[Any] | Forbidden]:
    """Tries two, since one slow answer can be chance. If both are slow, it answers all from one list."""
    found = {}
    for source in sources[:2]:
        started = time.monotonic()
        found[source] = _whole(api, source)
        if time.monotonic() - started <= _SLOW_SECONDS:
            return found
    everything = sources[0]._replace(field_selector="", paged=True)
    pods = grouped(_items(api, everything, _page(api, everything)), lambda pod: _ON_NODE + pod.node)
    return {source: pods.get(source.field_selector, []) for source in sources}


def _items(api: Api, source: Source, page: Object) -> list[Any]:
    items: list[Any] = []
    with ThreadPoolExecutor(1) as worker:
        ahead = ReadAhead(api, worker)
        while True:
            items += map(source.trim, page.pop("items") or ())
            token = page["metadata"].get("continue")
            if not token:
                return items
            page = _page(api, source, token, ahead)


def _review(api: Api, source: Source) -> Object:
    """A list of one, or of none from a server that is too old to answer."""
    spec = {"spec": {"resourceAttributes": dict(source.question)}} if source.question else {}
    body = {"apiVersion": source.api_version, "kind": source.kind, **spec}
    try:
        items = [api.send(Request("create", source.api_version, source.plural, body=body), tries=2)]
    except RequestFailed:
        items = []
    return {"metadata": {}, "items": items}


def _page(api: Api, source: Source, token: str = "", ahead: ReadAhead | None = None) -> Object:
    if source.kind in (OWN_IDENTITY.kind, OWN_ACCESS.kind):
        return _review(api, source)
    query = {
        "limit": PAGE_SIZE if source.paged else None,
        "resourceVersion": "0" if source.cached else None,
        "labelSelector": source.label_selector,
        "fieldSelector": source.field_selector,
        "continue": token,
    }
    request = Request(
        "list",
        source.api_version,
        source.plural,
        namespace=source.namespace,
        query={key: value for key, value in query.items() if value},
        metadata_only=source.metadata_only,
    )
    try:
        page = (ahead or api).send(request)
    except RequestFailed as error:
        if error.status == 410:
            raise _Expired(source.plural) from None
        raise
    if "items" not in page or "metadata" not in page:
        raise Failure(f"{api.server} answered a list of {source.plural} with something else. Check any proxy.")
    return page
