"""A cluster of which only a few named objects are seen, so that one machine's step need not list the fleet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime

from .._common.errors import Forbidden
from .._kubernetes.sources import Source
from .cluster import Cluster
from .operations import Operation, Receipt
from .plan import Event
from .snapshot import Reading


class Focus:
    def __init__(self, cluster: Cluster, names: Mapping[str, Sequence[str]]) -> None:
        """`names` has the objects to see, by kind. Other kinds are seen whole."""
        self._cluster = cluster
        self._names = names

    @property
    def concurrency(self) -> int:
        return self._cluster.concurrency

    @property
    def now(self) -> datetime:
        return self._cluster.now

    def discover(self) -> frozenset[str]:
        return self._cluster.discover()

    def fetch(self, wanted: list[Source]) -> dict[Source, Reading]:
        now, parts = self.now, {source: self._parts(source) for source in wanted}
        read = self._cluster.fetch([part for of_source in parts.values() for part in of_source])
        return {source: _joined([read[part] for part in parts[source]], now) for source in wanted}

    def send(self, operation: Operation) -> Receipt:
        return self._cluster.send(operation)

    def leave_event(self, operation: Operation, event: Event) -> None:
        self._cluster.leave_event(operation, event)

    def answers(self) -> bool:
        return self._cluster.answers()

    def wait(self, seconds: float) -> None:
        self._cluster.wait(seconds)

    def _parts(self, source: Source) -> list[Source]:
        if source.kind not in self._names or source.field_selector:
            return [source]
        return [source.called(name) for name in sorted(set(self._names[source.kind]))]


def _joined(readings: list[Reading], now: datetime) -> Reading:
    items = []
    for reading in readings:
        if isinstance(reading.items, Forbidden):
            return reading
        items += reading.items
    return Reading(items, now)
