"""What the engine asks of a cluster."""

from __future__ import annotations

from datetime import datetime
from typing import Protocol

from .._kubernetes.sources import Source
from .operations import Operation, Receipt
from .plan import Event
from .snapshot import Reading


class Cluster(Protocol):
    @property
    def concurrency(self) -> int: ...

    @property
    def now(self) -> datetime: ...

    def discover(self) -> frozenset[str]:
        """Check that the server answers. Returns the kinds of Karpenter's that it lacks."""

    def fetch(self, wanted: list[Source]) -> dict[Source, Reading]:
        """Whole lists, of which none is older than one that comes before it."""

    def send(self, operation: Operation) -> Receipt: ...

    def leave_event(self, operation: Operation, event: Event) -> None: ...

    def answers(self) -> bool: ...

    def wait(self, seconds: float) -> None: ...
