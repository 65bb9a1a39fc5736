"""Take a place for each Node, hold it and drain it."""

from __future__ import annotations

from datetime import timedelta

from ..._common.clock import format_age
from ..._drain.drain import DRAINING, Drain, Remains
from ..._engine.plan import Change, Plan
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._ledger import ledger
from ..._outage import flights, guard
from ..._outage.flights import FLIGHTS, Flight
from .. import upkeep
from ..removals import terms
from ..removals.pending import left_to_karpenter
from ..removals.queue import Queue
from . import states
from .options import DRAINED, Options
from .places import GENERAL_REASONS, IN_PLACE, Places
from .states import Outlook

# The scheduler may not have seen the cordon yet, and may still bind a pod.
_SETTLING = timedelta(seconds=2)
_TAKEN_OVER = "TakenOver"


class Taking:
    def __init__(self, fleet: Fleet, plan: Plan, queue: Queue, options: Options) -> None:
        self._fleet = fleet
        self._ledger = fleet.ledger
        self._now = fleet.now
        self._progress = fleet.snapshot.progress
        self._plan = plan
        self._queue = queue
        self._options = options
        self._outlook = Outlook(plan)
        self._places = Places(fleet, queue, options)

    def take(self, machines: list[Machine]) -> None:
        placed, candidates, held_up = [], [], []
        for machine in machines:
            flight = self._ledger[FLIGHTS].get(machine.node_uid)
            if note := self._progress.first_seen.get(machine.key):
                self._give_back(machine, flight, note)
            elif flight is None:
                candidates.append(machine)
            elif cause := states.someone_elses(machine, flight, self._options):
                held_up.append((machine, cause))
            elif flight.has_left:
                # It has been back in service, so every brake applies again.
                candidates.append(machine)
            else:
                placed.append((machine, flight))
        self._queue.residents.need(machine for machine, _flight in placed)
        for machine, flight in placed:
            self._advance(machine, flight)
        # A round that has begun takes no more, or its first node would wait for its last.
        has_begun = self._options.is_round and len(candidates) + len(held_up) < len(machines)
        decisions = guard.admit([] if has_begun else candidates, self._places, self._queue.residents)
        self._start(decisions.passed)
        held_up += [(machine, (objections + obstacles)[0]) for machine, obstacles, objections in decisions.refused]
        held_up += [
            (machine, Blocker("MaxInFlight", "", "It is left for a later round")) for machine in candidates if has_begun
        ]
        for machine, cause in held_up:
            self._keep_waiting(machine, cause, has_begun=has_begun)

    def _start(self, machines: list[Machine]) -> None:
        workloads, options = self._queue.workloads, self._options
        workloads.need(controller for machine in machines for controller in workloads.on(machine))
        for machine in machines:
            flight = flights.new(machine, flights.MAINTENANCE, options.reason, options.owner, self._now)
            earlier = self._ledger.edited(FLIGHTS).get(machine.node_uid, flight)
            flight = flight._replace(timeout=options.timeout, workloads=self._with_arrivals(machine, earlier))
            if self._ledger.start(FLIGHTS, machine.node_uid, flight):
                self._ledger.note(Change(machine.subject, terms.STARTED, "Maintenance", options.reason, ()))
                self._outlook.waits(machine, DRAINING, "It has a place")
            else:
                self._outlook.fails(machine, *ledger.FULL)

    def _with_arrivals(self, machine: Machine, flight: Flight) -> tuple[flights.Workload, ...]:
        workloads, known = self._queue.workloads, {workload.controller for workload in flight.workloads}
        return flight.workloads + workloads.noted([one for one in workloads.on(machine) if one not in known])

    def _keep_waiting(self, machine: Machine, cause: Blocker, *, has_begun: bool) -> None:
        options = self._options
        if has_begun or not (options.is_patient or cause.reason in GENERAL_REASONS):
            self._outlook.waits(machine, cause.reason, cause.message, keeps_going=False)
        elif self._now - self._progress.started < options.timeout:
            self._outlook.waits(machine, cause.reason, cause.message)
        else:
            self._outlook.fails(
                machine, cause.reason, f"It could not be taken within {format_age(options.timeout)}: {cause.message}"
            )

    def _advance(self, machine: Machine, flight: Flight) -> None:
        options = self._options
        ours = flight._replace(workloads=self._with_arrivals(machine, flight))
        if flight.owner != options.owner or flight.failure:
            # It may be broken, so a drain that fails does not give it back.
            waived = (_TAKEN_OVER,) if machine.hold else ()
            ours = ours._replace(
                owner=options.owner, started=self._now, timeout=options.timeout, failure="", waived=waived
            )
        self._ledger.put(FLIGHTS, machine.node_uid, ours)
        if machine.leaving or machine.is_taken_by_karpenter:
            cause = "It is being deleted" if machine.leaving else left_to_karpenter(machine).message
            self._give_back(machine, flight, cause)
        elif ours != flight:
            self._outlook.waits(machine, DRAINING, "It has a place")
        elif remains := self._remains(machine, flight):
            if self._now - max(flight.started, self._progress.started) < options.timeout:
                self._plan.changes += remains.removals
                self._outlook.waits(machine, remains.reason, remains.message)
            else:
                self._give_back(
                    machine, flight, f"It was not drained within {format_age(options.timeout)}: {remains.message}"
                )
        else:
            self._outlook.reached(machine, DRAINED)

    def _remains(self, machine: Machine, flight: Flight) -> Remains | None:
        residents = self._queue.residents
        if pause := self._queue.holds.paused(machine):
            return Remains(pause.reason, pause.message, [])
        holding = states.holding(machine, flight.rule, self._now, None, not_before=flight.started)
        if holding.operations or machine.hold is None:
            return Remains(DRAINING, "It is being closed to new pods", [], removals=[holding])
        if bare := self._places.bare_pods(machine):
            return Remains(bare[0].reason, bare[0].message, [])
        drain = Drain(self._fleet, residents)
        if remains := drain.of_pods([machine], IN_PLACE):
            return remains
        if self._now - machine.hold.since < _SETTLING:
            return Remains(DRAINING, "The scheduler is given a moment to see the cordon", [])
        # The cache can keep a drain going, and can never end one.
        residents.need_current([machine])
        return drain.of_volumes([machine], IN_PLACE)

    def _give_back(self, machine: Machine, flight: Flight | None, why: str) -> None:
        self._progress.first_seen[machine.key] = why
        if flight is None or flight.owner != self._options.owner:
            self._outlook.fails(machine, "NotDrained", why, states.GIVEN_BACK)
        elif _TAKEN_OVER in flight.waived:
            self._ledger.put(FLIGHTS, machine.node_uid, flight._replace(failure=why))
            self._outlook.fails(machine, "NotDrained", f"{why}. It keeps its place and its hold")
        else:
            if not flight.has_left:
                self._ledger.put(FLIGHTS, machine.node_uid, flight._replace(has_left=True))
            self._plan.add(upkeep.returning(machine, "NotDrained", why))
            self._outlook.fails(machine, "NotDrained", f"{why}. It is given back", states.GIVEN_BACK)
