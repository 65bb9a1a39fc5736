"""Tie each claim to the Node that joined for it."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._common.prose import some
from .._model import conditions, keys, objects, sources, taints
from .._model.conditions import FALSE, UNKNOWN, Condition
from .._model.objects import Object, edited
from .._model.plan import Change, Plan, Subject, Waiting, Write, differing
from .._model.snapshot import Snapshot
from . import claim_status, leader
from .selection import Selection


class Options(NamedTuple):
    selection: Selection = Selection()
    missing_taint: str = "register"
    sync_startup_taints: bool = True
    defer_to_karpenter: bool = True

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(
            Selection.parse(params),
            params["missing_taint"],
            params["sync_startup_taints"],
            params["defer_to_karpenter"],
        )


def plan(snapshot: Snapshot, options: Options, now: datetime) -> Plan:
    result = Plan()
    claims = options.selection.claims(snapshot, result)
    result.returned = {"unfinished": sum(not _is_finished(claim) for claim in claims)}
    for claim in claims:
        registered = conditions.read(claim, keys.REGISTERED)
        if registered.status != UNKNOWN:
            claim_status.refresh(result, claim, keys.REGISTERED, now)
        elif registered.reason == "RegistrationHookPending":
            message = f"Karpenter's registration hooks have not finished: {registered.message}"
            result.waiting.append(Waiting(Subject.of_claim(claim), registered.reason, message))
        else:
            _decide(result, snapshot, claim, options, now)
    if options.defer_to_karpenter:
        leader.defer(snapshot, result, now)
    return result


def _is_finished(claim: Object) -> bool:
    stages = (keys.REGISTERED, keys.INITIALIZED)
    return all(conditions.is_true(claim, stage) and not conditions.is_stale(claim, stage) for stage in stages)


def _decide(result: Plan, snapshot: Snapshot, claim: Object, options: Options, now: datetime) -> None:
    nodes = snapshot.live_nodes_of(claim)
    if not nodes:
        claim_status.keep_waiting(result, claim, _node_not_found(snapshot, claim), now)
        return
    if len(nodes) > 1:
        message = f"Several Nodes have its provider ID: {some([objects.name(node) for node in nodes])}"
        result.add(_rejection(claim, "MultipleNodesFound", message, now))
        result.warn("Several Nodes share the provider ID of", objects.name(claim))
        return
    node = nodes[0]
    if keys.REGISTERED_LABEL not in objects.labels(node) and not taints.find(taints.of(node), taints.UNREGISTERED):
        if options.missing_taint == "reject":
            message = f"Node {objects.name(node)} joined without the {keys.UNREGISTERED_TAINT} taint"
            result.add(_rejection(claim, "UnregisteredTaintNotFound", message, now))
            return
        warning = f"Pods may have landed early on Nodes that joined without the {keys.UNREGISTERED_TAINT} taint"
        result.warn(warning, objects.name(node))
    result.add(_registration(snapshot, claim, node, options, now))


def _node_not_found(snapshot: Snapshot, claim: Object) -> Condition:
    if not objects.claim_provider_id(claim):
        message = "It has no provider ID yet"
    elif snapshot.nodes_of(claim):
        message = "Its Node is being deleted"
    else:
        message = "No Node has joined with its provider ID"
    return Condition(keys.REGISTERED, UNKNOWN, "NodeNotFound", message)


def _rejection(claim: Object, reason: str, message: str, now: datetime) -> Change:
    write = claim_status.condition_write(claim, Condition(keys.REGISTERED, FALSE, reason, message), now)
    return Change(Subject.of_claim(claim), "rejected", reason, message, (write,))


def _registration(snapshot: Snapshot, claim: Object, node: Object, options: Options, now: datetime) -> Change:
    registered = conditions.with_condition(claim, conditions.true(keys.REGISTERED), now, conditions.CLAIM_DEPENDENTS)
    writes = differing(
        Write(sources.NODES, node, _synced(node, claim, options)),
        Write(sources.NODE_CLAIMS, claim, edited(registered, "status", nodeName=objects.name(node))),
    )
    pool = claim_status.pool_of(snapshot, claim)
    healthy = conditions.true(keys.NODE_REGISTRATION_HEALTHY)
    return Change(
        Subject.of_claim(claim),
        "registered",
        keys.REGISTERED,
        f"Node {objects.name(node)} has joined",
        writes,
        pool_change=claim_status.pool_health_change(pool, healthy, now) if pool else None,
    )


def _synced(node: Object, claim: Object, options: Options) -> Object:
    finalizers = node["metadata"].get("finalizers") or []
    with_metadata = edited(
        node,
        "metadata",
        finalizers=finalizers
        if keys.TERMINATION_FINALIZER in finalizers
        else [*finalizers, keys.TERMINATION_FINALIZER],
        ownerReferences=_owned_by(claim, objects.owners(node)),
        labels={**objects.labels(node), **objects.labels(claim), keys.REGISTERED_LABEL: "true"},
        annotations={**objects.annotations_of(node), **objects.annotations_of(claim)},
    )
    merged = taints.merged(taints.of(node), _taints_to_sync(node, claim, options))
    return edited(with_metadata, "spec", taints=taints.without(merged, taints.UNREGISTERED))


def _owned_by(claim: Object, owners: list[Object]) -> list[Object]:
    identity = {"apiVersion": sources.KARPENTER_API, "kind": "NodeClaim", "uid": claim["metadata"]["uid"]}
    if any(identity.items() <= owner.items() for owner in owners):
        return owners
    return [*owners, {**identity, "name": objects.name(claim), "blockOwnerDeletion": True}]


def _taints_to_sync(node: Object, claim: Object, options: Options) -> list[Object]:
    labels = objects.labels(node)
    # A Node with the label was synced before, and an agent may have lifted a startup taint since.
    if keys.REGISTERED_LABEL in labels or labels.get(keys.DO_NOT_SYNC_TAINTS_LABEL) == "true":
        return []
    return taints.of(claim) + (taints.startup(claim) if options.sync_startup_taints else [])
