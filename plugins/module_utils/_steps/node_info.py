"""Describe every machine and pool. It plans no write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import InvalidOption
from .._common.prose import counted
from .._model import budgets, conditions, keys, objects, quantities
from .._model.deadlines import Timeouts
from .._model.fleet import Blocker, Fleet, counts_toward_budget
from .._model.objects import Object
from .._model.plan import Plan
from .._model.pods import Pod
from .._model.snapshot import Snapshot
from .._model.state_node import StateNode
from .guard import warn_of_void_protections
from .selection import Selection, warn_of_unknown_pools

_TROUBLED = ("Rejected", "NotReady", "NoNode", "Registering", "Initializing", "Deleting")


class _Machine:
    """The answers about one node that take more than the node itself."""

    def __init__(self, fleet: Fleet, state: StateNode, timeouts: Timeouts) -> None:
        self.fleet = fleet
        self.state = state
        self._timeouts = timeouts

    @cached_property
    def blockers(self) -> list[Blocker]:
        return self.fleet.blockers(self.state)

    @property
    def running(self) -> list[Pod]:
        return self.fleet.running_pods(self.state)

    def total(self, side: str, *, daemons_only: bool = False) -> quantities.Resources:
        return quantities.total(getattr(pod, side) for pod in self.running if pod.daemon or not daemons_only)

    @property
    def available(self) -> quantities.Resources:
        return quantities.subtract(quantities.parse_all(self.state.resources("allocatable")), self.total("requests"))

    @property
    def ttl_left(self) -> int | None:
        claim = self.state.claim
        deadlines = self._timeouts.running(claim) if claim and not objects.is_deleting(claim) else []
        return int(deadlines[0].left(self.fleet.now).total_seconds()) if deadlines else None

    @property
    def held_by_budget(self) -> bool:
        state = self.state
        wants_room = counts_toward_budget(state) and bool(state.node_pool) and not state.disrupted
        return wants_room and self.fleet.pool(state.node_pool).allowed(budgets.REQUESTED) == 0

    @cached_property
    def phase(self) -> str:
        state = self.state
        if state.going_away:
            return "Deleting"
        if state.claim is None:
            return "Unmanaged"
        if conditions.read(state.claim, keys.REGISTERED).status == conditions.FALSE:
            return "Rejected"
        stages = (
            (state.node is None, "NoNode"),
            (not state.registered, "Registering"),
            (not state.initialized, "Initializing"),
            (not state.ready, "NotReady"),
            (state.disrupted, "Tainted"),
        )
        return next((phase for reached, phase in stages if reached), "Ready")


_FIELDS: dict[str, Callable[[_Machine], Any]] = {
    "name": lambda m: m.state.name,
    "node": lambda m: m.state.node_name or None,
    "node_claim": lambda m: m.state.claim_name or None,
    "node_pool": lambda m: m.state.node_pool or None,
    "provider_id": lambda m: m.state.provider_id or None,
    "hostname": lambda m: m.state.hostname,
    "addresses": lambda m: objects.field(m.state.node or {}, "status", "addresses") or [],
    "state": lambda m: m.phase,
    "managed": lambda m: m.state.managed,
    "registered": lambda m: m.state.registered,
    "initialized": lambda m: m.state.initialized,
    "ready": lambda m: m.state.ready,
    "deleting": lambda m: m.state.deleting,
    "nominated": lambda m: bool(m.fleet.nominees(m.state)),
    "labels": lambda m: m.state.labels,
    "annotations": lambda m: m.state.annotations,
    "taints": lambda m: m.state.taints,
    "capacity": lambda m: m.state.resources("capacity"),
    "allocatable": lambda m: m.state.resources("allocatable"),
    "available": lambda m: quantities.render_all(m.available),
    "pod_requests": lambda m: quantities.render_all(m.total("requests")),
    "pod_limits": lambda m: quantities.render_all(m.total("limits")),
    "daemonset_requests": lambda m: quantities.render_all(m.total("requests", daemons_only=True)),
    "daemonset_limits": lambda m: quantities.render_all(m.total("limits", daemons_only=True)),
    "host_ports": lambda m: [{**port._asdict(), "pod": pod.key} for pod in m.running for port in pod.host_ports],
    "volumes": lambda m: m.fleet.storage.usage(m.state.node_name, m.running),
    "pods": lambda m: [pod.key for pod in m.fleet.pods(m.state)],
    "reschedulable_pods": lambda m: [pod.key for pod in m.fleet.pods(m.state) if pod.reschedulable],
    "capacity_type": lambda m: m.state.capacity_type or None,
    "conditions": lambda m: conditions.listed(m.state.claim or {}),
    "ttl_left": lambda m: m.ttl_left,
    "disruptable": lambda m: not m.blockers,
    "blockers": lambda m: [blocker._asdict() for blocker in m.blockers],
    "held_by_budget": lambda m: m.held_by_budget,
}


class Options(NamedTuple):
    selection: Selection = Selection()
    timeouts: Timeouts = Timeouts()
    fields: tuple[str, ...] = tuple(_FIELDS)
    limit: int | None = None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        wanted = parsing.names(params["fields"])
        if wanted and (unknown := sorted(wanted - set(_FIELDS))):
            raise InvalidOption("fields", f"{parsing.shown(unknown[0])} is none of {', '.join(_FIELDS)}.")
        limit = params.get("limit")
        return cls(
            Selection.parse(params),
            Timeouts(
                parsing.duration("ttl", params["ttl"]), parsing.durations_by_pool("pool_ttls", params["pool_ttls"])
            ),
            tuple(name for name in _FIELDS if wanted is None or name in wanted or name == "name"),
            None if limit is None else parsing.bounded("limit", limit, 0),
        )


def plan(snapshot: Snapshot, options: Options, now: datetime) -> Plan:
    result = Plan()
    fleet = Fleet(snapshot, now)
    selected = options.selection.machines(snapshot, result, fleet.nodes)
    machines = [_Machine(fleet, state, options.timeouts) for state in selected]
    knows_blockers = not {"blockers", "disruptable"}.isdisjoint(options.fields)
    if knows_blockers:
        warn_of_void_protections(fleet, result, selected)
    if options.limit is not None:
        machines.sort(key=lambda machine: _urgency(machine, knows_blockers=knows_blockers))
    nodes = [{name: _FIELDS[name](machine) for name in options.fields} for machine in machines[: options.limit]]
    pools = [_describe_pool(fleet, name) for name in _pool_names(fleet, options.selection, selected)]
    shortened = f"; listing the first {len(nodes)}" if len(nodes) < len(machines) else ""
    result.returned = {
        "msg": f"Found {counted(len(machines), 'node')} and {counted(len(pools), 'pool')}{shortened}.",
        "nodes": nodes,
        "node_pools": pools,
        "total": len(machines),
        "states": dict(Counter(machine.phase for machine in machines)),
    }
    warn_of_unknown_pools(snapshot, result, "pool_ttls", options.timeouts.pool_ttls)
    if missing := fleet.storage.claims_missing_their_volume:
        result.warn("Not counting PersistentVolumeClaims whose volume does not exist", *sorted(missing))
    return result


def _urgency(machine: _Machine, *, knows_blockers: bool) -> int:
    if machine.phase in _TROUBLED:
        return _TROUBLED.index(machine.phase)
    if knows_blockers and machine.state.managed and machine.blockers:
        return len(_TROUBLED)
    return len(_TROUBLED) + 1 + ("Tainted", "Ready", "Unmanaged").index(machine.phase)


def _pool_names(fleet: Fleet, selection: Selection, selected: list[StateNode]) -> Iterable[str]:
    names = {objects.name(pool) for pool in fleet.snapshot.pools}
    names |= {state.node_pool for state in fleet.nodes if state.managed and state.node_pool}
    if selection.names is not None or selection.label_selector is not None:
        names &= {state.node_pool for state in selected}
    return sorted(name for name in names if selection.node_pools is None or name.lower() in selection.node_pools)


def _describe_pool(fleet: Fleet, name: str) -> Object:
    pool = fleet.pool(name)
    managed = [state for state in fleet.by_pool.get(name, ()) if state.managed]
    health = conditions.read(pool.pool or {}, keys.NODE_REGISTRATION_HEALTHY)
    return {
        "name": name,
        "exists": pool.pool is not None,
        "health": health.status,
        "health_reason": health.reason,
        "nodes": len(managed),
        "ready": sum(state.ready for state in managed),
        "initialized": len(pool.members),
        "disrupting": pool.disrupting,
        "allowed": {reason: pool.allowed(reason) for reason in budgets.REASONS},
        "message": pool.explain(budgets.REQUESTED, pool.disrupting),
        "budgets": [
            {
                **budget.spec,
                "active": budget.active,
                "allowed": max(0, budget.limit - pool.disrupting) if budget.active else None,
                "message": budget.explain(len(pool.members), pool.disrupting),
            }
            for budget in pool.budgets
        ],
    }
