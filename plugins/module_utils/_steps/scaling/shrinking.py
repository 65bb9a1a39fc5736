"""Choosing the machines that a pool has too many of."""

from __future__ import annotations

from ..._common.clock import optional_time
from ..._engine.plan import Change, Event, Plan
from ..._karpenter import budgets, launches, leaving
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes.objects import Object
from ..._outage import flights, holds, sizes
from ..._outage.flights import FLIGHTS
from ..._outage.guard import held
from .. import deletions
from ..removals import terms
from ..removals.queue import Queue
from .options import Options

_NOT_YET_SERVING = ("NotInitialized", "NoNode")


class Shrinking:
    def __init__(self, fleet: Fleet, plan: Plan, queue: Queue, options: Options) -> None:
        self.due: list[Object] = []
        self.chosen: list[tuple[Machine, flights.Flight, str]] = []
        self._fleet = fleet
        self._plan = plan
        self._queue = queue
        self._options = options

    def shrink(self, pool: str, surplus: int, hold: Blocker | None) -> None:
        """`hold` is what keeps the whole pool from shrinking."""
        candidates = [one for one in sizes.staying(self._fleet, pool) if one.uid not in self._fleet.ledger[FLIGHTS]]
        why = f"Pool {pool} has replicas: {self._fleet.pool_state(pool).replicas}"
        unlaunched = sorted(
            filter(self._is_unlaunched, candidates), key=lambda one: (launches.is_taken_on(one.claim or {}), one.name)
        )
        unlaunched = unlaunched[:surplus]
        for machine in unlaunched:
            cause = hold or self._options.approval.objection(machine)
            self._report(machine, [cause] if cause else [])
            if cause is None:
                operations = leaving.deleting(machine.claim or {}, "ScaledDown", self._fleet.now, is_controlled=False)
                record = machine.record(terms.SCALED_DOWN.name, why)
                self._queue.add_delicate(
                    Change(
                        machine.claim_subject,
                        terms.SCALED_DOWN,
                        "AboveReplicas",
                        why,
                        operations,
                        Event("Normal", "ScaledDown"),
                        record=record,
                    )
                )
        if surplus > len(unlaunched):
            self._of_machines(
                pool, [one for one in candidates if not self._is_unlaunched(one)], surplus - len(unlaunched), hold, why
            )

    def _of_machines(self, pool: str, candidates: list[Machine], surplus: int, hold: Blocker | None, why: str) -> None:
        queue = self._queue
        queue.residents.need(candidates)
        own = {machine.key: self._against(machine) for machine in candidates}
        # One that something of its own holds gives its place to the next.
        candidates.sort(
            key=lambda one: (
                bool(own[one.key]),
                queue.setback(one) is not None,
                one.ready and one.initialized,
                one.initialized,
                self._load(one),
                one.name,
            )
        )
        ahead = [status for status in queue.statuses if status.flight.limit == (flights.SCALE_DOWN, pool)]
        turn = f"{ahead[0].flight.name}: {ahead[0].message}" if ahead else ""
        for machine in candidates[:surplus]:
            busy = (
                Blocker("MaxInFlight", f"NodePool/{pool}", f"A pool shrinks by one node at a time. {turn}")
                if turn
                else None
            )
            spent = queue.census.over_budget(machine, budgets.REQUESTED, is_paid_for=True)
            causes = [cause for cause in (hold, *own[machine.key], busy, spent, queue.not_free(machine)) if cause]
            self._report(machine, causes)
            if not causes:
                flight = flights.new(
                    machine, flights.SCALE_DOWN, pool, self._options.owner or "manual", self._fleet.now
                )
                flight = flight._replace(method=flights.DELETE, waived=self._waived(machine))
                queue.holds.count(flight, queue.workloads.on(machine))
                self.chosen.append((machine, flight, why))
                turn = f"{flight.name} goes first"

    def _is_unlaunched(self, machine: Machine) -> bool:
        claim = machine.claim or {}
        has_a_machine = (
            machine.provider_id or launches.is_adopted(claim) or deletions.shared_machine(self._fleet, claim)
        )
        return not (has_a_machine or machine.is_protected)

    def _against(self, machine: Machine) -> list[Blocker]:
        queue = self._queue
        shared = None if machine.node else deletions.shared_machine(self._fleet, machine.claim or {})
        found = [
            self._options.approval.objection(machine),
            Blocker(shared[0], machine.title, f"It is spared: {shared[1]}") if shared else None,
            *queue.holds.against_removal(machine, self._waived(machine)),
            queue.holds.shared_workload(machine, (flights.SCALE_DOWN, machine.node_pool)),
        ]
        return list(filter(None, found))

    def _waived(self, machine: Machine) -> tuple[str, ...]:
        return (
            (*_NOT_YET_SERVING, holds.HELD) if holds.is_tainted_for(machine, self._options.owner) else _NOT_YET_SERVING
        )

    def _load(self, machine: Machine) -> int:
        return len([pod for pod in self._queue.residents.pods(machine) if pod.reschedulable])

    def _report(self, machine: Machine, causes: list[Blocker]) -> None:
        if causes:
            self._plan.waiting.append(held(machine.claim_subject, causes, until=optional_time(causes[0].until)))
        if self._options.list_due:
            self.due.append(self._queue.as_due(machine, f"the scale-down of pool {machine.node_pool}", causes))
