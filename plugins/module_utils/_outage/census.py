"""The one count of the nodes that are out of service, against which every budget and floor is held."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import cached_property

from .._common.prose import counted
from .._engine.plan import Key
from .._karpenter.blockers import Blocker
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._karpenter.pools import counts_toward_budget
from .flights import FLIGHTS, Flight


class Census:
    """It also counts the machines that a plan takes, so one census serves one plan.

    `taint_key` is a further taint that counts. The taints of the `excused` machines do not: they are about to go.
    With `as_karpenter`, it counts only what Karpenter does, which knows nothing of our taints and our ledger.
    """

    def __init__(
        self, fleet: Fleet, *, taint_key: str = "", excused: Collection[Key] = (), as_karpenter: bool = False
    ) -> None:
        self._fleet = fleet
        self._taint_key = taint_key
        self._excused = excused
        self._as_karpenter = as_karpenter
        self._out: dict[str, int] = {}
        self._serving: dict[str, set[str]] = {}
        self._newly_out: Counter[str] = Counter()

    def flight_of(self, machine: Machine) -> Flight | None:
        return self._flights_by_machine.get(machine.claim_subject.key)

    def is_out(self, machine: Machine) -> bool:
        if machine.unavailable:
            return True
        if self._as_karpenter:
            return machine.is_taken_by_karpenter
        is_tainted = machine.disrupted or machine.has_taint(self._taint_key)
        return (is_tainted and machine.key not in self._excused) or self.flight_of(machine) is not None

    def out(self, pool_name: str) -> int:
        if pool_name not in self._out:
            pool = self._fleet.pool_state(pool_name)
            self._out[pool_name] = len(list(filter(self.is_out, pool.members)))
            if not self._as_karpenter:
                self._out[pool_name] += len(self._beyond_the_members(pool_name))
        return self._out[pool_name]

    def allowed(self, pool_name: str, reason: str) -> int | None:
        """How many more may go. None if nothing bounds it."""
        limit = self._fleet.pool_state(pool_name).limit(reason)
        return None if limit is None else max(0, limit - self.out(pool_name))

    def over_budget(self, machine: Machine, reason: str, *, is_paid_for: bool = False) -> Blocker | None:
        """A machine that is paid for is among those that are out already."""
        if not (counts_toward_budget(machine) and machine.node_pool):
            return None
        pool = self._fleet.pool_state(machine.node_pool)
        limit, out, planned = pool.limit(reason), self.out(pool.name), self._newly_out[pool.name]
        # One that holds a taint of ours has been paid for. One that is merely not Ready has not.
        is_paid_for = is_paid_for or (machine.our_taint is not None and not machine.unavailable)
        wanted = out + planned if is_paid_for and self.is_out(machine) else out + planned + 1
        return pool.objection(reason, out, planned) if limit is not None and wanted > limit else None

    def below_floor(self, machine: Machine, min_nodes: int, rule: str, *, coming: int = 0) -> Blocker | None:
        pool = machine.node_pool
        left = len(self._in_service(pool) - {machine.claim_name})
        if left + coming >= min_nodes:
            return None
        message = (
            f"Pool {pool} would be left with {counted(left, 'node')} in service, and rule {rule} keeps {min_nodes}"
        )
        return Blocker("MinNodes", f"NodePool/{pool}", message)

    def take(self, machine: Machine) -> None:
        self._in_service(machine.node_pool).discard(machine.claim_name)
        if not self.is_out(machine):
            self._newly_out[machine.node_pool] += 1

    def _in_service(self, pool_name: str) -> set[str]:
        if pool_name not in self._serving:
            members = self._fleet.pool_state(pool_name).members
            self._serving[pool_name] = {one.claim_name for one in members if not (self.is_out(one) or one.cordoned)}
        return self._serving[pool_name]

    def _beyond_the_members(self, pool_name: str) -> set[str]:
        """The names of the machines that still run as they leave, or that have left and are still in flight."""
        pool = self._fleet.pool_state(pool_name)
        leaving = {
            machine.claim_name or machine.node_name
            for machine in pool.machines
            if (not machine.managed or machine.instance_terminating) and machine.deleted_objects and machine.ready
        }
        members = {member.uid for member in pool.members} | {member.node_uid for member in pool.members}
        flights = self._fleet.ledger[FLIGHTS].items()
        return leaving | {
            flight.claim
            for uid, flight in flights
            if flight.node_pool == pool_name and flight.claim and uid not in members
        }

    @cached_property
    def _flights_by_machine(self) -> dict[Key, Flight]:
        machines = ((self._fleet.machine_of(uid), flight) for uid, flight in self._fleet.ledger[FLIGHTS].items())
        return {machine.claim_subject.key: flight for machine, flight in machines if machine}
