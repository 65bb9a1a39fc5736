"""The pods on each machine, read node by node while that is cheaper than reading them all."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

from .._common.grouping import grouped
from .._engine.snapshot import Snapshot
from .._kubernetes.pdbs import PdbIndex
from .._kubernetes.pods import Pod
from .._kubernetes.sources import NODES, PDBS, Source
from . import sources
from .machine import Machine

MOST_NODES_ONE_BY_ONE = 100
# Before Kubernetes 1.31, or on an old etcd, a current answer for one node has the server go through every pod.
MOST_NODES_WITHOUT_THE_CACHE = 100


class Residents:
    def __init__(self, snapshot: Snapshot, *, may_use_cache: bool = False, prefer_cache: bool = False) -> None:
        """A reader that looks every second prefers the cache, however small the fleet is."""
        self._snapshot = snapshot
        self.uses_cache = prefer_cache or (may_use_cache and len(snapshot.read(NODES)) > MOST_NODES_WITHOUT_THE_CACHE)
        self._tried = snapshot.progress.attempted.everything()

    def knows(self, machine: Machine) -> bool:
        if machine.node is None or self._snapshot.has(sources.PODS):
            return True
        return self._snapshot.has(self._source(machine))

    def need(self, machines: Iterable[Machine]) -> None:
        self._need([self._source(machine) for machine in machines if machine.node])

    def need_current(self, machines: Iterable[Machine]) -> None:
        self._need([sources.pods_on(machine.node_name, cached=False) for machine in machines if machine.node])

    def need_all(self) -> None:
        self._snapshot.need(sources.PODS)

    def pods(self, machine: Machine) -> list[Pod]:
        if machine.node is None:
            return []
        if self._snapshot.has(sources.PODS):
            return self._by_node.get(machine.node_name, [])
        return self._snapshot.read(self._source(machine))

    def read_at(self, machine: Machine) -> datetime:
        return self._snapshot.read_at(sources.PODS if self._snapshot.has(sources.PODS) else self._source(machine))

    def nominees(self, machine: Machine) -> list[Pod]:
        return self._by_nominated_node.get(machine.node_name, []) if machine.node else []

    def _need(self, wanted: list[Source]) -> None:
        unread = [source for source in wanted if not self._snapshot.has(source)]
        if not unread or self._snapshot.has(sources.PODS):
            return
        already_read = [source for source in self._snapshot.lists if source.kind == sources.PODS.kind]
        if len(already_read) + len(unread) > MOST_NODES_ONE_BY_ONE:
            self.need_all()
        elif self.uses_cache:
            # Blockers need these next. Asked for one by one, each would have a large fleet planned again.
            self._snapshot.need(*unread, sources.unscheduled_pods(cached=True), PDBS)
        else:
            self._snapshot.need(*unread)

    def _source(self, machine: Machine) -> Source:
        """A stale list of a node's pods can at most earn it our taint. What follows needs a current one."""
        current = sources.pods_on(machine.node_name, cached=False)
        # Otherwise a taint that was taken back would be written again, on the same stale answer.
        is_in_doubt = (machine.key in self._tried or machine.is_tainted_by_us) and not (machine.leaving or machine.hold)
        if not self.uses_cache or is_in_doubt or self._snapshot.has(current):
            return current
        return sources.pods_on(machine.node_name, cached=True)

    @cached_property
    def pdbs(self) -> PdbIndex:
        return PdbIndex(self._snapshot.read(PDBS))

    @cached_property
    def _by_node(self) -> dict[str, list[Pod]]:
        return grouped(self._snapshot.read(sources.PODS), lambda pod: pod.node)

    @cached_property
    def _by_nominated_node(self) -> dict[str, list[Pod]]:
        if self._snapshot.has(sources.PODS):
            pending = self._by_node.get("", [])
        else:
            pending = self._snapshot.read(sources.unscheduled_pods(cached=self.uses_cache))
        return grouped((pod for pod in pending if pod.active), lambda pod: pod.nominated_node)
