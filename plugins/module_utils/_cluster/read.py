"""Whole lists, or nothing."""

from __future__ import annotations

from typing import Any

from .._common.errors import Failure, InvalidOption, RequestFailed
from .._common.parsing import shown
from .._kubernetes.objects import Object
from .._kubernetes.sources import Source
from .api import Api, Request

PAGE_SIZE = 500
_RESTARTS = 3


def list_all(api: Api, source: Source) -> list[Any]:
    for _attempt in range(_RESTARTS):
        try:
            return _pages(api, source)
        except RequestFailed as error:
            if error.status == 400 and source.label_selector:
                problem = f"{shown(source.label_selector)} is not a selector, such as 'env in (a, b),!gpu'. {error}"
                raise InvalidOption("label_selectors", problem) from None
            # 410 means that the continue token has expired, and the pages so far are worthless.
            if error.status != 410:
                raise
    raise Failure(
        f"The list of {source.plural} expired {_RESTARTS} times before its last page. Check the server's load."
    )


def get(api: Api, source: Source, name: str, tries: int) -> Object | None:
    """An object that has no namespace as it is now, or None if it is gone."""
    try:
        latest: Object = source.trim(api.send(Request("get", source.api_version, source.plural, name), tries))
    except RequestFailed as error:
        if error.status == 404:
            return None
        raise
    return latest


def _pages(api: Api, source: Source) -> list[Any]:
    items: list[Any] = []
    query = {
        "limit": PAGE_SIZE if source.paged else None,
        "resourceVersion": "0" if source.cached else None,
        "labelSelector": source.label_selector,
        "fieldSelector": source.field_selector,
    }
    request = Request(
        "list", source.api_version, source.plural, namespace=source.namespace, metadata_only=source.metadata_only
    )
    while True:
        page = api.send(request._replace(query={key: value for key, value in query.items() if value}))
        if "items" not in page or "metadata" not in page:
            raise Failure(f"{api.server} answered a list of {source.plural} with something else. Check any proxy.")
        items += map(source.trim, page["items"] or ())
        query["continue"] = page["metadata"].get("continue")
        if not query["continue"]:
            return items
