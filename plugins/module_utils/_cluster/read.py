"""Whole lists, or nothing."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .._common.errors import Failure, Forbidden, InvalidOption, RequestFailed
from .._common.parsing import shown
from .._engine.snapshot import Listed
from .._kubernetes.objects import Object
from .._kubernetes.sources import OWN_IDENTITY, Source
from .api import Api, Request

PAGE_SIZE = 500
_RESTARTS = 3


class _Expired(Exception):
    """A continue token has expired, so the pages that were read of this kind are worthless."""


def list_each(api: Api, sources: list[Source]) -> dict[Source, Listed]:
    """No list is older than one that comes before it, so all of them start again if one has to."""
    for _attempt in range(_RESTARTS):
        try:
            return _side_by_side(api, sources)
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


def _side_by_side(api: Api, sources: list[Source]) -> dict[Source, Listed]:
    """Every page shows the moment of its list's first page. So only the first pages need to be read in order."""
    refused: dict[Source, Listed] = {}
    begun = {}
    with ThreadPoolExecutor(api.concurrency) as workers:
        for source in sources:
            try:
                begun[source] = workers.submit(_items, api, source, _page(api, source))
            except (Forbidden, InvalidOption) as refusal:
                refused[source] = refusal
    return refused | {source: items.result() for source, items in begun.items()}


def _items(api: Api, source: Source, page: Object) -> list[Any]:
    """The server prepares each page while we trim the one before."""
    items: list[Any] = []
    with ThreadPoolExecutor(1) as worker:
        while True:
            token = page["metadata"].get("continue")
            following = worker.submit(_page, api, source, token) if token else None
            items += map(source.trim, page.pop("items") or ())
            if following is None:
                return items
            page = following.result()


def _own_identity(api: Api) -> Object:
    """A list of one, or of none from a server that is too old to say who we are."""
    body = {"apiVersion": OWN_IDENTITY.api_version, "kind": OWN_IDENTITY.kind}
    try:
        items = [api.send(Request("create", OWN_IDENTITY.api_version, OWN_IDENTITY.plural, body=body), tries=2)]
    except RequestFailed:
        items = []
    return {"metadata": {}, "items": items}


def _page(api: Api, source: Source, token: str = "") -> Object:
    if source == OWN_IDENTITY:
        return _own_identity(api)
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
        page = api.send(request)
    except RequestFailed as error:
        if error.status == 400 and source.label_selector:
            problem = f"{shown(source.label_selector)} is not a selector, such as 'env in (a, b),!gpu'. {error}"
            raise InvalidOption("label_selectors", problem) from None
        if error.status == 410:
            raise _Expired(source.plural) from None
        raise
    if "items" not in page or "metadata" not in page:
        raise Failure(f"{api.server} answered a list of {source.plural} with something else. Check any proxy.")
    return page
