"""The ledger's record of a node in flight: one that is out, or whose workloads are not whole again yet."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import NamedTuple

from .._common.clock import format_time
from .._engine.plan import Record, Subject
from .._karpenter.machine import Machine
from .._kubernetes.objects import Object
from .._kubernetes.pods import Controller
from .._ledger.ledger import Section

RETIREMENT = "retirement"
SCALE_DOWN = "scale-down"
MAINTENANCE = "maintenance"

# How a machine is taken away: Karpenter sees it drifted, scaling adds a claim first, or we delete it outright.
DRIFT = "drift"
SURGE = "surge"
DELETE = "delete"

DEFAULT_TIMEOUT = timedelta(minutes=30)
# A place on which nothing has followed for this long was taken by a run that has died.
NEVER_BEGAN_AFTER = timedelta(minutes=5)


class Workload(NamedTuple):
    kind: str
    namespace: str
    name: str
    # How many Ready pods it had.
    ready: int

    @property
    def controller(self) -> Controller:
        return Controller(self.kind, self.namespace, self.name)


class Flight(NamedTuple):
    """It carries all that is needed to end it, so that a pass with other variables can."""

    cause: str
    # The rule, the pool of a scale-down, or the reason for a maintenance.
    rule: str
    owner: str
    started: datetime
    node_pool: str
    claim: str
    node: str
    node_uid: str
    provider_id: str
    timeout: timedelta = DEFAULT_TIMEOUT
    soak: timedelta = timedelta(0)
    method: str = ""
    budget_reason: str = "Requested"
    min_nodes: int | None = None
    window_end: datetime | None = None
    # The reasons for waiting that it goes past.
    waived: tuple[str, ...] = ()
    workloads: tuple[Workload, ...] = ()
    # Once it is called off, the earliest time at which its place is free.
    called_off: datetime | None = None
    has_left: bool = False
    # When a pass first saw that its machine had gone, or had been returned.
    landed: datetime | None = None
    # Since then, whether its workloads are whole, and when that last changed.
    is_whole: bool = False
    since: datetime | None = None
    # Why it was called off. For a maintenance, why it stopped, which lets another run take it over.
    failure: str = ""

    @property
    def subject(self) -> Subject:
        if self.cause == MAINTENANCE:
            return Subject("Node", self.node, self.node_pool, claim=self.claim)
        return Subject("NodeClaim", self.claim, self.node_pool, node=self.node)

    @property
    def name(self) -> str:
        return self.node or self.claim

    @property
    def limit(self) -> tuple[str, str]:
        """Flights that count against one limit have the same."""
        return self.cause, "" if self.cause == MAINTENANCE else self.rule

    @property
    def purpose(self) -> str:
        purposes = {RETIREMENT: f"rule {self.rule}", SCALE_DOWN: f"the scale-down of pool {self.rule}"}
        return purposes.get(self.cause, self.cause)

    def record(self, action: str) -> Record:
        return Record(action, self.purpose, self.node_pool, self.claim, self.node, self.provider_id)


def new(machine: Machine, cause: str, rule: str, owner: str, now: datetime) -> Flight:
    identity = machine.node_pool, machine.claim_name, machine.node_name, machine.node_uid, machine.provider_id
    return Flight(cause, rule, owner, now, *identity)


# By the uid of the claim, or for a maintenance by that of the Node.
FLIGHTS = Section("in_flight", Flight)


class Status(NamedTuple):
    """Where a flight stands, and what its place waits for."""

    flight: Flight
    stage: str
    message: str
    until: datetime | None = None

    def as_json(self) -> Object:
        flight = self.flight
        return {
            "node": flight.node or None,
            "node_claim": flight.claim or None,
            "node_pool": flight.node_pool or None,
            "cause": flight.cause,
            "rule": flight.rule,
            "owner": flight.owner,
            "since": format_time(flight.started),
            "stage": self.stage,
            "called_off_for": flight.failure.partition(":")[0] if flight.called_off else None,
            "message": self.message,
            "workloads": [str(workload.controller) for workload in flight.workloads],
        }


STARTING = "starting"
REPLACING = "replacing"
DRAINING = "draining"
HELD = "held"
RECOVERING = "recovering"
SOAKING = "soaking"
STALLED = "stalled"
CALLED_OFF = "called_off"
DONE = "done"
