"""A real cluster, as the engine asks for one."""

from __future__ import annotations

import time
import uuid
from datetime import datetime

from .._common.clock import format_time
from .._common.errors import Failure, RequestFailed
from .._engine.operations import Operation, Receipt
from .._engine.plan import Event
from .._engine.snapshot import Listed
from .._karpenter import sources
from .._kubernetes import objects
from .._kubernetes.sources import Source
from . import read, write
from .api import Api, Request

_DISCOVERY = Request("get", sources.KARPENTER_API)


class Client:
    def __init__(self, api: Api) -> None:
        self._api = api

    @property
    def concurrency(self) -> int:
        return self._api.concurrency

    @property
    def now(self) -> datetime:
        return self._api.now

    def stopwatch(self) -> float:
        return time.monotonic()

    def discover(self) -> frozenset[str]:
        """One small request checks the credentials, finds the CRDs and reads the server's clock."""
        try:
            served = {resource["name"] for resource in self._api.send(_DISCOVERY).get("resources", ())}
        except RequestFailed as error:
            if error.status != 404:
                raise
            served = set()
        if sources.NODE_CLAIMS.plural not in served:
            raise Failure(
                f"{self._api.server} has no NodeClaim CRD (nodeclaims.karpenter.sh, version v1). "
                "Check that this is the right cluster, or install the CRDs of Karpenter 1.0 or later."
            )
        return frozenset() if sources.NODE_POOLS.plural in served else frozenset([sources.NODE_POOLS.kind])

    def fetch(self, wanted: list[Source]) -> dict[Source, Listed]:
        return read.list_each(self._api, wanted)

    def send(self, operation: Operation) -> Receipt:
        return write.send(self._api, operation)

    def leave_event(self, operation: Operation, event: Event) -> None:
        name, now = objects.name(operation.before), format_time(self.now)
        body = {
            # The name is fixed before the first try, so that a retry cannot leave a second Event.
            "metadata": {"name": f"{name[:200].rstrip('.-')}.{uuid.uuid4().hex[:16]}"},
            "involvedObject": {
                "apiVersion": operation.source.api_version,
                "kind": operation.source.kind,
                "name": name,
                "uid": objects.uid(operation.before),
            },
            "type": event.type,
            "reason": event.reason,
            "message": event.message,
            "source": {"component": "nodeops.karpenter"},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        try:
            self._api.send(Request("create", "v1", "events", namespace=sources.EVENT_NAMESPACE, body=body))
        except RequestFailed as error:
            if error.status != 409:
                raise

    def answers(self) -> bool:
        try:
            self._api.send(_DISCOVERY, tries=2)
        except Failure:
            return False
        return True

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)
