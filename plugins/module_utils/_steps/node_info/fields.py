"""The fields that describe one machine. Each is worked out, and its lists read, only if it is asked for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from ..._common.clock import format_time, optional_time
from ..._karpenter import blockers, budgets, keys
from ..._karpenter.blockers import Blocker
from ..._karpenter.deadlines import Timeouts
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.pools import counts_toward_budget
from ..._karpenter.residents import Residents
from ..._karpenter.storage import Storage
from ..._kubernetes import conditions, objects, quantities
from ..._kubernetes.objects import Object
from ..._kubernetes.pods import Pod
from ..._outage.census import Census
from .verdict import Verdict
from .verdicts import Judge


class Surroundings(NamedTuple):
    fleet: Fleet
    residents: Residents
    storage: Storage
    judge: Judge
    timeouts: Timeouts
    census: Census


class Description:
    """The answers about one machine that take more than the machine itself."""

    def __init__(self, machine: Machine, around: Surroundings) -> None:
        self.machine = machine
        self.around = around
        self._claim = machine.claim or {}
        self._fleet = around.fleet

    @cached_property
    def blockers(self) -> list[Blocker]:
        return blockers.find(self.machine, self.around.residents, self._fleet.now)

    @cached_property
    def verdict(self) -> Verdict:
        return self.around.judge.verdict(self.machine)

    @property
    def pods(self) -> list[Pod]:
        return self.around.residents.pods(self.machine)

    @property
    def running(self) -> list[Pod]:
        """The pods that hold resources. One that is terminating still does."""
        return [pod for pod in self.pods if not pod.terminal]

    @property
    def daemons(self) -> list[Pod]:
        return [pod for pod in self.running if pod.daemon]

    @property
    def available(self) -> dict[str, str]:
        allocatable = quantities.parse_all(self.machine.resources("allocatable"))
        requested = quantities.total(pod.requests for pod in self.running)
        return quantities.render_all(quantities.subtract(allocatable, requested))

    @property
    def ttl_left(self) -> int | None:
        if not self._claim or objects.is_deleting(self._claim):
            return None
        for deadline in self.around.timeouts.running(self._claim):
            if deadline.condition == keys.REGISTERED:
                return int(deadline.left(self._fleet.now).total_seconds())
        return None

    @property
    def held_by_budget(self) -> bool:
        machine = self.machine
        wants_room = counts_toward_budget(machine) and bool(machine.node_pool) and not machine.disrupted
        return wants_room and self.around.census.allowed(machine.node_pool, budgets.REQUESTED) == 0

    @property
    def drifted(self) -> Object | None:
        if not self.machine.claim_has(keys.DRIFTED):
            return None
        since = conditions.since(self._claim, keys.DRIFTED)
        return {"reason": conditions.read(self._claim, keys.DRIFTED).reason, "since": format_time(since)}

    @property
    def expires(self) -> str | None:
        return optional_time(self.around.judge.expiry(self.machine))

    @property
    def reservation_ended(self) -> Object | None:
        stored = objects.json_annotation(self._claim, keys.RESERVATION_ENDED_ANNOTATION) if self._claim else None
        return None if stored is None else {"time": stored.get("time"), "reservationID": stored.get("reservationID")}

    @property
    def paused(self) -> Object | None:
        is_ours = self.machine.managed or bool(self.machine.node_pool)
        pause = self._fleet.pause_over(self.machine.node, self.machine.claim) if is_ours else None
        return pause.as_json() if pause else None

    @cached_property
    def state(self) -> str:
        machine = self.machine
        if machine.leaving:
            return "Deleting"
        if machine.claim is None:
            return "Unmanaged"
        if conditions.read(machine.claim, keys.REGISTERED).status == conditions.FALSE:
            return "Rejected"
        if machine.node is None:
            return "NoNode"
        if not machine.registered:
            return "Registering"
        if not machine.initialized:
            return "Initializing"
        if not machine.ready:
            return "NotReady"
        return "Tainted" if machine.disrupted else "Ready"


def _requests(pods: list[Pod]) -> dict[str, str]:
    return quantities.render_all(quantities.total(pod.requests for pod in pods))


def _limits(pods: list[Pod]) -> dict[str, str]:
    return quantities.render_all(quantities.total(pod.limits for pod in pods))


_WITHOUT_PODS: dict[str, Callable[[Description], Any]] = {
    "name": lambda d: d.machine.name,
    "node": lambda d: d.machine.node_name or None,
    "node_claim": lambda d: d.machine.claim_name or None,
    "node_pool": lambda d: d.machine.node_pool or None,
    "provider_id": lambda d: d.machine.provider_id or None,
    "hostname": lambda d: d.machine.hostname,
    "addresses": lambda d: d.machine.addresses,
    "state": lambda d: d.state,
    "managed": lambda d: d.machine.managed,
    "registered": lambda d: d.machine.registered,
    "initialized": lambda d: d.machine.initialized,
    "ready": lambda d: d.machine.ready,
    "deleting": lambda d: d.machine.deleting,
    "cordoned": lambda d: d.machine.cordoned,
    "created": lambda d: format_time(d.machine.created),
    "expires": lambda d: d.expires,
    "instance_type": lambda d: d.machine.labels.get(keys.INSTANCE_TYPE_LABEL),
    "zone": lambda d: d.machine.labels.get(keys.ZONE_LABEL),
    "labels": lambda d: d.machine.labels,
    "annotations": lambda d: d.machine.annotations,
    "taints": lambda d: d.machine.taints,
    "capacity": lambda d: d.machine.resources("capacity"),
    "allocatable": lambda d: d.machine.resources("allocatable"),
    "capacity_type": lambda d: d.machine.capacity_type or None,
    "reservation_ended": lambda d: d.reservation_ended,
    "conditions": lambda d: conditions.listed(d.machine.claim or {}),
    "drifted": lambda d: d.drifted,
    "events": lambda d: d.around.judge.events(d.machine),
    "paused": lambda d: d.paused,
    "ttl_left": lambda d: d.ttl_left,
    "held_by_budget": lambda d: d.held_by_budget,
}
WITH_PODS: dict[str, Callable[[Description], Any]] = {
    "nominated": lambda d: bool(d.around.residents.nominees(d.machine)),
    "available": lambda d: d.available,
    "pod_requests": lambda d: _requests(d.running),
    "pod_limits": lambda d: _limits(d.running),
    "daemonset_requests": lambda d: _requests(d.daemons),
    "daemonset_limits": lambda d: _limits(d.daemons),
    "host_ports": lambda d: [{**port._asdict(), "pod": pod.key} for pod in d.running for port in pod.host_ports],
    "volumes": lambda d: d.around.storage.usage(d.machine.node_name, d.running),
    "pods": lambda d: [pod.key for pod in d.pods],
    "reschedulable_pods": lambda d: [pod.key for pod in d.pods if pod.reschedulable],
    "disruptable": lambda d: not d.blockers,
    "blockers": lambda d: [blocker.as_json() for blocker in d.blockers],
    "verdict": lambda d: d.verdict.as_json(),
}
FIELDS = _WITHOUT_PODS | WITH_PODS
