"""The cluster as a planner sees it: the lists that were read, and when. It can reach nothing itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from .._common.errors import Forbidden
from .._kubernetes.sources import Source
from .progress import Progress


class Reading(NamedTuple):
    # A list that the server refused holds the refusal, since a step may do without it.
    items: list[Any] | Forbidden
    # The list is no older than this.
    read_at: datetime


class Unread(Exception):
    """A planner needs these lists, in this order. The engine fetches them, and asks the planner again."""

    def __init__(self, sources: list[Source]) -> None:
        super().__init__(sources)
        self.sources = sources


@dataclass(frozen=True)
class Snapshot:
    # The server's clock.
    now: datetime
    progress: Progress
    # In the order in which they were read.
    lists: Mapping[Source, Reading] = field(default_factory=dict)
    # The kinds whose CRD is not installed. Their lists are empty.
    missing_kinds: frozenset[str] = frozenset()

    def has(self, source: Source) -> bool:
        return source in self.lists

    def need(self, *sources: Source) -> None:
        """Ask for several lists at once, so that a large plan is not begun again for each."""
        if unread := [source for source in sources if source not in self.lists]:
            raise Unread(unread)

    def fresh(self, source: Source, *, after: Source) -> None:
        """For a safety rule: this list must be no older than that one."""
        self.need(after, source)
        order = list(self.lists)
        if order.index(source) < order.index(after):
            raise Unread([source])

    def read(self, source: Source) -> list[Any]:
        self.need(source)
        items = self.lists[source].items
        if not isinstance(items, list):
            raise items
        return items

    def read_at(self, source: Source) -> datetime:
        """How long something in a list has lasted is known only up to this moment."""
        self.need(source)
        return self.lists[source].read_at

    def refusal(self, source: Source) -> Forbidden | None:
        self.need(source)
        items = self.lists[source].items
        return items if isinstance(items, Forbidden) else None
