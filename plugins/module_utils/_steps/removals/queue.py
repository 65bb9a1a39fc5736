"""The one way in which a healthy machine is taken away: take a place, mark it, look again, act, and see it through.

Retirement and scaling only choose the machines. Any pass moves a flight towards its end, and only the flight's owner
moves it towards a deletion.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime, timedelta

from ..._common.prose import counted
from ..._engine.plan import Change, Plan, Then, Waiting
from ..._karpenter import pod_rules
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import objects
from ..._kubernetes.objects import Object
from ..._kubernetes.pods import Controller
from ..._ledger import ledger
from ..._outage import flights, marks
from ..._outage.census import Census
from ..._outage.flights import FLIGHTS, Flight, Status
from ..._outage.holds import Holds
from ..._outage.recovery import Recovery
from ..._outage.streaks import Streaks
from ..._outage.workloads import Workloads
from ..control import Control
from . import terms
from .pending import NO_REPLACEMENT, SETBACKS, Authority, Pending, reason_of

_MOST_WAITS = 10
# An account that may not write would otherwise try every due node.
_MOST_FAILED_MACHINES = 3
ROLL_STALLED = "RollStalled"


class Queue:
    def __init__(
        self, fleet: Fleet, plan: Plan, control: Control, authority: Authority, *, prefer_cache: bool = False
    ) -> None:
        self.residents = Residents(fleet.snapshot, may_use_cache=True, prefer_cache=prefer_cache)
        self.census = Census(fleet)
        self.holds = Holds(fleet, self.residents)
        self.streaks = Streaks(fleet, authority.accept)
        self.workloads = Workloads(fleet, self.residents)
        self.statuses: list[Status] = []
        self._fleet = fleet
        self._ledger = fleet.ledger
        self._now = fleet.now
        self._progress = fleet.snapshot.progress
        self._plan = plan
        self._authority = authority
        self._recovery = Recovery(fleet, self.residents)
        self._pending = Pending(fleet, plan, control, authority, self.residents)
        self._is_only_starting = False

    def follow(self, causes: Collection[str]) -> None:
        followed = {uid: flight for uid, flight in self._ledger[FLIGHTS].items() if flight.cause in causes}
        if followed:
            machines = [self._fleet.machine_of(uid) for uid, flight in followed.items() if flight.method]
            self.residents.need(filter(None, machines))
            self.workloads.need(
                one.controller for flight in followed.values() if flight.has_left for one in flight.workloads
            )
        for uid, flight in sorted(followed.items(), key=lambda pair: (pair[1].started, pair[0])):
            if flight.cause == flights.MAINTENANCE and (heir := self._created_again(flight)):
                self._ledger.drop(FLIGHTS, uid)
                self._ledger.put(FLIGHTS, heir, flight._replace(node_uid=heir))
                self.statuses.append(Status(flight, flights.HELD, "Its Node has been created again"))
                continue
            status = self._status(uid, flight)
            if status.stage == flights.DONE:
                self._ledger.drop(FLIGHTS, uid)
            else:
                self._ledger.put(FLIGHTS, uid, status.flight)
            self.statuses.append(status)

    def take_off_stray_marks(self, machines: list[Machine]) -> None:
        """A mark with no entry is from version 1.1, from a ledger that was lost, or from a pass that was overtaken."""
        for machine in machines:
            if marks.has_any(machine) and not machine.leaving and machine.uid not in self._ledger[FLIGHTS]:
                cause = Blocker("NotInFlight", machine.title, "It has our mark, and no place in the ledger")
                self._pending.delicate.append(self._pending.withdrawal(machine, cause))

    def not_free(self, machine: Machine) -> Blocker | None:
        """Why this run starts no flight on it."""
        key, progress = machine.claim_subject.key, self._progress
        if marks.has_any(machine) or key in progress.done[terms.STARTED] or key in progress.failed.everything():
            return Blocker("CalledOff", machine.title, "Its removal was called off. The next pass tries again")
        if not self._may_start:
            return Blocker(
                "CalledOff", machine.title, "This pass has met trouble with another node, and starts no more"
            )
        return None

    @property
    def _may_start(self) -> bool:
        reasons = {reason for reason, _message in self._plan.errors.values()}
        has_timed_out = bool(self._progress.done[terms.TIMED_OUT]) or NO_REPLACEMENT in reasons
        return not has_timed_out and len(self._progress.failed.everything()) < _MOST_FAILED_MACHINES

    def setback(self, machine: Machine) -> datetime | None:
        found = self._ledger[SETBACKS].get(machine.uid)
        return found.time if found else None

    def start(self, chosen: list[tuple[Machine, Flight, str]]) -> None:
        """Each comes with the reason for it, in words."""
        was_idle = (
            not (self._plan.changes or self._pending.delicate) and self._ledger.edited(FLIGHTS) == self._ledger[FLIGHTS]
        )
        self.workloads.need(
            controller for machine, _flight, _why in chosen for controller in self.workloads.on(machine)
        )
        for machine, flight, why in chosen:
            noted = flight._replace(workloads=self.workloads.noted(self.workloads.on(machine)))
            if self._ledger.start(FLIGHTS, machine.uid, noted):
                self._ledger.note(Change(machine.claim_subject, terms.STARTED, reason_of(flight), why, ()))
                self._is_only_starting = was_idle
            else:
                self._plan.waiting.append(Waiting(machine.claim_subject, *ledger.FULL, warning=ledger.FULL[1]))

    def add_delicate(self, change: Change) -> None:
        self._pending.delicate.append(change)

    def as_due(self, machine: Machine, purpose: str, causes: list[Blocker]) -> Object:
        """An entry for a saved plan."""
        flight = flights.new(machine, "", "", "", self._now)
        return _due(machine.uid, flight, purpose, self.workloads.on(machine), causes[0].reason if causes else None)

    def in_flight_as_due(self, is_meant: Callable[[Flight], bool]) -> list[Object]:
        """Those that had not left when this run began."""
        return [
            _due(uid, flight, flight.purpose, [workload.controller for workload in flight.workloads], None)
            for uid, flight in self._ledger[FLIGHTS].items()
            if is_meant(flight) and (not flight.has_left or flight.subject.key in self._progress.done[terms.STARTED])
        ]

    def finish(self) -> None:
        for uid in self._ledger[SETBACKS]:
            if self._fleet.claim_by_uid(uid) is None:
                self._ledger.drop(SETBACKS, uid)
        self.streaks.tidy()
        self._plan.add(self._ledger.change())
        # A place is announced at once. What follows the announcement has a fresh read.
        self._plan.then = Then.PLAN_AGAIN if self._is_only_starting else Then.READ_AGAIN
        delicate = [
            change
            for change in self._pending.delicate
            if change.subject.key not in self._progress.failed[change.action]
        ]
        if delicate and not self._ledger.has_changed():
            self._plan.changes += delicate
        elif delicate and self._progress.waits < _MOST_WAITS:
            self._plan.then = Then.WAIT

    def _status(self, uid: str, flight: Flight) -> Status:
        machine = self._fleet.machine_of(uid)
        if flight.cause == flights.MAINTENANCE:
            return self._of_maintenance(machine, flight)
        if machine and not machine.leaving and not flight.has_left:
            return self._pending.status(machine, flight)
        if not flight.has_left:
            flight = flight._replace(has_left=True)
            if flight.method == flights.DRIFT and not flight.called_off:
                message = f"Karpenter is replacing it, for {flight.purpose}"
                self._ledger.note(
                    Change(
                        flight.subject, terms.RETIRED, reason_of(flight), message, (), record=flight.record("retired")
                    )
                )
        # A claim whose finalizer was removed by hand can go before its Node.
        machine = machine or self._fleet.machine_of(flight.node_uid)
        flight = self._unless_accepted(flight)
        if machine and machine.leaving:
            pods = pod_rules.awaited(self.residents.pods(machine), self._now) if self.residents.knows(machine) else []
            left = f", with {counted(len(pods), 'pod')} left" if pods else ""
            return self._recovery.while_out(flight, flights.DRAINING, f"It is leaving{left}")
        # One run must not go through a pool whose machines go at once, before any replacement has been asked for.
        if flight.subject.key in self._progress.done[terms.STARTED]:
            return Status(flight, flights.RECOVERING, "It has only just gone")
        return self._landed(flight)

    def _created_again(self, flight: Flight) -> str | None:
        """The uid of the Node that has taken this one's name, as after tasks that join the host anew."""
        node = self._fleet.node_called(flight.node)
        return objects.uid(node) if node and objects.uid(node) != flight.node_uid else None

    def _of_maintenance(self, machine: Machine | None, flight: Flight) -> Status:
        if machine is None:
            return self._freed(flight, "NodeNotFound", "Its Node has gone")
        if machine.hold:
            failure = f". It failed: {flight.failure}" if flight.failure else ""
            return Status(flight, flights.HELD, f"It is in maintenance: {flight.rule}{failure}")
        if flight.has_left or self._now - flight.started >= flights.NEVER_BEGAN_AFTER:
            return self._landed(self._unless_accepted(flight._replace(has_left=True)))
        return Status(flight, flights.STARTING, "It is about to be held")

    def _is_accepted(self, flight: Flight) -> bool:
        return not self._authority.accept.isdisjoint((flight.claim, flight.node))

    def _unless_accepted(self, flight: Flight) -> Flight:
        return flight._replace(workloads=(), soak=timedelta(0)) if self._is_accepted(flight) else flight

    def _landed(self, flight: Flight) -> Status:
        status = self._recovery.after_landing(flight)
        if status.stage != flights.DONE:
            return status
        if self._is_accepted(flight):
            return self._freed(flight, "Accepted", "Its workloads are no longer waited for")
        return self._freed(flight, "WorkloadsWhole", status.message)

    def _freed(self, flight: Flight, reason: str, message: str) -> Status:
        self._ledger.note(Change(flight.subject, terms.FINISHED, reason, message, ()))
        return Status(flight, flights.DONE, message)


def _due(uid: str, flight: Flight, purpose: str, controllers: list[Controller], waits_for: str | None) -> Object:
    return {
        "name": flight.claim,
        "uid": uid,
        "node": flight.node or None,
        "node_pool": flight.node_pool or None,
        "cause": purpose,
        "waits_for": waits_for,
        "workloads": list(map(str, controllers)),
    }
