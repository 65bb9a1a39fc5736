"""The guard of disruption_taint and retirement: which nodes may be taken out of service now."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from .._common.prose import some
from .._engine.plan import Key, Plan, Subject, Waiting
from .._karpenter import blockers, keys
from .._karpenter.blockers import Blocker
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._karpenter.pools import counts_toward_budget
from .._karpenter.residents import Residents

_MOST_BLOCKERS_SHOWN = 5


class Refusal(NamedTuple):
    machine: Machine
    # What the machine itself has against it, and what its pool's limits have.
    blockers: list[Blocker]
    objections: list[Blocker]


@dataclass
class Decisions:
    passed: list[Machine] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)


class Guard:
    """It counts each machine that it lets through, so one guard serves one plan.

    The taints of the `uncounted` machines do not count against a budget: they are about to go, or to be decided anew.
    """

    def __init__(self, fleet: Fleet, residents: Residents, key: str, uncounted: set[Key]) -> None:
        self.taken: Counter[str] = Counter()
        self._fleet = fleet
        self._residents = residents
        self._key = key
        self._uncounted = uncounted
        self._out: dict[str, int] = {}
        self._newly_out: Counter[str] = Counter()

    def admit(
        self,
        candidates: Iterable[Machine],
        objections_to: Callable[[Machine], list[Blocker]],
        *,
        explained: int = 0,
        may_read_pods: bool = True,
    ) -> Decisions:
        """Decide in order. Pods are read only for machines that the limits let through, and the first `explained`."""
        decisions = Decisions()
        unread = []
        # Each machine that turned out blocked earns a look at one more, so that few rounds of reading are needed.
        look_ahead = 0
        for machine in candidates:
            is_known = self._residents.knows(machine)
            refusal = Refusal(machine, self.blockers(machine), objections_to(machine))
            if refusal.blockers or refusal.objections:
                if not is_known and len(decisions.refused) < explained:
                    unread.append(machine)
                if is_known and not refusal.objections:
                    look_ahead += 1
                decisions.refused.append(refusal)
                continue
            if not is_known and may_read_pods:
                unread.append(machine)
                if look_ahead:
                    look_ahead -= 1
                    continue
            decisions.passed.append(machine)
            self._take(machine)
        self._residents.need(unread)
        return decisions

    def blockers(self, machine: Machine) -> list[Blocker]:
        """All that can be told from what has been read."""
        if self._residents.knows(machine):
            return blockers.find(machine, self._residents, self._fleet.now)
        return [*blockers.structural(machine), *blockers.of_node(machine)]

    def overspends(self, machine: Machine, reason: str) -> list[Blocker]:
        """The budget that this machine would exceed, if any."""
        if not (counts_toward_budget(machine) and machine.node_pool):
            return []
        pool = self._fleet.pool_state(machine.node_pool)
        limit, out, planned = pool.limit(reason), self.out(pool.name), self._newly_out[pool.name]
        # A node that holds a taint of ours has been paid for. One that is merely not Ready has not.
        is_paid_for = machine.our_taint is not None and not machine.unavailable and self.is_out(machine)
        wanted = out + planned if is_paid_for else out + planned + 1
        return [pool.objection(reason, out, planned)] if limit is not None and wanted > limit else []

    def is_out(self, machine: Machine) -> bool:
        tainted = machine.disrupted or machine.has_taint(self._key)
        return machine.unavailable or (tainted and machine.key not in self._uncounted)

    def out(self, pool_name: str) -> int:
        if pool_name not in self._out:
            pool = self._fleet.pool_state(pool_name)
            self._out[pool_name] = len(list(filter(self.is_out, pool.members))) + len(pool.stragglers)
        return self._out[pool_name]

    def _take(self, machine: Machine) -> None:
        self.taken[machine.node_pool] += 1
        if not self.is_out(machine):
            self._newly_out[machine.node_pool] += 1


def held(subject: Subject, causes: list[Blocker], **details: object) -> Waiting:
    message = some([cause.message for cause in causes], 2, separator="; ")
    listed = [cause.as_json() for cause in causes[:_MOST_BLOCKERS_SHOWN]]
    return Waiting(subject, causes[0].reason, message, {**details, "blockers": listed})


def warn_of_void_protections(plan: Plan, residents: Residents, machines: Iterable[Machine]) -> None:
    known = filter(residents.knows, machines)
    if void := [name for machine in known for name in blockers.void_protections(machine, residents)]:
        rule = 'Karpenter obeys only "true", or on a pod a duration such as 48h'
        plan.warn(f"{rule}, so it ignores {keys.DO_NOT_DISRUPT_ANNOTATION} on", *void)
