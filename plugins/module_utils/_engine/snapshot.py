"""The cluster as a planner sees it: the lists that were read, and when. It can reach nothing itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Union

from .._common.errors import Forbidden, InvalidOption
from .._kubernetes.sources import Source
from .progress import Progress

# A list that the server refused holds the refusal. A step may do without it, or say which option was at fault.
Listed = Union[list[Any], Forbidden, InvalidOption]  # noqa: UP007


class Timing(NamedTuple):
    asked_at: datetime
    # Lists that were fetched together share their time equally.
    seconds: float


class Unread(Exception):
    """A planner needs these lists. The engine fetches them, and asks the planner again."""

    def __init__(self, sources: list[Source]) -> None:
        super().__init__(sources)
        self.sources = sources


@dataclass(frozen=True)
class Snapshot:
    # The server's clock.
    now: datetime
    progress: Progress
    lists: Mapping[Source, Listed] = field(default_factory=dict)
    timings: Mapping[Source, Timing] = field(default_factory=dict)
    # The kinds whose CRD is not installed. Their lists are empty.
    missing_kinds: frozenset[str] = frozenset()

    def has(self, source: Source) -> bool:
        return source in self.lists

    def need(self, *sources: Source) -> None:
        """Say what the rest of the plan depends on. This is how an idle pass gets by on few lists."""
        if unread := [source for source in sources if source not in self.lists]:
            raise Unread(unread)

    def read(self, source: Source) -> list[Any]:
        self.need(source)
        items = self.lists[source]
        if not isinstance(items, list):
            raise items
        return items

    def read_at(self, source: Source) -> datetime:
        """The list is no older than this. How long something in it has lasted is known only up to then."""
        self.need(source)
        return self.timings[source].asked_at

    def seconds_taken(self, source: Source) -> float:
        self.need(source)
        return self.timings[source].seconds

    def refusal(self, source: Source) -> Forbidden | None:
        self.need(source)
        items = self.lists[source]
        return items if isinstance(items, Forbidden) else None
