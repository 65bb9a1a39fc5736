"""What keeps a node from being taken, beyond the blockers that Karpenter knows."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from .._common.clock import spoken_time
from .._karpenter import blockers, claims, keys, launches
from .._karpenter.blockers import Blocker
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._karpenter.residents import Residents
from .._karpenter.storage import Storage
from .._kubernetes.pods import Controller
from . import marks
from .flights import FLIGHTS, Flight
from .workloads import controllers_of

CORDONED = "Cordoned"
HELD = "Held"
LOCAL_VOLUME = "LocalVolume"
NO_FINALIZER = (
    "NoTerminationFinalizer",
    f"Its claim lacks the {keys.TERMINATION_FINALIZER} finalizer, so nothing would drain it",
)


def is_tainted_for(machine: Machine, owner: str | None) -> bool:
    return machine.our_taint is not None and machine.our_taint.owner.lower() == (owner or "").lower()


class Holds:
    def __init__(self, fleet: Fleet, residents: Residents) -> None:
        self._fleet = fleet
        self._residents = residents
        self._storage = Storage(fleet.snapshot)

    def paused(self, machine: Machine) -> Blocker | None:
        pause = self._fleet.pause_over(machine.node, machine.claim)
        if pause is None:
            return None
        return Blocker("Paused", f"NodePool/{machine.node_pool}", pause.explain(self._fleet.now), pause.until)

    def in_maintenance(self, machine: Machine) -> Blocker | None:
        flight, hold = self._fleet.ledger[FLIGHTS].get(machine.node_uid), machine.hold
        if hold:
            end = f" until {spoken_time(hold.until, self._fleet.now)}" if hold.until else ""
            return Blocker("InMaintenance", machine.title, f"It is in maintenance{end}: {hold.reason}", hold.until)
        return Blocker("InMaintenance", machine.title, f"It is in maintenance: {flight.rule}") if flight else None

    def held(self, machine: Machine) -> Blocker | None:
        if machine.our_taint is None or machine.our_taint.owner == marks.OWNER:
            return None
        return Blocker(HELD, machine.title, f"It has our taint {machine.our_taint.key}, for {machine.our_taint.owner}")

    def of_node(self, machine: Machine, waived: Collection[str]) -> list[Blocker]:
        found = [self.in_maintenance(machine), *self._of_removal(machine)]
        return [blocker for blocker in found if blocker and blocker.reason not in waived]

    def against_removal(self, machine: Machine, waived: Collection[str]) -> list[Blocker]:
        """What the machine itself has against its claim being deleted, as far as its pods have been read."""
        found: list[Blocker | None] = [
            *self.of_node(machine, waived),
            *blockers.find(machine, self._residents, self._fleet.now),
        ]
        if LOCAL_VOLUME not in waived and self._residents.knows(machine):
            found.append(self._local_volume(machine))
        return [blocker for blocker in found if blocker and blocker.reason not in waived]

    def shared_workload(self, machine: Machine, limit: tuple[str, str]) -> Blocker | None:
        """Separate limits must not add up to both replicas."""
        if not self._residents.knows(machine):
            return None
        return self.in_flight_elsewhere(controllers_of(self._residents.pods(machine)), limit)

    def in_flight_elsewhere(self, controllers: Iterable[Controller], limit: tuple[str, str]) -> Blocker | None:
        for controller in controllers:
            for other in self._flights_by_workload.get(controller, ()):
                if other.limit != limit:
                    message = f"It shares {controller} with {other.name}, which is in flight for {other.purpose}"
                    return Blocker(
                        "WorkloadInFlight", f"{controller.kind}/{controller.namespace}/{controller.name}", message
                    )
        return None

    def count(self, flight: Flight, controllers: Iterable[Controller]) -> None:
        """A flight that this plan starts."""
        for controller in controllers:
            self._flights_by_workload.setdefault(controller, []).append(flight)

    def _of_removal(self, machine: Machine) -> Iterator[Blocker | None]:
        claim = machine.claim or {}
        if not claims.has_finalizer(claim):
            yield Blocker(NO_FINALIZER[0], machine.title, NO_FINALIZER[1])
        if len(self._fleet.live_nodes_of(claim)) > 1:
            yield Blocker("MultipleNodesFound", machine.title, "Its claim has several Nodes, and would take them all")
        if launches.is_being_handed_back(claim) or (launches.is_adopted(claim) and not machine.registered):
            yield Blocker(HELD, machine.title, "Its adoption or its hand-back has not been finished")
        yield self.held(machine)
        if machine.cordoned and not machine.hold:
            yield Blocker(CORDONED, machine.title, "Someone has cordoned it")

    def _local_volume(self, machine: Machine) -> Blocker | None:
        for pod in self._residents.pods(machine):
            if not pod.terminal and (claim := self._storage.tied_to({machine.node_name, machine.hostname}, pod)):
                message = f"The volume of claim {claim}, which pod {pod.key} uses, would be lost with this node"
                return Blocker(LOCAL_VOLUME, f"PersistentVolumeClaim/{claim}", message)
        return None

    @cached_property
    def _flights_by_workload(self) -> dict[Controller, list[Flight]]:
        found: dict[Controller, list[Flight]] = {}
        for flight in self._fleet.ledger[FLIGHTS].values():
            for workload in flight.workloads:
                found.setdefault(workload.controller, []).append(flight)
        return found
