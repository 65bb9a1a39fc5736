"""Whole lists, or nothing."""

from __future__ import annotations

from functools import partial
from typing import Any

from .._common.errors import Failure, InvalidOption, RequestFailed
from .._common.parsing import shown
from .._model import objects, sources
from .._model.objects import Object
from .._model.snapshot import Snapshot
from .._model.sources import Source
from .api import Api, Request

PAGE_SIZE = 500
_RESTARTS = 3

DISCOVERY = Request("get", sources.KARPENTER_API)


def open_snapshot(api: Api) -> Snapshot:
    """One small request checks the credentials, finds the CRDs and reads the server's clock."""
    try:
        served = {resource["name"] for resource in api.send(DISCOVERY).get("resources", ())}
    except RequestFailed as error:
        if error.status != 404:
            raise
        served = set()
    if sources.NODE_CLAIMS.plural not in served:
        raise Failure(
            f"{api.server} has no NodeClaim CRD (nodeclaims.karpenter.sh, version v1). "
            "Check that this is the right cluster, or install the CRDs of Karpenter 1.0 or later."
        )
    return Snapshot(partial(list_all, api), has_pool_crd=sources.NODE_POOLS.plural in served)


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


def get(api: Api, source: Source, obj: Object) -> Object | None:
    """The object as it is now, or None if it is gone."""
    try:
        latest: Object = source.trim(api.send(Request("get", source.api_version, source.plural, objects.name(obj))))
    except RequestFailed as error:
        if error.status == 404:
            return None
        raise
    return latest


def _pages(api: Api, source: Source) -> list[Any]:
    items: list[Any] = []
    query = {"limit": PAGE_SIZE, "labelSelector": source.label_selector, "fieldSelector": source.field_selector}
    while True:
        given = {key: value for key, value in query.items() if value}
        page = api.send(
            Request("list", source.api_version, source.plural, query=given, metadata_only=source.metadata_only)
        )
        if "items" not in page or "metadata" not in page:
            raise Failure(f"{api.server} answered a list of {source.plural} with something else. Check any proxy.")
        items += map(source.trim, page["items"] or ())
        query["continue"] = page["metadata"].get("continue")
        if not query["continue"]:
            return items
