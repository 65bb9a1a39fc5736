"""Relabel reserved capacity that the cloud now bills on demand."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._common.errors import InvalidOption
from .._common.parsing import shown
from .._model import keys, objects, sources
from .._model.objects import Object, edited
from .._model.plan import Change, Plan, Subject, Write, differing
from .._model.snapshot import Snapshot
from .selection import Selection


class Options(NamedTuple):
    instances: Mapping[str, str]
    selection: Selection = Selection()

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


def plan(snapshot: Snapshot, options: Options, now: datetime) -> Plan:
    result = Plan()
    for claim in options.selection.claims(snapshot, result):
        provider_id = objects.claim_provider_id(claim)
        if not provider_id or options.instances.get(provider_id) != keys.ON_DEMAND:
            continue
        # An unregistered Node has yet to receive the claim's labels, and will get the new ones.
        nodes = [
            node for node in snapshot.live_nodes_of(claim) if objects.labels(node).get(keys.REGISTERED_LABEL) == "true"
        ]
        writes = differing(
            *(Write(sources.NODES, node, _demoted(node)) for node in nodes),
            Write(sources.NODE_CLAIMS, claim, _demoted(claim)),
        )
        subject = Subject.of_claim(claim)._replace(capacity_type=keys.ON_DEMAND)
        result.add(Change(subject, "relabelled", "ReservationEnded", "Its instance is on-demand now", writes))
    known = set(filter(None, map(objects.claim_provider_id, snapshot.claims))) if result.examined else set()
    if known and options.instances and known.isdisjoint(options.instances):
        result.warn(f"instances: no key is a NodeClaim's provider ID, such as {shown(min(known))}")
    return result


def _demoted(obj: Object) -> Object:
    labels = objects.labels(obj)
    if labels.get(keys.CAPACITY_TYPE_LABEL) != keys.RESERVED:
        return obj
    kept = {key: value for key, value in labels.items() if not key.startswith(keys.RESERVATION_LABEL_PREFIX)}
    return edited(obj, "metadata", labels={**kept, keys.CAPACITY_TYPE_LABEL: keys.ON_DEMAND})
