"""The one way in which a healthy machine is taken away: take a place, mark it, look again, act, and see it through.

Retirement and scaling only choose the machines. Any pass moves a flight towards its end, and only the flight's owner
moves it towards a deletion.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common.clock import format_age, spoken_time
from ..._common.prose import counted
from ..._engine.operations import Delete
from ..._engine.plan import Change, Event, Key, Plan, Then, Waiting
from ..._karpenter import deadlines, pod_rules, sources
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes.objects import Object
from ..._kubernetes.pods import Controller
from ..._ledger import ledger
from ..._ledger.ledger import Section
from ..._outage import flights, marks
from ..._outage.census import Census
from ..._outage.flights import FLIGHTS, Flight, Status
from ..._outage.holds import Holds
from ..._outage.recovery import Recovery
from ..._outage.streaks import Streaks
from ..._outage.workloads import Workloads
from ..control import Control
from . import terms
from .replacements import Replacements

# Karpenter may have chosen a node just before we restored its hash, and takes a few seconds to taint it.
_KARPENTER_SETTLES_IN = timedelta(seconds=15)
_MOST_WAITS = 10
# An account that may not write would otherwise try every due node.
_MOST_FAILED_MACHINES = 3
NO_REPLACEMENT = "NoReplacement"
ROLL_STALLED = "RollStalled"
_WRITE_FAILED = "WriteFailed"
_NEVER_BEGAN = "NeverBegan"
_TAINT_REMOVED = "TaintRemoved"


class Setback(NamedTuple):
    time: datetime


# The machines that have gone to the back of the queue, by the uid of the claim.
SETBACKS = Section("setbacks", Setback)


class Authority(NamedTuple):
    """What this run may do about the flights that have not left yet."""

    # The claims that it may write to.
    selected: Collection[Key]
    owns: Callable[[Flight], bool] = lambda flight: False
    # Why a flight that it owns is no longer wanted.
    veto: Callable[[Machine, Flight], Blocker | None] = lambda machine, flight: None
    accept: frozenset[str] = frozenset()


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
        self._control = control
        self._authority = authority
        self._recovery = Recovery(fleet, self.residents)
        self._replacements = Replacements(fleet)
        # They rest on what the ledger says, and so are sent only if it has not changed while the fleet was read.
        self._delicate: list[Change] = []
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
                self._delicate.append(self._withdrawal(machine, cause))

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
        has_timed_out = bool(self._progress.done[terms.TIMED_OUT]) or any(
            r == NO_REPLACEMENT for r, _ in self._plan.errors.values()
        )
        return not has_timed_out and len(self._progress.failed.everything()) < _MOST_FAILED_MACHINES

    def setback(self, machine: Machine) -> datetime | None:
        found = self._ledger[SETBACKS].get(machine.uid)
        return found.time if found else None

    def start(self, chosen: list[tuple[Machine, Flight, str]]) -> None:
        """Each comes with the reason for it, in words."""
        was_idle = not (self._plan.changes or self._delicate) and self._ledger.edited(FLIGHTS) == self._ledger[FLIGHTS]
        self.workloads.need(
            controller for machine, _flight, _why in chosen for controller in self.workloads.on(machine)
        )
        for machine, flight, why in chosen:
            noted = flight._replace(workloads=self.workloads.noted(self.workloads.on(machine)))
            if self._ledger.start(FLIGHTS, machine.uid, noted):
                self._ledger.note(Change(machine.claim_subject, terms.STARTED, _reason(flight), why, ()))
                self._is_only_starting = was_idle
            else:
                self._plan.waiting.append(Waiting(machine.claim_subject, *ledger.FULL, warning=ledger.FULL[1]))

    def add_delicate(self, change: Change) -> None:
        self._delicate.append(change)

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
            change for change in self._delicate if change.subject.key not in self._progress.failed[change.action]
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
            return self._pending(machine, flight)
        if not flight.has_left:
            flight = flight._replace(has_left=True)
            if flight.method == flights.DRIFT and not flight.called_off:
                message = f"Karpenter is replacing it, for {flight.purpose}"
                self._ledger.note(
                    Change(flight.subject, terms.RETIRED, _reason(flight), message, (), record=flight.record("retired"))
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

    def _of_maintenance(self, machine: Machine | None, flight: Flight) -> Status:
        if machine is None:
            return self._freed(flight, "NodeNotFound", "Its Node has gone")
        if machine.hold:
            failure = f". It failed: {flight.failure}" if flight.failure else ""
            return Status(flight, flights.HELD, f"It is in maintenance: {flight.rule}{failure}")
        if flight.has_left or self._now - flight.started >= flights.NEVER_BEGAN_AFTER:
            return self._landed(self._unless_accepted(flight._replace(has_left=True)))
        return Status(flight, flights.STARTING, "It is about to be held")

    def _unless_accepted(self, flight: Flight) -> Flight:
        if self._authority.accept.isdisjoint((flight.claim, flight.node)):
            return flight
        return flight._replace(workloads=(), soak=timedelta(0))

    def _landed(self, flight: Flight) -> Status:
        status = self._recovery.after_landing(flight)
        return self._freed(flight, "WorkloadsWhole", status.message) if status.stage == flights.DONE else status

    def _freed(self, flight: Flight, reason: str, message: str) -> Status:
        self._ledger.note(Change(flight.subject, terms.FINISHED, reason, message, ()))
        return Status(flight, flights.DONE, message)

    def _pending(self, machine: Machine, flight: Flight) -> Status:
        if flight.called_off:
            return self._called_off(machine, flight, flight.called_off)
        is_ours = self._authority.owns(flight) and machine.claim_subject.key in self._authority.selected
        if flight.method == flights.DRIFT and deadlines.grace_period(machine.claim or {}) is not None:
            # With a grace period, Karpenter does not look at blockers, and so would not make up for a stale list.
            self.residents.need_current([machine])
        known = {workload.controller for workload in flight.workloads}
        arrivals = [controller for controller in self.workloads.on(machine) if controller not in known]
        cause = self._lapse(machine, flight) or (self._authority.veto(machine, flight) if is_ours else None)
        if cause := cause or self._objection(machine, flight) or self.holds.in_flight_elsewhere(arrivals, flight.limit):
            return self._call_off(machine, flight, cause)
        if arrivals:
            flight = flight._replace(workloads=flight.workloads + self.workloads.noted(arrivals))
        elif is_ours:
            self._advance(machine, flight)
        if marks.has_our_hash(machine):
            return Status(flight, flights.REPLACING, self._replacements.of_karpenter(machine, flight, quote=False))
        if flight.method == flights.SURGE:
            return Status(flight, flights.REPLACING, self._replacements.of_surge(flight))
        return Status(flight, flights.STARTING, f"It has a place, which {flight.owner} has taken")

    def _advance(self, machine: Machine, flight: Flight) -> None:
        subject, reason = machine.claim_subject, _reason(flight)
        why = f"{machine.title.replace('/', ' ')} is to go for {flight.purpose}, at an age of {format_age(self._now - machine.created)}"
        if not marks.is_announced(machine, flight):
            action = terms.TAINTED if flight.method == flights.DELETE else terms.ANNOUNCED
            self._plan.add(Change(subject, action, reason, why, marks.announcing(machine, flight, self._now)))
        elif flight.method == flights.DRIFT:
            if not marks.has_our_hash(machine):
                self._delicate.append(
                    Change(subject, terms.DRIFTED, reason, why, marks.drifting(machine), Event("Normal", "Retiring"))
                )
        elif flight.method == flights.DELETE or self._replacements.take_surge(flight):
            is_retirement = flight.cause == flights.RETIREMENT
            action, event = (terms.RETIRED, "Retired") if is_retirement else (terms.SCALED_DOWN, "ScaledDown")
            operations = (Delete(sources.NODE_CLAIMS, machine.claim or {}),)
            self._delicate.append(
                Change(
                    subject, action, reason, why, operations, Event("Normal", event), record=flight.record(action.name)
                )
            )

    def _lapse(self, machine: Machine, flight: Flight) -> Blocker | None:
        """Why the flight has come to nothing."""
        key, age, progress = machine.claim_subject.key, self._now - flight.started, self._progress
        if any(key in progress.failed[action] for action in terms.FORWARD):
            return Blocker(_WRITE_FAILED, machine.title, "A write to it failed")
        was_announced = key in progress.done[terms.TAINTED] or key in progress.done[terms.ANNOUNCED]
        if was_announced and not marks.is_announced(machine, flight):
            return Blocker(_TAINT_REMOVED, machine.title, "Someone took our mark off during this run")
        if not (marks.has_our_hash(machine) or (flight.method == flights.SURGE and machine.is_announced)):
            message = f"{flight.owner} took its place at {spoken_time(flight.started, self._now)}, and did not go on"
            return Blocker(_NEVER_BEGAN, machine.title, message) if age >= flights.NEVER_BEGAN_AFTER else None
        if age < flight.timeout or key in progress.done[terms.STARTED]:
            return None
        if flight.method == flights.DRIFT:
            cause = self._replacements.of_karpenter(machine, flight, quote=True)
        elif Replacements(self._fleet).take_surge(flight):
            is_stranded = not self._authority.owns(flight) and age >= flight.timeout + flights.NEVER_BEGAN_AFTER
            return Blocker(_NEVER_BEGAN, machine.title, f"{flight.owner} did not go on") if is_stranded else None
        else:
            cause = self._replacements.of_surge(flight)
        return Blocker(
            NO_REPLACEMENT, machine.title, f"It was not replaced within {format_age(flight.timeout)}. {cause}"
        )

    def _objection(self, machine: Machine, flight: Flight) -> Blocker | None:
        """What any pass can tell from the entry alone."""
        if pause := self.holds.paused(machine):
            return pause
        if flight.window_end and self._now >= flight.window_end:
            return Blocker("OutsideWindow", machine.title, f"The window of {flight.purpose} has closed")
        if found := self.holds.against_removal(machine, flight.waived):
            return found[0]
        if down := self._control.absence(machine):
            return down
        if flight.min_nodes is not None:
            coming = 1 if flight.method == flights.SURGE and not Replacements(self._fleet).take_surge(flight) else 0
            if too_few := self.census.below_floor(machine, flight.min_nodes, flight.rule, coming=coming):
                return too_few
        if marks.has_our_hash(machine):
            return None
        if machine.is_taken_by_karpenter and self._control.of_machine(machine):
            return left_to_karpenter(machine)
        return self.census.over_budget(machine, flight.budget_reason, is_paid_for=True)

    def _call_off(self, machine: Machine, flight: Flight, cause: Blocker) -> Status:
        """The entry says so first, and goes last, so that the place is taken for as long as anyone could act on it."""
        if machine.claim_subject.key not in self._authority.selected:
            return Status(flight, flights.CALLED_OFF, f"A pass that selects it will call it off: {cause.message}")
        message = cause.message
        if machine.is_taken_by_karpenter and marks.has_our_hash(machine):
            message += ". Karpenter has tainted it already, and may still replace it"
        has_timed_out = cause.reason == NO_REPLACEMENT
        self._ledger.note(
            Change(
                machine.claim_subject, terms.TIMED_OUT if has_timed_out else terms.WITHDRAWN, cause.reason, message, ()
            )
        )
        self.streaks.give_back(flight.purpose, machine)
        if has_timed_out:
            self._plan.errors[machine.claim_subject] = cause.reason, cause.message
        if has_timed_out or cause.reason == _WRITE_FAILED:
            self._ledger.put(SETBACKS, machine.uid, Setback(self._now))
        free_at = self._now + _KARPENTER_SETTLES_IN if marks.has_our_hash(machine) else self._now
        return Status(
            flight._replace(called_off=free_at, failure=f"{cause.reason}: {message}"[:600]), flights.CALLED_OFF, message
        )

    def _called_off(self, machine: Machine, flight: Flight, free_at: datetime) -> Status:
        reason, _colon, message = flight.failure.partition(": ")
        if marks.has_any(machine):
            if machine.claim_subject.key in self._authority.selected:
                self._plan.add(self._withdrawal(machine, Blocker(reason, machine.title, message)))
        elif flight.method == flights.DRIFT and machine.is_taken_by_karpenter:
            return Status(flight, flights.CALLED_OFF, "It was called off, and Karpenter still has its taint on it")
        elif self._now >= free_at:
            return Status(flight, flights.DONE, message)
        return Status(flight, flights.CALLED_OFF, f"It was called off: {message}")

    def _withdrawal(self, machine: Machine, cause: Blocker) -> Change:
        operations = marks.withdrawing(machine, self._fleet.pool(machine.node_pool))
        event = Event("Warning", "RetirementCalledOff")
        return Change(machine.claim_subject, terms.WITHDRAWN, cause.reason, cause.message, operations, event)


def left_to_karpenter(machine: Machine) -> Blocker:
    cause = "Karpenter has tainted it" if machine.is_taken_by_karpenter else "It has drifted already"
    return Blocker("LeftToKarpenter", machine.title, f"{cause}, so Karpenter replaces it at its own pace")


def _reason(flight: Flight) -> str:
    return "Due" if flight.cause == flights.RETIREMENT else "AboveReplicas"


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
