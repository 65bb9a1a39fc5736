"""Which nodes may be taken out of service now. It reads the pods of as few of them as it can."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from .._common.prose import some
from .._engine.plan import Plan, Subject, Waiting
from .._karpenter import blockers, keys
from .._karpenter.blockers import Blocker
from .._karpenter.machine import Machine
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


class Limits(Protocol):
    """What a step holds each node against."""

    def objections(self, machine: Machine) -> list[Blocker]:
        """What can be told without its pods."""

    def obstacles(self, machine: Machine) -> list[Blocker]:
        """What the machine itself has against it, as far as its pods have been read."""

    def take(self, machine: Machine) -> None: ...


def admit(
    candidates: Iterable[Machine], limits: Limits, residents: Residents, *, explained: int = 0, may_read: bool = True
) -> Decisions:
    """Decide in order. Pods are read only for machines that the limits let through, and the first `explained`."""
    decisions = Decisions()
    unread = []
    # Each machine that turned out blocked earns a look at one more, so that few rounds of reading are needed.
    look_ahead = 0
    for machine in candidates:
        is_known = residents.knows(machine)
        objections = limits.objections(machine)
        refusal = Refusal(machine, limits.obstacles(machine), objections)
        if refusal.blockers or refusal.objections:
            if not is_known and len(decisions.refused) < explained:
                unread.append(machine)
            if is_known and not refusal.objections:
                look_ahead += 1
            decisions.refused.append(refusal)
            continue
        if not is_known and may_read:
            unread.append(machine)
            if look_ahead:
                look_ahead -= 1
                continue
        decisions.passed.append(machine)
        limits.take(machine)
    residents.need(unread)
    return decisions


def held(subject: Subject, causes: list[Blocker], **details: object) -> Waiting:
    message = some([cause.message for cause in causes], 2, separator="; ")
    listed = [cause.as_json() for cause in causes[:_MOST_BLOCKERS_SHOWN]]
    return Waiting(subject, causes[0].reason, message, {**details, "blockers": listed})


def warn_of_void_protections(plan: Plan, residents: Residents, machines: Iterable[Machine]) -> None:
    known = filter(residents.knows, machines)
    if void := [name for machine in known for name in blockers.void_protections(machine, residents)]:
        rule = 'Karpenter obeys only "true", or on a pod a duration such as 48h'
        plan.warn(f"{rule}, so it ignores {keys.DO_NOT_DISRUPT_ANNOTATION} on", *void)
