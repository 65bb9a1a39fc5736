"""The pods on each machine, read node by node while that is cheaper than reading them all."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from .._common.grouping import grouped
from .._engine.snapshot import Snapshot
from .._kubernetes.pdbs import PdbIndex
from .._kubernetes.pods import Pod
from .._kubernetes.sources import PDBS
from . import sources
from .machine import Machine

# Before Kubernetes 1.31, the server goes through every pod to answer for one node.
MOST_NODES_ONE_BY_ONE = 100


class Workloads:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def knows(self, machine: Machine) -> bool:
        if machine.node is None or self._snapshot.has(sources.PODS):
            return True
        return self._snapshot.has(sources.pods_on(machine.node_name))

    def need(self, machines: Iterable[Machine]) -> None:
        unknown = [sources.pods_on(machine.node_name) for machine in machines if not self.knows(machine)]
        if not unknown:
            return
        already_read = [source for source in self._snapshot.lists if source.kind == sources.PODS.kind]
        if len(already_read) + len(unknown) > MOST_NODES_ONE_BY_ONE:
            self.need_all()
        else:
            self._snapshot.need(*unknown)

    def need_all(self) -> None:
        self._snapshot.need(sources.PODS)

    def pods(self, machine: Machine) -> list[Pod]:
        if machine.node is None:
            return []
        if self._snapshot.has(sources.PODS):
            return self._by_node.get(machine.node_name, [])
        return self._snapshot.read(sources.pods_on(machine.node_name))

    def nominees(self, machine: Machine) -> list[Pod]:
        return self._by_nominated_node.get(machine.node_name, []) if machine.node else []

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
            pending = self._snapshot.read(sources.UNSCHEDULED_PODS)
        return grouped((pod for pod in pending if pod.active), lambda pod: pod.nominated_node)
