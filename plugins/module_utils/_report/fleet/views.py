"""The whole fleet as the files hold it, and the part of it that a task returns."""

from __future__ import annotations

import sys

from ..._kubernetes.objects import Object

_MOST_OBJECTS_IN_A_RESULT = 5
_MOST_LINES_IN_A_RESULT = 50
_SELECTION = ("names", "node_pools", "label_selectors", "node_classes")
# node_info puts troubled nodes first only when it has a limit.
EVERY_NODE = {
    "limit": sys.maxsize,
    "fields": [
        "node",
        "node_claim",
        "node_pool",
        "state",
        "cordoned",
        "capacity_type",
        "instance_type",
        "zone",
        "created",
        "expires",
        "allocatable",
        "pod_requests",
        "ttl_left",
        "drifted",
        "paused",
        "verdict",
        "blockers",
        "held_by_budget",
        "events",
    ],
}


def whole(info: Object, cluster: str, options: Object) -> Object:
    """Only what describes the fleet. A result also repeats its task's options, which no file may hold."""
    return {
        "cluster": cluster,
        **{key: info[key] for key in ("server", "context", "time", "paused", "karpenter")},
        "selection": {key: options[key] for key in _SELECTION if options.get(key) is not None},
        "warnings": [str(warning) for warning in info.get("warnings", ())],
        "total": info["total"],
        "states": info["states"],
        "cordoned": len([node for node in info["nodes"] if node["cordoned"]]),
        **{key: info[key] for key in ("verdicts", "rules", "rolls", "in_flight", "history", "node_pools", "nodes")},
    }


def first(fleet: Object, limit: int) -> Object:
    return fleet | {"nodes": fleet["nodes"][:limit]}


def as_result(fleet: Object) -> Object:
    """AWX drops a result of over 700,000 characters, which Events and long lists of pods would soon fill."""
    nodes = []
    for node in fleet["nodes"]:
        verdict = node["verdict"] | {"objects": node["verdict"]["objects"][:_MOST_OBJECTS_IN_A_RESULT]}
        nodes.append({name: value for name, value in node.items() if name != "events"} | {"verdict": verdict})
    result = fleet | {"nodes": nodes, **{key: fleet[key][:_MOST_LINES_IN_A_RESULT] for key in ("history", "in_flight")}}
    if not result["warnings"]:
        del result["warnings"]
    return result
