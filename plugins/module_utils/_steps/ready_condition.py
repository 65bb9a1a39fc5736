"""Mirror each Node's readiness onto its claim's NodeReady condition."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._engine.operations import Patch
from .._engine.plan import Action, Change, Plan
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, keys, sources, status
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._kubernetes import conditions, objects
from .._kubernetes.conditions import FALSE, UNKNOWN, Condition
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES
from . import selection
from .selection import Selection

MIRRORED = Action("mirrored", "set NodeReady on {}", "would set NodeReady on {}")
ROLLED_UP = Action("rolled_up", "recomputed Ready on {}", "would recompute Ready on {}")

NODE_LOST = Condition(keys.NODE_READY, UNKNOWN, "NodeNotFound", "Its Node is gone")
_DEPENDENTS = (*status.CLAIM_DEPENDENTS, keys.NODE_READY)


class Options(NamedTuple):
    selection: Selection
    roll_up: bool

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(Selection.parse(params), params["roll_up"])


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    for claim in options.selection.claims(fleet, result):
        mirrored = final = _mirrored(result, fleet, claim)
        if options.roll_up and conditions.find(mirrored, keys.NODE_READY):
            final = status.with_root_recomputed(mirrored, fleet.now, _DEPENDENTS)
        if final is claim:
            continue
        action, type_ = (ROLLED_UP, keys.READY) if mirrored is claim else (MIRRORED, keys.NODE_READY)
        outcome = conditions.read(final, type_)
        operations = (Patch(sources.NODE_CLAIMS, claim, final),)
        message = f"{type_}={outcome.status}"
        result.add(Change(claims.subject(claim), action, outcome.reason or "NodeRecreated", message, operations))
    _warn_of_unclaimed_nodes(result, fleet, options.selection)
    return result


def _mirrored(result: Plan, fleet: Fleet, claim: Object) -> Object:
    condition = _node_ready(result, fleet, claim)
    if condition is None:
        # Left in place, it would have repair count the next loss of the Node from this one.
        is_outdated = conditions.read(claim, keys.NODE_READY).reason == NODE_LOST.reason
        return status.without_condition(claim, keys.NODE_READY) if is_outdated else claim
    mirrored = status.with_condition(claim, condition, _changed_at(fleet, claim, condition))
    # Repair counts from this time, and the condition may have been Unknown for another reason before.
    if condition is NODE_LOST and conditions.read(claim, keys.NODE_READY).reason != NODE_LOST.reason:
        return status.with_clock_restarted(mirrored, keys.NODE_READY, fleet.now)
    return mirrored


def _changed_at(fleet: Fleet, claim: Object, condition: Condition) -> datetime:
    """Repair holds a Node's own times against this one. Where no pass has seen the Node before, its word stands."""
    if condition.status != FALSE or conditions.find(claim, keys.NODE_READY):
        return fleet.now
    return min(fleet.now, conditions.since(fleet.live_nodes_of(claim)[0], keys.READY))


def _node_ready(result: Plan, fleet: Fleet, claim: Object) -> Condition | None:
    """What NodeReady should say, or None to leave it as it is."""
    nodes = fleet.live_nodes_with(claims.provider_id(claim))
    if not nodes and not fleet.nodes_of(claim):
        had_one = conditions.is_true(claim, keys.REGISTERED) or conditions.find(claim, keys.NODE_READY)
        return NODE_LOST if had_one else None
    if len(nodes) > 1:
        result.warn("Skipped NodeClaims that have several Nodes", objects.name(claim))
        return None
    if not nodes or not _is_pool_node(nodes[0]):
        return None
    node = nodes[0]
    if fleet.claim_of(node) is not claim:
        result.warn("Skipped NodeClaims whose Node is another claim's too", objects.name(claim))
        return None
    if not conditions.is_true(claim, keys.INITIALIZED):
        return Condition(keys.NODE_READY, UNKNOWN, "NodeClaimNotInitialized", "The NodeClaim has yet to initialize")
    if conditions.is_true(node, keys.READY):
        return conditions.true(keys.NODE_READY)
    return Condition(keys.NODE_READY, FALSE, "NodeNotReady", f"Node {objects.name(node)} is not Ready")


def _is_pool_node(node: Object) -> bool:
    has_identity = keys.NODE_POOL_LABEL in objects.labels(node) and bool(claims.node_provider_id(node))
    return has_identity and not objects.is_deleting(node)


def _warn_of_unclaimed_nodes(result: Plan, fleet: Fleet, chosen: Selection) -> None:
    # A selector is matched against claims, so it never selects a Node that has none.
    if chosen.is_nothing or chosen.label_selector:
        return
    for node in fleet.nodes:
        if fleet.claims_with(claims.node_provider_id(node)) or not _is_pool_node(node):
            continue
        machine = Machine(node, None)
        if chosen.admits([machine.name], machine.node_pool) and chosen.reaches(fleet, machine):
            result.warn("Skipped pool Nodes that have no NodeClaim", machine.name)


STEP = Step(
    name="ready_condition",
    arguments={
        **selection.ARGUMENTS,
        "roll_up": {"type": "bool", "default": False},
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
)
