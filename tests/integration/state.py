"""What a cluster holds, in a form that two runs can be compared by."""

import json

from ..looks import annotations, conditions, labels, taint_keys
from ..sandbox.builders import DISRUPTED, MARK

RESERVATION_ENDED = "nodeops.karpenter/reservation-ended"
KINDS = ("Node", "NodeClaim", "NodePool")


def versions(cluster):
    """Equal only if nothing was written."""
    return {
        obj["metadata"]["uid"]: obj["metadata"]["resourceVersion"]
        for kind in (*KINDS, "Event")
        for obj in cluster.list(kind)
    }


def end_state(cluster):
    """Everything but times and identifiers."""
    return {(kind, obj["metadata"]["name"]): _timeless(obj) for kind in KINDS for obj in cluster.list(kind)}


def tainted(cluster, key=DISRUPTED):
    return [node["metadata"]["name"].removeprefix("node-") for node in cluster.list("Node") if key in taint_keys(node)]


def events(cluster):
    return sorted((event["involvedObject"]["name"], event["reason"]) for event in cluster.list("Event"))


def by_name(entries, field):
    return {entry["name"]: entry[field] for entry in entries}


def _timeless(obj):
    notes = dict(annotations(obj))
    if MARK in notes:
        notes[MARK] = json.loads(notes[MARK]) | {"timeAdded": None}
    if RESERVATION_ENDED in notes:
        notes[RESERVATION_ENDED] = json.loads(notes[RESERVATION_ENDED]) | {"time": None}
    return {
        "labels": labels(obj),
        "annotations": notes,
        "finalizers": obj["metadata"].get("finalizers"),
        "owners": [owner["name"] for owner in obj["metadata"].get("ownerReferences", [])],
        "deleting": "deletionTimestamp" in obj["metadata"],
        "taints": sorted(taint_keys(obj)),
        "conditions": {type_: (entry["status"], entry["reason"]) for type_, entry in conditions(obj).items()},
        "nodeName": obj.get("status", {}).get("nodeName"),
    }
