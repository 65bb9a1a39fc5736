"""Tie each claim to the Node that joined for it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._common.parsing import AnyCase
from .._common.prose import some
from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Event, Plan, Waiting
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, keys, launches, readiness, sources, status
from .._karpenter.fleet import Fleet, seniority
from .._kubernetes import conditions, objects, taints
from .._kubernetes.conditions import FALSE, UNKNOWN, Condition
from .._kubernetes.objects import Object, edited
from .._kubernetes.sources import NODES
from . import claim_status, deletions, pool_health, recreated, selection
from .control import DEFER_ARGUMENTS, Control, ControlOptions
from .selection import Selection

REGISTERED = Action("registered", "registered {}", "would register {}")
REJECTED = Action("rejected", "rejected {}", "would reject {}")
RESYNCED = Action("resynced", "synced the new Node of {}", "would sync the new Node of {}")

PROVIDER_ID_IN_USE = "ProviderIDInUse"
# Karpenter stops for the whole cluster when it meets a pool's Node that has no instance type.
_LEAST_LABELS = {keys.INSTANCE_TYPE_LABEL: "unknown"}
_FOR_THE_CLAIM_ALONE = (
    *(keys.LAUNCH_ANNOTATION, keys.ADOPTED_ANNOTATION, keys.INHERITED_ANNOTATION, keys.LEAVING_ANNOTATION),
    *(keys.TEMPLATE_HASH_ANNOTATION, keys.RETIRING_ANNOTATION),
)


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    missing_taint: str
    sync_startup_taints: bool

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(
            Selection.parse(params),
            ControlOptions.parse(params),
            params["missing_taint"],
            params["sync_startup_taints"],
        )


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    selected = options.selection.claims(fleet, result)
    selected = [claim for claim in selected if not launches.is_being_handed_back(claim)]
    joined = [claim for claim in selected if conditions.is_true(claim, keys.REGISTERED)]
    undecided = []
    for claim in selected:
        registered = conditions.read(claim, keys.REGISTERED)
        if registered.status != UNKNOWN:
            claim_status.refresh(result, claim, keys.REGISTERED, fleet.now)
        elif registered.reason == "RegistrationHookPending":
            message = f"Karpenter's registration hooks have not finished: {registered.message}"
            result.waiting.append(Waiting(claims.subject(claim), registered.reason, message))
        else:
            undecided.append(claim)
    control = Control(fleet, result, options.control)
    if any(map(claims.provider_id, undecided)):
        # So that the Lease shows a Karpenter that started while the Nodes were listed.
        control.need(after=NODES)
    for claim in undecided:
        _decide(result, fleet, claim, options)
    control.defer(selected)

    for claim, node in recreated.lacking(fleet, joined, keys.REGISTERED_LABEL):
        if control.of_claim(claim):
            warning = (
                "These Nodes have lost the registered label. Their controller does not restore it, and we leave them"
            )
            result.warn(warning, objects.name(node))
        else:
            result.add(_resync(claim, node, options))
    return result


def _decide(result: Plan, fleet: Fleet, claim: Object, options: Options) -> None:
    nodes = fleet.nodes_joined_for(claim)
    if rival := _rival(fleet, claim, nodes):
        message = f"Its provider ID is still that of {rival}"
        _keep_waiting(result, fleet, claim, PROVIDER_ID_IN_USE, message)
        result.warn("Another machine still has the provider ID of", objects.name(claim))
    elif not nodes:
        _keep_waiting(result, fleet, claim, "NodeNotFound", _why_no_node(fleet, claim))
    elif len(nodes) > 1:
        message = f"Several Nodes have its provider ID: {some([objects.name(node) for node in nodes])}"
        result.add(_rejection(fleet, claim, "MultipleNodesFound", message))
        result.warn("Several Nodes share the provider ID of", objects.name(claim))
    elif not _joined_untainted(nodes[0]):
        result.add(_registration(fleet, claim, nodes[0], options))
    else:
        message = f"Node {objects.name(nodes[0])} joined without the {keys.UNREGISTERED_TAINT} taint"
        if options.missing_taint == "reject":
            result.add(_rejection(fleet, claim, "UnregisteredTaintNotFound", message))
            return
        warning = f"Pods may have landed early on Nodes that joined without the {keys.UNREGISTERED_TAINT} taint"
        result.warn(warning, objects.name(nodes[0]))
        event = Event("Warning", "UnregisteredTaintMissing", message)
        result.add(_registration(fleet, claim, nodes[0], options)._replace(event=event))


def _rival(fleet: Fleet, claim: Object, nodes: list[Object]) -> str | None:
    """What has the Node. Of several claims that have none yet, the oldest is to have it."""
    if not nodes:
        return fleet.rival_of(claim)
    owner = fleet.claim_of(nodes[0]) or min(fleet.claims_with(claims.provider_id(claim)), key=seniority)
    return None if owner is claim else f"NodeClaim {objects.name(owner)}"


def _joined_untainted(node: Object) -> bool:
    has_taint = taints.find(taints.of(node), readiness.UNREGISTERED) is not None
    return not has_taint and keys.REGISTERED_LABEL not in objects.labels(node)


def _keep_waiting(result: Plan, fleet: Fleet, claim: Object, reason: str, message: str) -> None:
    condition = Condition(keys.REGISTERED, UNKNOWN, reason, message)
    after = claim_status.with_condition(claim, condition, fleet.now)
    # While the other claim had the server, this one could not have registered. Its TTL starts now.
    if conditions.read(claim, keys.REGISTERED).reason == PROVIDER_ID_IN_USE and reason != PROVIDER_ID_IN_USE:
        after = status.with_clock_restarted(after, keys.REGISTERED, fleet.now)
    claim_status.keep_waiting(result, Patch(sources.NODE_CLAIMS, claim, after), condition)


def _why_no_node(fleet: Fleet, claim: Object) -> str:
    # A claim that has no provider ID is judged without the Nodes, which are the longest list.
    if claims.provider_id(claim) and (node := deletions.namesake(fleet, claim)):
        return deletions.why_untied(node, claim)
    if not claims.provider_id(claim):
        return "It has no provider ID yet"
    if fleet.live_nodes_with(claims.provider_id(claim)):
        return "The Node with its provider ID has been silent since before its launch"
    if fleet.nodes_with(claims.provider_id(claim)):
        return "Its Node is being deleted"
    return "No Node has joined with its provider ID"


def _rejection(fleet: Fleet, claim: Object, reason: str, message: str) -> Change:
    patch = claim_status.condition_patch(claim, Condition(keys.REGISTERED, FALSE, reason, message), fleet.now)
    return Change(claims.subject(claim), REJECTED, reason, message, (patch,))


def _registration(fleet: Fleet, claim: Object, node: Object, options: Options) -> Change:
    registered = claim_status.with_condition(claim, conditions.true(keys.REGISTERED), fleet.now)
    operations = differing(
        Patch(NODES, node, _synced(node, claim, options)),
        Patch(sources.NODE_CLAIMS, claim, edited(registered, "status", nodeName=objects.name(node))),
    )
    pool = fleet.pool_of(claim)
    return Change(
        claims.subject(claim),
        REGISTERED,
        keys.REGISTERED,
        f"Node {objects.name(node)} has joined",
        operations,
        pool_change=pool_health.after_registration(pool, fleet.now) if pool else None,
    )


def _resync(claim: Object, node: Object, options: Options) -> Change:
    # The first write is sent even if it changes nothing. A Node that named a claim which has gone would be collected.
    operations = (
        Patch(sources.NODE_CLAIMS, claim, edited(claim, "status", nodeName=objects.name(node))),
        Patch(NODES, node, _synced(node, claim, options)),
    )
    message = f"Node {objects.name(node)} was created again, without the claim's labels"
    return Change(claims.subject(claim), RESYNCED, "NodeRecreated", message, operations)


def tied_to(node: Object, claim: Object) -> Object:
    return edited(
        objects.with_finalizer(node, keys.TERMINATION_FINALIZER),
        "metadata",
        ownerReferences=_owned_by(claim, objects.owners(node)),
        labels={**_LEAST_LABELS, **objects.labels(node), **objects.labels(claim), keys.REGISTERED_LABEL: "true"},
    )


def _synced(node: Object, claim: Object, options: Options) -> Object:
    own = objects.annotations_of(claim)
    notes = {key: value for key, value in own.items() if key not in _FOR_THE_CLAIM_ALONE}
    with_metadata = edited(tied_to(node, claim), "metadata", annotations={**objects.annotations_of(node), **notes})
    merged = taints.merged(taints.of(node), _taints_to_sync(node, claim, options))
    return edited(with_metadata, "spec", taints=taints.without(merged, readiness.UNREGISTERED))


def _owned_by(claim: Object, owners: list[Object]) -> list[Object]:
    identity = {"apiVersion": sources.KARPENTER_API, "kind": "NodeClaim", "uid": objects.uid(claim)}
    if any(identity.items() <= owner.items() for owner in owners):
        return owners
    return [*owners, {**identity, "name": objects.name(claim), "blockOwnerDeletion": True}]


def _taints_to_sync(node: Object, claim: Object, options: Options) -> list[Object]:
    labels = objects.labels(node)
    # A Node with the label was synced before, and an agent may have lifted a startup taint since.
    if keys.REGISTERED_LABEL in labels or labels.get(keys.DO_NOT_SYNC_TAINTS_LABEL) == "true":
        return []
    # The agents of a machine that registered before may have started already, and never lift their taints again.
    if not options.sync_startup_taints or conditions.is_true(claim, keys.REGISTERED):
        return taints.of(claim)
    return taints.of(claim) + readiness.startup_taints(claim)


STEP = Step(
    name="registration",
    arguments={
        **selection.ARGUMENTS,
        **DEFER_ARGUMENTS,
        "missing_taint": {"type": "str", "choices": AnyCase(["register", "reject"]), "default": "register"},
        "sync_startup_taints": {"type": "bool", "default": True},
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS,),
    plan=plan,
)
