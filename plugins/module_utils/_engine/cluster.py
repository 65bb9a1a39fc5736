"""What the engine asks of a cluster."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Protocol

from .._kubernetes.sources import Source
from .operations import Operation, Receipt
from .plan import Event


class Cluster(Protocol):
    @property
    def concurrency(self) -> int: ...

    @property
    def now(self) -> datetime: ...

    def discover(self) -> frozenset[str]:
        """Check that this is a cluster that we can work on. Returns the optional kinds that it lacks."""

    def fetch(self, source: Source) -> list[Any]:
        """The whole list, or an error."""

    def send(self, operation: Operation) -> Receipt: ...

    def leave_event(self, operation: Operation, event: Event) -> None: ...

    def answers(self) -> bool: ...

    def wait(self, seconds: float) -> None: ...
