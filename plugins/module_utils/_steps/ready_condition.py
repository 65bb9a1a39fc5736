"""Mirror each Node's readiness onto its claim's NodeReady condition."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._model import conditions, keys, objects, sources
from .._model.conditions import CLAIM_DEPENDENTS, FALSE, UNKNOWN, Condition
from .._model.objects import Object
from .._model.plan import Change, Plan, Subject, Write
from .._model.snapshot import Snapshot
from .selection import Selection

_ROLLED_UP = (*CLAIM_DEPENDENTS, keys.NODE_READY)


class Options(NamedTuple):
    selection: Selection = Selection()
    roll_up: bool = False

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(Selection.parse(params), params["roll_up"])


def plan(snapshot: Snapshot, options: Options, now: datetime) -> Plan:
    result = Plan()
    for claim in options.selection.claims(snapshot, result):
        condition = _mirror(result, snapshot, claim)
        mirrored = conditions.with_condition(claim, condition, now) if condition else claim
        final = mirrored
        if options.roll_up and conditions.find(mirrored, keys.NODE_READY):
            final = conditions.with_root_recomputed(mirrored, now, _ROLLED_UP)
        if final is not claim:
            action, type_ = ("rolled_up", keys.READY) if mirrored is claim else ("mirrored", keys.NODE_READY)
            outcome = conditions.read(final, type_)
            writes = (Write(sources.NODE_CLAIMS, claim, final),)
            result.add(Change(Subject.of_claim(claim), action, outcome.reason, f"{type_} is {outcome.status}", writes))
    _warn_of_unclaimed_nodes(result, snapshot, options.selection)
    return result


def _mirror(result: Plan, snapshot: Snapshot, claim: Object) -> Condition | None:
    """What NodeReady should say, or None to leave it as it is."""
    if not snapshot.nodes_of(claim):
        lost = Condition(keys.NODE_READY, UNKNOWN, "NodeNotFound", "Its Node is gone")
        return lost if conditions.find(claim, keys.NODE_READY) else None
    nodes = snapshot.live_nodes_of(claim)
    if len(nodes) > 1:
        result.warn("Skipped NodeClaims that have several Nodes", objects.name(claim))
        return None
    if not nodes or not _is_pool_node(nodes[0]):
        return None
    node = nodes[0]
    if sum(not objects.is_deleting(rival) for rival in snapshot.claims_of(node)) > 1:
        result.warn("Skipped Nodes that have several NodeClaims", objects.name(node))
        return None
    if not conditions.is_true(claim, keys.INITIALIZED):
        return Condition(keys.NODE_READY, UNKNOWN, "NodeClaimNotInitialized", "The NodeClaim has yet to initialize")
    if conditions.is_true(node, keys.READY):
        return conditions.true(keys.NODE_READY)
    return Condition(keys.NODE_READY, FALSE, "NodeNotReady", f"Node {objects.name(node)} is not Ready")


def _is_pool_node(node: Object) -> bool:
    has_identity = keys.NODE_POOL_LABEL in objects.labels(node) and bool(objects.node_provider_id(node))
    return has_identity and not objects.is_deleting(node)


def _warn_of_unclaimed_nodes(result: Plan, snapshot: Snapshot, selection: Selection) -> None:
    # A selector is matched against claims, so it never selects a Node that has none.
    if selection.is_nothing or selection.label_selector:
        return
    for node in snapshot.nodes:
        name = objects.name(node)
        if _is_pool_node(node) and not snapshot.claims_of(node) and selection.admits([name], objects.pool_name(node)):
            result.warn("Skipped pool Nodes that have no NodeClaim", name)
