"""Whether a Node may be taken out for maintenance now."""

from __future__ import annotations

from ..._common.prose import counted, some
from ..._drain.drain import Drain, Policy
from ..._karpenter import blockers, budgets, keys
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._outage import flights
from ..._outage.flights import FLIGHTS
from .. import windows
from ..removals.pending import left_to_karpenter
from ..removals.queue import Queue
from .options import Options

IN_PLACE = Policy(in_place=True, retry=True)
# These hold every node alike, so no other would fare better.
GENERAL_REASONS = ("Paused", "OutsideWindow", "MaxInFlight", "OtherZone", "LedgerFull")
_LIMIT = flights.MAINTENANCE, ""


def is_control_plane(machine: Machine) -> bool:
    return not machine.labels.keys().isdisjoint(keys.CONTROL_PLANE_LABELS)


class Places:
    """The limits of a maintenance, as the guard asks for them."""

    def __init__(self, fleet: Fleet, queue: Queue, options: Options) -> None:
        self.most = options.max_in_flight.of(len(fleet.nodes))
        self._fleet = fleet
        self._queue = queue
        self._options = options
        self._drain = Drain(fleet, queue.residents)
        self._statuses = [status for status in queue.statuses if status.flight.limit == _LIMIT]
        self._out = [machine for status in self._statuses if (machine := fleet.machine_of(status.flight.node_uid))]
        self._taken: list[Machine] = []

    def objections(self, machine: Machine) -> list[Blocker]:
        found = (
            self._queue.holds.paused(machine)
            or windows.closed(self._options.window, "the maintenance", machine.title, self._fleet.now)
            or self._too_many(machine)
            or self._apart(machine)
            or self._queue.census.over_budget(machine, budgets.REQUESTED, is_paid_for=True)
        )
        return [found] if found else []

    def obstacles(self, machine: Machine) -> list[Blocker]:
        queue = self._queue
        found = [blocker for blocker in blockers.of_node(machine) if blocker.reason != "NoNodePoolLabel"]
        found += [blocker for blocker in blockers.structural(machine) if blocker.reason != "NotManaged"]
        if machine.is_taken_by_karpenter:
            found.append(left_to_karpenter(machine))
        if (flight := queue.census.flight_of(machine)) and flight.cause != flights.MAINTENANCE:
            found.append(Blocker("Retiring", machine.title, f"It is in flight for {flight.purpose}"))
        if machine.hold and self._options.is_round and not self._options.force:
            found += filter(None, [queue.holds.in_maintenance(machine)])
        if queue.residents.knows(machine):
            found += self.of_pods(machine)
            found += filter(None, [queue.holds.shared_workload(machine, _LIMIT)])
        return found

    def of_pods(self, machine: Machine) -> list[Blocker]:
        pods = self._drain.awaited(machine, IN_PLACE)
        return [*self.bare_pods(machine), *blockers.against_evicting(pods, self._queue.residents, self._fleet.now)]

    def bare_pods(self, machine: Machine) -> list[Blocker]:
        if self._options.force:
            return []
        return [
            Blocker(
                "PodHasNoController",
                f"Pod/{pod.key}",
                f"no controller would make pod {pod.key} again, so only force evicts it",
            )
            for pod in self._drain.awaited(machine, IN_PLACE)
            if pod.active and pod.controller is None
        ]

    def take(self, machine: Machine) -> None:
        self._taken.append(machine)
        self._queue.census.take(machine)

    def rounds(self, machines: list[Machine]) -> list[list[Machine]]:
        """Which could be out together, if the fleet stayed as it is."""
        rounds: list[list[Machine]] = []
        for machine in machines:
            fitting = next((others for others in rounds if self._fits(machine, others)), None)
            if fitting is None:
                rounds.append([machine])
            else:
                fitting.append(machine)
        return rounds

    def _fits(self, machine: Machine, others: list[Machine]) -> bool:
        if len(others) >= self.most or others[0].zone != machine.zone:
            return False
        allowed = self._queue.census.allowed(machine.node_pool, budgets.REQUESTED) if machine.managed else None
        if allowed is not None and len([other for other in others if other.node_pool == machine.node_pool]) >= allowed:
            return False
        return not (is_control_plane(machine) and any(map(is_control_plane, others)))

    def _too_many(self, machine: Machine) -> Blocker | None:
        others = [status for status in self._statuses if status.flight.node_uid != machine.node_uid]
        if len(others) + len(self._taken) < self.most:
            return None
        ahead = [f"{status.flight.name} ({status.flight.owner}): {status.message}" for status in others]
        ahead += [f"{other.node_name} goes first" for other in self._taken]
        message = f"At most {counted(self.most, 'node')} may be in maintenance. {some(ahead, 2, separator='; ')}"
        return Blocker("MaxInFlight", machine.title, message)

    def _apart(self, machine: Machine) -> Blocker | None:
        out = self._out + self._taken
        if other := next((other for other in out if other.zone != machine.zone), None):
            return Blocker("OtherZone", other.title, f"Node {other.node_name} is out, and is in another zone")
        if not is_control_plane(machine):
            return None
        for other in filter(is_control_plane, self._fleet.machines):
            is_out = other in out or other.unavailable or other.uid in self._fleet.ledger[FLIGHTS]
            if other is not machine and is_out:
                return Blocker(
                    "ControlPlaneIsOut", other.title, f"Node {other.name} runs the control plane too, and is out"
                )
        return None
