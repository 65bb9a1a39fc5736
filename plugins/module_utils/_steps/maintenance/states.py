"""What maintenance says of each Node, and the writes that its states share."""

from __future__ import annotations

from datetime import datetime

from ..._common.clock import EARLIEST
from ..._engine.operations import Patch, differing
from ..._engine.plan import Action, Change, Event, Plan, Then, Waiting
from ..._karpenter import maintenance
from ..._karpenter.blockers import Blocker
from ..._karpenter.machine import Machine
from ..._kubernetes.sources import NODES
from ..._outage.flights import Flight
from .options import Options

HOLD = Action("held", "held {}", "would hold {}")

# Beside the states that can be asked for.
WAITING = "waiting"
FAILED = "failed"
GIVEN_BACK = "given_back"


def holding(
    machine: Machine, reason: str, now: datetime, until: datetime | None, *, not_before: datetime = EARLIEST
) -> Change:
    node = machine.node or {}
    since = machine.hold.since if machine.hold and machine.hold.since >= not_before else now
    operations = differing(Patch(NODES, node, maintenance.held(node, reason, since, until)))
    record = None if machine.hold else machine.record("maintenance_began", reason)
    return Change(
        machine.subject, HOLD, "Maintenance", reason, operations, Event("Normal", "MaintenanceBegan"), record=record
    )


def someone_elses(machine: Machine, flight: Flight, options: Options) -> Blocker | None:
    if flight.owner == options.owner or flight.failure or options.force:
        return None
    message = f"Its place is that of {flight.owner}. If that run has died, take over with force (maintenance_force)"
    return Blocker("InMaintenance", machine.title, message)


class Outlook:
    """Each Node ends in one state. The step goes on while any of them is waited for."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        plan.returned["nodes"] = []

    def reached(self, machine: Machine, state: str) -> None:
        self._note(machine, state, None, "")

    def waits(self, machine: Machine, reason: str, message: str, *, keeps_going: bool = True) -> None:
        self._note(machine, WAITING, reason, message)
        self._plan.waiting.append(Waiting(machine.subject, reason, message))
        if keeps_going:
            self._plan.then = Then.WAIT

    def fails(self, machine: Machine, reason: str, message: str, state: str = FAILED) -> None:
        self._note(machine, state, reason, message)
        self._plan.errors[machine.subject] = reason, message

    def _note(self, machine: Machine, state: str, reason: str | None, message: str) -> None:
        self._plan.returned["nodes"].append(
            {"name": machine.node_name, "state": state, "reason": reason, "message": message}
        )
