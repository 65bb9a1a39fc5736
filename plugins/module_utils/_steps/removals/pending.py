"""A flight whose machine has not begun to leave: it is moved on by its owner, or called off by anyone."""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common.clock import format_age, spoken_time
from ..._engine.operations import Delete
from ..._engine.plan import Change, Event, Key, Plan
from ..._karpenter import deadlines, sources
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._ledger.ledger import Section
from ..._outage import flights, marks, sizes
from ..._outage.census import Census
from ..._outage.flights import Flight, Status
from ..._outage.holds import Holds
from ..._outage.streaks import Streaks
from ..._outage.workloads import Workloads
from ..control import Control
from . import terms
from .replacements import Replacements

# Karpenter may have chosen a node just before we restored its hash, and takes a few seconds to taint it.
_KARPENTER_SETTLES_IN = timedelta(seconds=15)
NO_REPLACEMENT = "NoReplacement"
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


class Pending:
    def __init__(self, fleet: Fleet, plan: Plan, control: Control, authority: Authority, residents: Residents) -> None:
        # They rest on what the ledger says, and so are sent only if it has not changed while the fleet was read.
        self.delicate: list[Change] = []
        self._fleet = fleet
        self._ledger = fleet.ledger
        self._now = fleet.now
        self._progress = fleet.snapshot.progress
        self._plan = plan
        self._control = control
        self._authority = authority
        self._residents = residents
        self._census = Census(fleet)
        self._holds = Holds(fleet, residents)
        self._streaks = Streaks(fleet, authority.accept)
        self._workloads = Workloads(fleet, residents)
        self._replacements = Replacements(fleet)

    def status(self, machine: Machine, flight: Flight) -> Status:
        if flight.called_off:
            return self._called_off(machine, flight, flight.called_off)
        # Every pass gives a spare claim to the same flight, whoever owns that.
        has_spare = flight.method == flights.SURGE and self._replacements.take_surge(flight)
        is_ours = self._authority.owns(flight) and machine.claim_subject.key in self._authority.selected
        if flight.method == flights.DRIFT and deadlines.grace_period(machine.claim or {}) is not None:
            # With a grace period, Karpenter does not look at blockers, and so would not make up for a stale list.
            self._residents.need_current([machine])
        known = {workload.controller for workload in flight.workloads}
        arrivals = [controller for controller in self._workloads.on(machine) if controller not in known]
        cause = (
            self._lapse(machine, flight, has_spare=has_spare)
            or (self._authority.veto(machine, flight) if is_ours else None)
            or self._objection(machine, flight, has_spare=has_spare)
            or self._holds.in_flight_elsewhere(arrivals, flight.limit)
        )
        if cause:
            return self._call_off(machine, flight, cause)
        if arrivals:
            flight = flight._replace(workloads=flight.workloads + self._workloads.noted(arrivals))
        elif is_ours:
            self._advance(machine, flight, has_spare=has_spare)
        if marks.has_our_hash(machine):
            return Status(flight, flights.REPLACING, self._replacements.of_karpenter(machine, flight, quote=False))
        if flight.method == flights.SURGE:
            return Status(flight, flights.REPLACING, self._replacements.of_surge(flight))
        return Status(flight, flights.STARTING, f"It has a place, which {flight.owner} has taken")

    def _advance(self, machine: Machine, flight: Flight, *, has_spare: bool) -> None:
        subject, reason = machine.claim_subject, reason_of(flight)
        why = (
            f"{machine.title.replace('/', ' ')} is to go for {flight.purpose}, at an age of "
            f"{format_age(self._now - machine.created)}"
        )
        if not marks.is_announced(machine, flight):
            action = terms.TAINTED if flight.method == flights.DELETE else terms.ANNOUNCED
            self._plan.add(Change(subject, action, reason, why, marks.announcing(machine, flight, self._now)))
        elif flight.method == flights.DRIFT:
            if not marks.has_our_hash(machine):
                self.delicate.append(
                    Change(subject, terms.DRIFTED, reason, why, marks.drifting(machine), Event("Normal", "Retiring"))
                )
        elif flight.method == flights.DELETE or has_spare:
            is_retirement = flight.cause == flights.RETIREMENT
            action, event = (terms.RETIRED, "Retired") if is_retirement else (terms.SCALED_DOWN, "ScaledDown")
            operations = (Delete(sources.NODE_CLAIMS, machine.claim or {}),)
            self.delicate.append(
                Change(
                    subject, action, reason, why, operations, Event("Normal", event), record=flight.record(action.name)
                )
            )

    def _lapse(self, machine: Machine, flight: Flight, *, has_spare: bool) -> Blocker | None:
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
        elif has_spare:
            is_stranded = not self._authority.owns(flight) and age >= flight.timeout + flights.NEVER_BEGAN_AFTER
            return Blocker(_NEVER_BEGAN, machine.title, f"{flight.owner} did not go on") if is_stranded else None
        else:
            cause = self._replacements.of_surge(flight)
        return Blocker(
            NO_REPLACEMENT, machine.title, f"It was not replaced within {format_age(flight.timeout)}. {cause}"
        )

    def _objection(self, machine: Machine, flight: Flight, *, has_spare: bool) -> Blocker | None:
        """What any pass can tell from the entry alone."""
        if pause := self._holds.paused(machine):
            return pause
        if flight.window_end and self._now >= flight.window_end:
            return Blocker("OutsideWindow", machine.title, f"The window of {flight.purpose} has closed")
        if found := self._holds.against_removal(machine, flight.waived):
            return found[0]
        if cause := self._control.absence(machine) or sizes.recreated(self._fleet, flight.node_pool):
            return cause
        if flight.min_nodes is not None:
            coming = 1 if flight.method == flights.SURGE and not has_spare else 0
            if too_few := self._census.below_floor(machine, flight.min_nodes, flight.rule, coming=coming):
                return too_few
        if marks.has_our_hash(machine):
            return None
        if machine.is_taken_by_karpenter and self._control.of_machine(machine):
            return left_to_karpenter(machine)
        return self._census.over_budget(machine, flight.budget_reason, is_paid_for=True)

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
        self._streaks.give_back(flight.purpose, machine)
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
                self._plan.add(self.withdrawal(machine, Blocker(reason, machine.title, message)))
        elif flight.method == flights.DRIFT and machine.is_taken_by_karpenter:
            return Status(flight, flights.CALLED_OFF, "It was called off, and Karpenter still has its taint on it")
        elif self._now >= free_at:
            return Status(flight, flights.DONE, message)
        return Status(flight, flights.CALLED_OFF, f"It was called off: {message}")

    def withdrawal(self, machine: Machine, cause: Blocker) -> Change:
        operations = marks.withdrawing(machine, self._fleet.pool(machine.node_pool))
        event = Event("Warning", "RetirementCalledOff")
        return Change(machine.claim_subject, terms.WITHDRAWN, cause.reason, cause.message, operations, event)


def left_to_karpenter(machine: Machine) -> Blocker:
    cause = "Karpenter has tainted it" if machine.is_taken_by_karpenter else "It has drifted already"
    return Blocker("LeftToKarpenter", machine.title, f"{cause}, so Karpenter replaces it at its own pace")


def reason_of(flight: Flight) -> str:
    return "Due" if flight.cause == flights.RETIREMENT else "AboveReplicas"
