"""A real cluster, as the engine asks for one."""

from __future__ import annotations

import time
import uuid
from datetime import datetime, timedelta
from typing import NamedTuple

from .._common.clock import format_time
from .._common.errors import Failure, RequestFailed
from .._engine.operations import Operation, Receipt
from .._engine.plan import Event
from .._engine.snapshot import Reading
from .._karpenter import sources
from .._kubernetes import objects
from .._kubernetes.sources import Source
from . import read, write
from .api import Api, Request

_DISCOVERY = Request("get", sources.KARPENTER_API)
_CORE_DISCOVERY = Request("get", "v1")


class Contact(NamedTuple):
    """What the first request of a pass finds out, and its later steps need not ask again."""

    missing_kinds: frozenset[str]
    server_time: datetime
    monotonic_time: float


class Client:
    def __init__(self, api: Api, contact: Contact | None = None) -> None:
        self._api = api
        self.contact = contact

    @property
    def concurrency(self) -> int:
        return self._api.concurrency

    @property
    def now(self) -> datetime:
        if self.contact and not self._api.has_replied:
            elapsed = int(time.monotonic() - self.contact.monotonic_time)
            return self.contact.server_time + timedelta(seconds=elapsed)
        return self._api.now

    def discover(self) -> frozenset[str]:
        """One small request checks the credentials, finds the CRDs and reads the server's clock."""
        if self.contact is None:
            kinds = (sources.NODE_CLAIMS, sources.NODE_POOLS)
            served = self._served()
            missing = frozenset(source.kind for source in kinds if source.plural not in served)
            self.contact = Contact(missing, self._api.now, time.monotonic())
        return self.contact.missing_kinds

    def _served(self) -> set[str]:
        try:
            return {resource["name"] for resource in self._api.send(_DISCOVERY).get("resources", ())}
        except RequestFailed as error:
            if error.status != 404:
                raise
        # Only a reply that succeeds sets the clock, and shows that this is an API server at all.
        self._api.send(_CORE_DISCOVERY)
        return set()

    def fetch(self, wanted: list[Source]) -> dict[Source, Reading]:
        return read.list_each(self._api, wanted, self.now) if wanted else {}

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
            self._api.send(_CORE_DISCOVERY, tries=2)
        except Failure:
            return False
        return True

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)
