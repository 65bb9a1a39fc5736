"""Relabel reserved capacity that the cloud now bills on demand."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._common.clock import format_time
from .._common.errors import InvalidOption
from .._common.parsing import shown
from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Event, Plan
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, keys, sources
from .._karpenter.fleet import Fleet
from .._kubernetes import objects
from .._kubernetes.objects import Object, edited
from .._kubernetes.sources import NODES
from . import selection
from .selection import Selection

RELABELLED = Action("relabelled", "relabelled {} as on-demand", "would relabel {} as on-demand")


class Options(NamedTuple):
    instances: Mapping[str, str]
    selection: Selection

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        instances = {}
        for provider_id, given in params["instances"].items():
            capacity_type = str(given).strip().lower().replace("_", "-")
            if capacity_type not in (keys.RESERVED, keys.ON_DEMAND, keys.SPOT):
                problem = f"{shown(given)}, given for {shown(provider_id)}, is not reserved, on-demand or spot."
                raise InvalidOption("instances", problem)
            instances[str(provider_id).strip()] = capacity_type
        return cls(instances, Selection.parse(params))


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    for claim in options.selection.claims(fleet, result):
        provider_id = claims.provider_id(claim)
        if provider_id and options.instances.get(provider_id) == keys.ON_DEMAND:
            result.add(_relabelling(fleet, claim))
    known = set(filter(None, map(claims.provider_id, fleet.claims))) if result.examined else set()
    if known and options.instances and known.isdisjoint(options.instances):
        result.warn(f"instances: no key is a NodeClaim's provider ID, such as {shown(min(known))}")
    return result


def _relabelling(fleet: Fleet, claim: Object) -> Change:
    # An unregistered Node has yet to receive the claim's labels, and will get the new ones.
    nodes = [node for node in fleet.live_nodes_of(claim) if objects.labels(node).get(keys.REGISTERED_LABEL) == "true"]
    after = _demoted(claim)
    if after is not claim:
        # The reservation's ID is about to be lost with its label.
        reservation = objects.labels(claim).get(keys.RESERVATION_ID_LABEL)
        record = json.dumps({"time": format_time(fleet.now), "reservationID": reservation})
        after = objects.with_annotation(after, keys.RESERVATION_ENDED_ANNOTATION, record)
    operations = differing(
        *(Patch(NODES, node, _demoted(node)) for node in nodes), Patch(sources.NODE_CLAIMS, claim, after)
    )
    subject = claims.subject(claim)._replace(capacity_type=keys.ON_DEMAND)
    event = Event("Normal", "ReservationEnded")
    return Change(subject, RELABELLED, event.reason, "Its instance is on-demand now", operations, event)


def _demoted(obj: Object) -> Object:
    labels = objects.labels(obj)
    if labels.get(keys.CAPACITY_TYPE_LABEL) != keys.RESERVED:
        return obj
    kept = {key: value for key, value in labels.items() if not key.startswith(keys.RESERVATION_LABEL_PREFIX)}
    return edited(obj, "metadata", labels={**kept, keys.CAPACITY_TYPE_LABEL: keys.ON_DEMAND})


STEP = Step(
    name="capacity_type",
    arguments={**selection.ARGUMENTS, "instances": {"type": "dict", "required": True}},
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS,),
    plan=plan,
)
