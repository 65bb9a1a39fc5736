"""Give running Nodes a claim each, and hand Nodes back. No pod moves either way."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import Failure, InvalidOption
from .._common.parsing import AnyCase
from .._common.prose import some
from .._engine.operations import Create, Delete, Patch, differing
from .._engine.plan import Action, Change, Event, Plan, Then
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, keys, launches, sources, status, templates
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._kubernetes import conditions, objects
from .._kubernetes.objects import Object, edited
from .._kubernetes.sources import NODES
from .._outage import marks
from .._outage.flights import FLIGHTS
from .._outage.sizes import KEPT
from . import claim_status, hosts, registration, selection
from .control import Control, ControlOptions
from .hosts import HOSTS

ADOPTED = Action("adopted", "adopted {}", "would adopt {}")
HANDED_BACK = Action("handed_back", "handed back {}", "would hand back {}")

_OUR_LABELS = (keys.NODE_POOL_LABEL, keys.REGISTERED_LABEL, keys.INITIALIZED_LABEL)


class Options(NamedTuple):
    names: frozenset[str]
    node_pool: str
    present: bool
    control: ControlOptions

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        pool, present = (params["node_pool"] or "").strip().lower(), params["state"] == "present"
        if present and not pool:
            raise InvalidOption("node_pool", "give the pool that the Nodes are to join.")
        return cls(parsing.names(params["names"]) or frozenset(), pool, present, ControlOptions.parse(params))


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(then=Then.READ_AGAIN), Fleet(snapshot)
    control = Control(fleet, result, options.control)
    machines = [
        one for one in fleet.machines if one.node and not options.names.isdisjoint((one.node_name, one.claim_name))
    ]
    unknown = options.names - {name for one in machines for name in (one.node_name, one.claim_name)}
    if unknown and not snapshot.progress.attempted:
        raise InvalidOption("names", f"no Node is called {some(sorted(unknown))}. Nothing was changed.")
    result.examined = {machine.key for machine in machines}
    # Every Node is checked before the first is written to.
    for machine in machines:
        if options.present:
            _adopt(result, fleet, control, machine, options.node_pool)
        else:
            _hand_back(result, fleet, control, machine, options.node_pool)
    result.add(fleet.ledger.change())
    return result


def _adopt(result: Plan, fleet: Fleet, control: Control, machine: Machine, pool_name: str) -> None:
    node, pool = machine.node or {}, fleet.pool(pool_name)
    if pool is None:
        raise InvalidOption("node_pool", f"no NodePool is called {parsing.shown(pool_name)}.")
    claim = machine.claim or _unfinished_claim(fleet, node)
    if claim and claims.pool_name(claim) == pool_name and not launches.is_adopted(claim):
        return
    if problem := _why_not_adopt(fleet, control, machine, claim, pool):
        raise Failure(f"Cannot adopt Node {machine.node_name}: {problem}.")
    provider_id = claims.node_provider_id(node) or hosts.provider_id(machine.node_name)
    message = f"It joins pool {pool_name}, as the machine {provider_id}"
    if claim is None:
        _need_a_pause(fleet, pool_name)
        for host in _reservations(fleet, machine):
            fleet.ledger.drop(HOSTS, host)
        operations = (Create(sources.NODE_CLAIMS, _claim_for(node, pool)),)
        result.add(
            Change(
                machine.subject, ADOPTED, "Requested", message, operations, record=machine.record("adopted", pool_name)
            )
        )
        return
    served = edited(claim, "status", providerID=provider_id, nodeName=machine.node_name)
    for type_ in status.CLAIM_DEPENDENTS:
        served = claim_status.with_condition(served, conditions.true(type_), fleet.now)
    tied = objects.with_label(registration.tied_to(node, claim), keys.INITIALIZED_LABEL, "true")
    patches = (
        Patch(sources.NODE_CLAIMS, claim, served),
        Patch(NODES, node, edited(tied, "spec", providerID=provider_id)),
    )
    result.add(Change(machine.subject, ADOPTED, "Requested", message, differing(*patches), Event("Normal", "Adopted")))


def _reservations(fleet: Fleet, machine: Machine) -> list[str]:
    own = (machine.provider_id.lower(), hosts.provider_id(machine.node_name))
    return [host for host in fleet.ledger[HOSTS] if hosts.provider_id(host).lower() in own]


def _unfinished_claim(fleet: Fleet, node: Object) -> Object | None:
    named = (claim for claim in fleet.claims if objects.name(claim) == objects.name(node))
    return next((claim for claim in named if _note(claim).get("node") == objects.uid(node)), None)


def _why_not_adopt(fleet: Fleet, control: Control, machine: Machine, claim: Object | None, pool: Object) -> str | None:
    name = objects.name(pool)
    provider_id = claims.node_provider_id(machine.node or {}) or hosts.provider_id(machine.node_name)
    others = [
        obj
        for obj in fleet.claims_with(provider_id) + fleet.nodes_with(provider_id)
        if obj not in (claim, machine.node)
    ]
    if controller := control.of_pool(pool):
        return f"pool {name} is left to {controller}"
    if machine.leaving or (claim and (objects.is_deleting(claim) or launches.is_being_handed_back(claim))):
        return "it is being deleted or handed back"
    if (claims.pool_name(claim or machine.node or {}) or name) != name:
        return f"it is in pool {claims.pool_name(claim or machine.node or {})}"
    if not machine.labels.keys().isdisjoint(keys.CONTROL_PLANE_LABELS):
        return "it runs the control plane, which no rule or repair may take away"
    if others:
        return f"{objects.name(others[0])} has the provider ID {provider_id} too"
    reserving = (fleet.claim_by_uid(fleet.ledger[HOSTS][host].uid) for host in _reservations(fleet, machine))
    if claim is None and (rival := next(filter(None, reserving), None)):
        return f"its server is reserved for NodeClaim {objects.name(rival)}. Mend that launch, or delete that claim"
    if claim is None and machine.node_name in map(objects.name, fleet.claims):
        return "another NodeClaim has its name"
    if claim is None and not machine.ready:
        return "it is not Ready"
    return None


def _claim_for(node: Object, pool: Object) -> Object:
    """With no taint that the Node could be given, and with no hash, so that it never drifts."""
    own = objects.labels(node)
    labels = {key: own.get(key, value) for key, value in templates.labels(pool).items()}
    added = sorted({*labels, keys.INSTANCE_TYPE_LABEL} - own.keys())
    note = json.dumps({"node": objects.uid(node), "labels": added})
    claim = templates.claim(pool, objects.name(node))
    claim = edited(claim, "metadata", labels=labels, annotations={keys.ADOPTED_ANNOTATION: note})
    return edited(claim, "spec", taints=None, startupTaints=None)


def _hand_back(result: Plan, fleet: Fleet, control: Control, machine: Machine, pool_name: str) -> None:
    node = machine.node or {}
    claim = machine.claim or _unfinished_claim(fleet, node)
    if claim is None:
        return
    if problem := _why_not_hand_back(fleet, control, Machine(node, claim), pool_name):
        raise Failure(f"Cannot hand back Node {machine.node_name}: {problem}.")
    message = f"It leaves pool {claims.pool_name(claim)}, and keeps its pods"
    reserved = [host for host, record in fleet.ledger[HOSTS].items() if record.uid == objects.uid(claim)]
    if not launches.is_being_handed_back(claim):
        _need_a_pause(fleet, claims.pool_name(claim))
        # Otherwise registration would make the claim the Node's owner again.
        marked = objects.with_annotation(
            claim, keys.ADOPTED_ANNOTATION, json.dumps({**_note(claim), "handingBack": True})
        )
        result.add(
            Change(machine.subject, HANDED_BACK, "Requested", message, (Patch(sources.NODE_CLAIMS, claim, marked),))
        )
    elif operations := differing(Patch(NODES, node, _untied(node, claim))):
        result.add(
            Change(machine.subject, HANDED_BACK, "Requested", message, operations, Event("Normal", "HandedBack"))
        )
    elif reserved:
        fleet.ledger.drop(HOSTS, reserved[0])
    else:
        unheld = differing(
            Patch(sources.NODE_CLAIMS, claim, objects.without_finalizer(claim, keys.TERMINATION_FINALIZER))
        )
        record = Machine(node, claim).record(HANDED_BACK.name, "Requested")
        result.add(
            Change(
                machine.subject,
                HANDED_BACK,
                "Requested",
                message,
                (*unheld, Delete(sources.NODE_CLAIMS, claim)),
                record=record,
            )
        )


def _why_not_hand_back(fleet: Fleet, control: Control, machine: Machine, pool_name: str) -> str | None:
    claim = machine.claim or {}
    if controller := control.of_machine(machine):
        return f"it is left to {controller}"
    if pool_name not in ("", claims.pool_name(claim)):
        return f"it is in pool {claims.pool_name(claim)}"
    if machine.leaving or machine.uid in fleet.ledger[FLIGHTS] or marks.has_any(machine):
        return "it is leaving, or in flight. Pause its pool, and run a pass, which calls off what it can"
    if len(fleet.nodes_of(claim)) > 1:
        return "its claim has several Nodes, and the others would be deleted with it"
    return None


def _untied(node: Object, claim: Object) -> Object:
    added = _note(claim).get("labels")
    ours = {*_OUR_LABELS, *(map(str, added) if isinstance(added, list) else ())}
    return edited(
        objects.without_finalizer(node, keys.TERMINATION_FINALIZER),
        "metadata",
        ownerReferences=[owner for owner in objects.owners(node) if owner["uid"] != objects.uid(claim)],
        labels={key: value for key, value in objects.labels(node).items() if key not in ours},
    )


def _need_a_pause(fleet: Fleet, pool_name: str) -> None:
    if pool_name in fleet.ledger[KEPT] and not fleet.pauses.over(pool_name):
        raise Failure(
            f"Pool {pool_name} is kept at its size, so scaling would undo this. Pause the pool, run this again, "
            "set its replicas to match, and resume."
        )


def _note(claim: Object) -> Object:
    return objects.json_annotation(claim, keys.ADOPTED_ANNOTATION) or {}


STEP = Step(
    name="adoption",
    arguments={
        "names": {**selection.NAMES, "required": True},
        "node_pool": {"type": "str"},
        "state": {"type": "str", "choices": AnyCase(["present", "absent"]), "default": "present"},
        "controlled_node_classes": selection.NAMES,
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
)
