"""Return each Node once it is back, and wait for its workloads."""

from __future__ import annotations

from ..._common.clock import format_age
from ..._engine.plan import Plan
from ..._karpenter import keys
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import conditions
from ..._kubernetes.objects import field
from ..._kubernetes.sources import NODE_LEASES
from ..._outage import flights
from ..._outage.flights import FLIGHTS, Flight
from .. import upkeep
from ..removals.queue import ROLL_STALLED, Queue
from . import states
from .options import RETURNED, Options
from .states import Outlook

_LEASE_NAMESPACE = "kube-node-lease"
_NOT_BACK = "NodeNotBack"


class Returning:
    def __init__(self, fleet: Fleet, plan: Plan, queue: Queue, options: Options) -> None:
        self._fleet = fleet
        self._progress = fleet.snapshot.progress
        self._plan = plan
        self._options = options
        self._statuses = {status.flight.node_uid: status for status in queue.statuses}
        self._outlook = Outlook(plan)

    def give_back(self, machine: Machine) -> None:
        flight, options = self._fleet.ledger[FLIGHTS].get(machine.node_uid), self._options
        is_out = machine.hold is not None or (flight is not None and not flight.has_left)
        if flight and (cause := states.someone_elses(machine, flight, options)):
            self._outlook.fails(machine, cause.reason, cause.message)
        elif failure := options.failures.get(machine.node_name):
            self._fail(machine, flight, "TasksFailed", failure)
        elif is_out and not machine.leaving and (absence := self._absence(machine, flight)):
            if self._fleet.now - self._progress.started < options.timeout:
                self._outlook.waits(machine, _NOT_BACK, absence)
            else:
                self._fail(
                    machine, flight, _NOT_BACK, f"It was not back within {format_age(options.timeout)}: {absence}"
                )
        elif is_out:
            self._plan.add(upkeep.returning(machine, "Maintenance", "It is back"))
            if flight:
                returned = flight._replace(has_left=True, failure="", owner=options.owner, timeout=options.timeout)
                self._fleet.ledger.put(FLIGHTS, machine.node_uid, returned._replace(started=self._fleet.now))
            self._outlook.waits(machine, "WorkloadsNotWhole", "It is back")
        elif flight is None:
            self._outlook.reached(machine, RETURNED)
        else:
            status = self._statuses[machine.node_uid]
            if status.stage == flights.STALLED:
                self._fail(machine, status.flight, ROLL_STALLED, status.message)
            else:
                self._outlook.waits(machine, "WorkloadsNotWhole", status.message)

    def _absence(self, machine: Machine, flight: Flight | None) -> str | None:
        """A Node goes on saying Ready for most of a minute after it has died, and its clock may be wrong."""
        # A node that was only held was never taken down by us, and is given back as it is.
        if flight is None:
            return None
        leases = self._fleet.snapshot.read(NODE_LEASES.called(machine.node_name, _LEASE_NAMESPACE))
        heartbeat = (conditions.find(machine.node or {}, keys.READY) or {}).get("lastHeartbeatTime")
        sign = str(field(leases[0], "spec", "renewTime") if leases else heartbeat)
        first = self._progress.first_seen.setdefault(machine.key, sign)
        if not machine.ready:
            return "its Node is not Ready"
        return "its kubelet has not renewed its Lease yet" if sign == first else None

    def _fail(self, machine: Machine, flight: Flight | None, reason: str, message: str) -> None:
        if flight:
            self._fleet.ledger.put(FLIGHTS, machine.node_uid, flight._replace(failure=flight.failure or message[:600]))
        self._outlook.fails(machine, reason, f"{message}. It keeps its place")
