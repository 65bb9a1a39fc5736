"""The cluster as a planner sees it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import objects, sources
from .objects import Object
from .sources import Source

Key = tuple[str, str]


@dataclass
class Progress:
    """What this run has already tried, for a planner that is asked again. Keys are (kind, name)."""

    attempted: dict[str, set[Key]] = field(default_factory=lambda: defaultdict(set))
    done: dict[str, set[Key]] = field(default_factory=lambda: defaultdict(set))
    failed: set[Key] = field(default_factory=set)
    pauses: int = 0


class Snapshot:
    """Each list is fetched whole on first use and then stays fixed, so an idle pass reads only what it needs."""

    def __init__(self, fetch: Callable[[Source], list[Any]], *, has_pool_crd: bool = True) -> None:
        self.has_pool_crd = has_pool_crd
        self.progress = Progress()
        self._fetch = fetch
        self._pods_have_expired = False
        self._lists: dict[Source, list[Any]] = {}
        self._joins: dict[Source, dict[str, list[Object]]] = {}

    def read(self, source: Source) -> list[Any]:
        if source not in self._lists:
            self._lists[source] = self._fetch(source)
        return self._lists[source]

    @property
    def claims(self) -> list[Object]:
        return self.read(sources.NODE_CLAIMS)

    @property
    def nodes(self) -> list[Object]:
        return self.read(sources.NODES)

    @property
    def pools(self) -> list[Object]:
        return self.read(sources.NODE_POOLS) if self.has_pool_crd else []

    def pool(self, name: str) -> Object | None:
        found = self._join(sources.NODE_POOLS, objects.name, name) if self.has_pool_crd else []
        return found[0] if found else None

    def nodes_of(self, claim: Object) -> list[Object]:
        return self._join(sources.NODES, objects.node_provider_id, objects.claim_provider_id(claim))

    def live_nodes_of(self, claim: Object) -> list[Object]:
        return [node for node in self.nodes_of(claim) if not objects.is_deleting(node)]

    def claims_of(self, node: Object) -> list[Object]:
        return self._join(sources.NODE_CLAIMS, objects.claim_provider_id, objects.node_provider_id(node))

    def names_matching(self, source: Source, label_selector: str) -> set[str]:
        # The objects are read first: if a label changes between the two lists, the write's lock catches it.
        self.read(source)
        return set(map(objects.name, self.read(sources.names_matching(source, label_selector))))

    def forget(self, source: Source) -> None:
        """Have one list fetched again on next use."""
        self._lists.pop(source, None)
        self._joins.pop(source, None)

    def expire(self) -> None:
        """Have every list fetched again, but for the pods. They are by far the longest, and wait for renew_pods."""
        self._lists = {source: items for source, items in self._lists.items() if source == sources.PODS}
        self._joins.clear()
        self._pods_have_expired = bool(self._lists)

    def renew_pods(self) -> None:
        if self._pods_have_expired:
            self.forget(sources.PODS)
            self._pods_have_expired = False

    def update(self, latest: Mapping[Source, Mapping[str, Object | None]]) -> None:
        """Take in newer versions of some objects, by name. None stands for one that is gone."""
        for source, by_name in latest.items():
            items = (by_name.get(objects.name(item), item) for item in self.read(source))
            # Other views of the kind, such as a selector's matches, may no longer hold.
            self._lists = {other: kept for other, kept in self._lists.items() if other.kind != source.kind}
            self._lists[source] = [item for item in items if item is not None]
        self._joins.clear()

    def _join(self, source: Source, key_of: Callable[[Object], str], key: str) -> list[Object]:
        if not key:
            return []
        if source not in self._joins:
            self._joins[source] = grouped(self.read(source), key_of)
        return self._joins[source].get(key, [])


def grouped(items: Iterable[Any], key_of: Callable[[Any], str]) -> dict[str, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key_of(item)].append(item)
    return dict(groups)
