"""Keep each pool that has no controller at its size, and say which of its claims have drifted."""

from __future__ import annotations

from ..._engine.operations import Patch, differing
from ..._engine.plan import Action, Change, Plan, Waiting
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import claims, keys, sources, status, templates
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import objects, quantities
from ..._kubernetes.objects import Object, edited, field
from ..._kubernetes.sources import NODES
from ..._outage import flights, sizes
from ..._outage.flights import FLIGHTS, Flight
from ..._outage.sizes import KEPT, Kept
from ..control import Control, left_to
from ..removals.pending import Authority
from ..removals.queue import Queue
from ..selection import warn_of_unknown_pools
from . import growth
from .options import ARGUMENTS, Options
from .shrinking import Shrinking

DRIFT_NOTED = Action("drift_noted", "updated Drifted on {}", "would update Drifted on {}")
COUNTED = Action("counted", "updated the status of {}", "would update the status of {}")

_MOST_REPLICAS = 5000


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(returned={"node_pools": []}), Fleet(snapshot, tolerant=not options.enabled)
    control = Control(fleet, result, options.control)
    pools = _pools_to_keep(result, fleet, control, options)
    for name in fleet.ledger[KEPT]:
        # The entry of a pool that is missing is how we know it when it is created again.
        pool = fleet.pool(name)
        is_missing = pool is None or objects.is_deleting(pool)
        is_given_up = not fleet.by_pool.get(name) if is_missing else not (options.enabled and name in pools)
        if is_given_up and options.selection.admits((), name):
            fleet.ledger.drop(KEPT, name)
    if not options.enabled:
        _warn_of_sizes(result, fleet, pools)
        result.add(fleet.ledger.change())
        return result

    selected = {one.claim_subject.key for one in fleet.machines if options.selection.admits((), one.node_pool)}
    authority = Authority(
        selected,
        lambda flight: flight.cause == flights.SCALE_DOWN,
        lambda machine, flight: _veto(fleet, pools, flight),
        options.accept,
    )
    queue = Queue(fleet, result, control, authority)
    queue.follow([flights.SCALE_DOWN])
    shrinking = Shrinking(fleet, result, queue, options)
    for name, pool in pools.items():
        _keep(result, fleet, shrinking, name, pool)
        _note_drift(result, fleet, pool)
        _note_size(result, fleet, pool)
    if options.list_due:
        result.returned["due"] = (
            queue.in_flight_as_due(lambda flight: flight.cause == flights.SCALE_DOWN) + shrinking.due
        )
    queue.start(shrinking.chosen)
    queue.finish()
    return result


def _pools_to_keep(result: Plan, fleet: Fleet, control: Control, options: Options) -> dict[str, Object]:
    selection, pools = options.selection, {}
    if options.enabled:
        warn_of_unknown_pools(fleet, result, "node_pools", selection.node_pools or ())
    for pool in fleet.pools:
        subject, replicas = claims.pool_subject(pool), field(pool, "spec", "replicas")
        if not (
            selection.admits((), subject.name) and selection.admits_class(claims.pool_class(pool))
        ) or objects.is_deleting(pool):
            continue
        result.examined.add(subject.key)
        if replicas is None:
            if options.enabled:
                result.warn("These pools have no spec.replicas, and so are not scaled", subject.name)
        elif controller := control.of_pool(pool) or _controller_of_a_claim(fleet, control, subject.name):
            reason, message = left_to(controller)
            cure = "If its machines are yours, name Karpenter's classes in karpenter_controlled_node_classes"
            result.waiting += [Waiting(subject, reason, f"{message}. {cure}")] if options.enabled else []
        elif options.enabled and not (isinstance(replicas, int) and 0 <= replicas <= _MOST_REPLICAS):
            result.errors[subject] = (
                "LimitReached",
                f"Its replicas is {replicas}. A pool can have from 0 to {_MOST_REPLICAS} nodes",
            )
        else:
            pools[subject.name] = pool
    return pools


def _controller_of_a_claim(fleet: Fleet, control: Control, pool_name: str) -> str | None:
    return next(filter(None, map(control.of_machine, sizes.staying(fleet, pool_name))), None)


def _keep(result: Plan, fleet: Fleet, shrinking: Shrinking, name: str, pool: Object) -> None:
    state, subject = fleet.pool_state(name), claims.pool_subject(pool)
    kept = fleet.ledger[KEPT].get(name, Kept(objects.uid(pool)))
    staying, target = sizes.staying(fleet, name), _target(fleet, name)
    surplus = len([machine for machine in staying if not _is_about_to_go(fleet, machine)]) - target
    if surplus <= 0 or kept.doubted not in (None, state.replicas):
        kept = kept._replace(pool_uid=objects.uid(pool), doubted=None)
    elif kept.pool_uid != objects.uid(pool):
        kept = kept._replace(doubted=state.replicas)
    fleet.ledger.put(KEPT, name, kept)
    if pause := fleet.pauses.over(name):
        if len(staying) != target:
            result.waiting.append(Waiting(subject, "Paused", pause.explain(fleet.now)))
    else:
        growth.grow(result, fleet, state, pool, kept, target - len(staying))
        if surplus > 0:
            shrinking.shrink(name, surplus, sizes.recreated(fleet, name))
    ready = len([machine for machine in staying if machine.initialized and machine.ready])
    result.returned["node_pools"].append(
        {"name": name, "replicas": state.replicas, "claims": len(staying), "ready": ready}
    )


def _target(fleet: Fleet, name: str) -> int:
    return (fleet.pool_state(name).replicas or 0) + sizes.surges(fleet, name)


def _is_about_to_go(fleet: Fleet, machine: Machine) -> bool:
    flight = fleet.ledger[FLIGHTS].get(machine.uid)
    return flight is not None and flight.method == flights.DELETE


def _veto(fleet: Fleet, pools: dict[str, Object], flight: Flight) -> Blocker | None:
    name = flight.node_pool
    if name in pools and len(sizes.staying(fleet, name)) > _target(fleet, name):
        return None
    return Blocker("NotDue", f"NodePool/{name}", f"Pool {name} is no longer above its size")


def _note_drift(result: Plan, fleet: Fleet, pool: Object) -> None:
    for machine in sizes.staying(fleet, objects.name(pool)):
        claim = machine.claim or {}
        if not templates.has_hash(claim):
            continue
        drift = templates.drift(pool, claim, machine.labels)
        after = (
            status.with_condition(claim, drift, fleet.now) if drift else status.without_condition(claim, keys.DRIFTED)
        )
        reason, message = (
            (drift.reason, drift.message) if drift else ("NotDrifted", "It is as its pool's template says")
        )
        result.add(
            Change(
                machine.claim_subject, DRIFT_NOTED, reason, message, differing(Patch(sources.NODE_CLAIMS, claim, after))
            )
        )


def _note_size(result: Plan, fleet: Fleet, pool: Object) -> None:
    launched = [machine for machine in sizes.staying(fleet, objects.name(pool)) if machine.provider_id]
    total = quantities.total(quantities.parse_all(machine.resources("capacity")) for machine in launched)
    resources = {**quantities.render_all(total), "nodes": str(len(launched))}
    operations = differing(
        Patch(sources.NODE_POOLS, pool, edited(pool, "status", nodes=len(launched), resources=resources))
    )
    result.add(Change(claims.pool_subject(pool), COUNTED, "Counted", f"It has {len(launched)} machines", operations))


def _warn_of_sizes(result: Plan, fleet: Fleet, pools: dict[str, Object]) -> None:
    for name in pools:
        size, replicas = len(sizes.staying(fleet, name)), fleet.pool_state(name).replicas
        if size != replicas:
            result.warn(
                f"Pool {name} has {size} claims and replicas: {replicas}. Nothing keeps it at "
                "that size without machines_scaling: true"
            )


STEP = Step(name="scaling", arguments=ARGUMENTS, parse=Options.parse, reads=(sources.NODE_CLAIMS, NODES), plan=plan)
