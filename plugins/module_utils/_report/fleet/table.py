"""The result of node_info as two aligned tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from ..._common.clock import format_duration
from ..._common.prose import counted, shortened, some
from ..._karpenter import budgets
from ..._kubernetes import quantities
from ..._kubernetes.objects import Object

_HEALTH = {"True": "healthy", "False": "UNHEALTHY", "Unknown": "unknown"}
# The STATE column implies these, so they give way to the others.
_EVIDENT = ("NotManaged", "NoNode", "NotInitialized", "Deleting")
_GIB = 2**30


def status_table(info: Object, cluster: str = "", explain: bool = False) -> list[str]:
    states = ", ".join(f"{count} {state}" for state, count in Counter(dict(info["states"])).most_common())
    lines = [(f"{cluster}: " if cluster else "") + counted(info["total"], "node") + (f" ({states})" if states else "")]
    if info["node_pools"]:
        header = ("POOL", "HEALTH", "NODES", "READY", "MAY DISRUPT", "WHY")
        lines += ["", *_aligned([header, *map(_pool_row, info["node_pools"])])]
    if info["nodes"]:
        columns = ("NODE", "POOL", "STATE", "CAPACITY", "CPU", "MEMORY", "TTL LEFT", "BLOCKERS")
        lines += ["", *_aligned([columns, *map(_node_row, info["nodes"])])]
    budget_of = {pool["name"]: pool["message"] for pool in info["node_pools"]}
    if explain and (causes := [line for node in info["nodes"] for line in _explanations(node, budget_of)]):
        lines += ["", *causes]
    if hidden := info["total"] - len(info["nodes"]):
        lines += ["", f"Troubled nodes come first; {hidden} more are not shown. Narrow it with karpenter_node_pools."]
    return lines


def _pool_row(pool: Object) -> Sequence[str]:
    allowed = pool["allowed"][budgets.REQUESTED]
    health = _HEALTH[pool["health"]] + (f" ({pool['health_reason']})" if pool["health"] == "False" else "")
    return (
        pool["name"],
        health if pool["exists"] else "no NodePool",
        str(pool["nodes"]),
        str(pool["ready"]),
        "any" if allowed is None else str(allowed),
        pool["message"],
    )


def _node_row(node: Object) -> Sequence[str]:
    return (
        # Until they register, several Nodes can go by one claim's name.
        node["name"] + (f" ({node['node']})" if node["node"] not in (None, node["name"]) else ""),
        node["node_pool"] or "-",
        node["state"],
        node["capacity_type"] or "-",
        _usage(node, "cpu", 1, ""),
        _usage(node, "memory", _GIB, "Gi"),
        "-" if node["ttl_left"] is None else format_duration(timedelta(seconds=node["ttl_left"])),
        _blockers(node) or "-",
    )


def _usage(node: Object, resource: str, unit: int, suffix: str) -> str:
    if resource not in node["allocatable"]:
        return "-"
    amounts = (quantities.parse(node[side].get(resource, 0)) for side in ("pod_requests", "allocatable"))
    return "/".join(f"{round(amount / unit / quantities.ONE, 1):g}" for amount in amounts) + suffix


def _blockers(node: Object) -> str:
    causes = [
        blocker["reason"] + (f" {blocker['object'].partition('/')[2]}" if blocker["object"].startswith("Pod") else "")
        for blocker in sorted(node["blockers"], key=lambda blocker: blocker["reason"] in _EVIDENT)
    ]
    return some(causes + ["DisruptionBudget"] * node["held_by_budget"], 3)


def _explanations(node: Object, budget_of: dict[str, str]) -> list[str]:
    causes = [blocker["message"] for blocker in node["blockers"]]
    if node["held_by_budget"]:
        causes.append(f"NodePool {node['node_pool']} allows no disruption now: {budget_of[node['node_pool']]}")
    return [shortened(f"{node['name']}: {cause}", 400) for cause in causes]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[shortened(cell, 200) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]
