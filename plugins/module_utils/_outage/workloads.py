"""The workloads on a node, and whether they are whole."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from .._common.grouping import grouped
from .._karpenter import keys, sources
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._karpenter.residents import Residents
from .._kubernetes import conditions, objects, selectors
from .._kubernetes.objects import Object, field
from .._kubernetes.pods import Controller, Pod
from .._kubernetes.sources import SCALABLE, Source
from .flights import FLIGHTS, Workload

# Beyond so many workloads, one list of each kind costs less than two requests for each of them.
_MOST_ONE_BY_ONE = 150


class Health(NamedTuple):
    controller: Controller
    needed: int
    ready: list[Pod]
    unready: list[Pod]

    @property
    def is_whole(self) -> bool:
        return len(self.ready) >= self.needed

    def was_whole_since(self, moment: datetime) -> bool:
        """A pod that turned Ready after that, and is older, was unready while no pass was looking."""
        steady = [pod for pod in self.ready if pod.readiness_since <= moment or pod.created >= moment]
        return len(steady) >= self.needed

    def __str__(self) -> str:
        return f"{self.controller} has {len(self.ready)} of {self.needed} pods Ready"


def controllers_of(pods: Iterable[Pod]) -> list[Controller]:
    """A pod that runs to completion need not come back, whether a Job or anything else has made it."""
    lasting = (
        pod for pod in pods if pod.ready and pod.active and not (pod.daemon or pod.mirror or pod.runs_to_completion)
    )
    return sorted({pod.controller for pod in lasting if pod.controller and pod.controller.kind != "Job"})


class Workloads:
    """In a large fleet it reads from the server's cache, unless it is `current`."""

    def __init__(self, fleet: Fleet, residents: Residents, *, current: bool = False) -> None:
        self._fleet = fleet
        self._snapshot = fleet.snapshot
        self._residents = residents
        self._cached = residents.uses_cache and not current
        self._pods: dict[Source, dict[Controller | None, list[Pod]]] = {}
        self._scalables: dict[Source, dict[str, Object]] = {}

    def on(self, machine: Machine) -> list[Controller]:
        return controllers_of(self._residents.pods(machine))

    def need(self, controllers: Iterable[Controller]) -> None:
        wanted = sorted(set(controllers))
        scalable = [controller for controller in wanted if controller.kind in SCALABLE]
        if len(wanted) > _MOST_ONE_BY_ONE:
            self._snapshot.need(*{SCALABLE[controller.kind] for controller in scalable}, sources.PODS)
        self._snapshot.need(*map(self._own_source, scalable))
        self._snapshot.need(*filter(None, map(self._pod_source, wanted)))

    def noted(self, controllers: list[Controller]) -> tuple[Workload, ...]:
        """A workload that another node in flight has made short is still owed what it had before."""
        self.need(controllers)
        return tuple(
            Workload(*controller, max(len(self._ready(controller)), self._owed.get(controller, 1)))
            for controller in controllers
        )

    def health(self, workloads: Iterable[Workload]) -> list[Health]:
        listed = list(workloads)
        self.need(workload.controller for workload in listed)
        return list(map(self._health, listed))

    def size(self, controller: Controller) -> int | None:
        """How many pods it asks for. None for a kind that we cannot ask."""
        if controller.kind not in SCALABLE:
            return None
        found = self._scalable(controller)
        return 0 if found is None or objects.is_deleting(found) else int(found["spec"].get("replicas", 1))

    def _health(self, workload: Workload) -> Health:
        controller, size = workload.controller, self.size(workload.controller)
        unready = [pod for pod in self._active(controller) if not pod.ready]
        return Health(
            controller, workload.ready if size is None else min(size, workload.ready), self._ready(controller), unready
        )

    def _ready(self, controller: Controller) -> list[Pod]:
        # A pod goes on saying Ready for a while after its Node has died or gone.
        return [pod for pod in self._active(controller) if pod.ready and self._is_up(pod.node)]

    def _is_up(self, node_name: str) -> bool:
        node = self._fleet.node_called(node_name)
        return node is not None and conditions.is_true(node, keys.READY)

    def _active(self, controller: Controller) -> list[Pod]:
        source = self._pod_source(controller)
        if source is None:
            return []
        if source not in self._pods:
            self._pods[source] = grouped(self._snapshot.read(source), lambda pod: pod.controller)
        return [pod for pod in self._pods[source].get(controller, []) if pod.active]

    def _pod_source(self, controller: Controller) -> Source | None:
        """None for a controller that has been deleted."""
        if self._snapshot.has(sources.PODS):
            return sources.PODS
        source = sources.PODS._replace(namespace=controller.namespace, cached=self._cached, paged=not self._cached)
        if controller.kind not in SCALABLE:
            return source
        found = self._scalable(controller)
        if found is None:
            return None
        return source._replace(label_selector=selectors.as_text(selectors.parse(field(found, "spec", "selector"))))

    def _scalable(self, controller: Controller) -> Object | None:
        source = self._own_source(controller)
        if source not in self._scalables:
            self._scalables[source] = {objects.namespaced_name(obj): obj for obj in self._snapshot.read(source)}
        return self._scalables[source].get(f"{controller.namespace}/{controller.name}")

    def _own_source(self, controller: Controller) -> Source:
        whole = SCALABLE[controller.kind]
        return whole if self._snapshot.has(whole) else whole.called(controller.name, controller.namespace)

    @cached_property
    def _owed(self) -> dict[Controller, int]:
        noted = (workload for flight in self._fleet.ledger[FLIGHTS].values() for workload in flight.workloads)
        return {workload.controller: workload.ready for workload in sorted(noted, key=lambda workload: workload.ready)}
