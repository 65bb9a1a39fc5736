"""The whole fleet as the files hold it, and the part of it that a task returns."""

from __future__ import annotations

import sys

from ..._kubernetes.objects import Object

_MOST_OBJECTS_IN_A_RESULT = 5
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


def whole(info: Object, cluster: str) -> Object:
    """Only what describes the fleet. A result also repeats its task's options, which no file may hold."""
    return {
        "cluster": cluster,
        **{key: info[key] for key in ("server", "context", "time", "paused")},
        "warnings": [str(warning) for warning in info.get("warnings", ())],
        "total": info["total"],
        "states": info["states"],
        "cordoned": len([node for node in info["nodes"] if node["cordoned"]]),
        **{key: info[key] for key in ("verdicts", "node_pools", "nodes")},
    }


def first(fleet: Object, limit: int) -> Object:
    return fleet | {"nodes": fleet["nodes"][:limit]}


def as_result(fleet: Object) -> Object:
    """AWX drops a result of over 700,000 characters, which Events and long lists of pods would soon fill."""
    nodes = []
    for node in fleet["nodes"]:
        verdict = node["verdict"] | {"objects": node["verdict"]["objects"][:_MOST_OBJECTS_IN_A_RESULT]}
        nodes.append({name: value for name, value in node.items() if name != "events"} | {"verdict": verdict})
    result = fleet | {"nodes": nodes}
    if not result["warnings"]:
        del result["warnings"]
    return result
