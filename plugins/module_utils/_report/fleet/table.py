"""The result of node_info as lines for a terminal."""

from __future__ import annotations

from datetime import datetime, timedelta

from ..._common.clock import format_duration
from ..._common.prose import counted, shortened, some
from ..._karpenter import budgets
from ..._kubernetes.objects import Object
from ..wording import pause_lines, plain, whereabouts
from . import columns, phrases
from .columns import Row

_DISPENSABLE = ("MEMORY", "CPU", "CAPACITY", "AGE", "TTL LEFT", "POOL")
_HEADING_WIDTH = 14
# The kinds that a row names beside its verdict, and what goes before the name. The verdict implies the last two.
_HOLDERS = {"Pod": "pod ", "PodDisruptionBudget": "PDB ", "VolumeAttachment": "", "Finalizer": ""}


def status_table(info: Object, cluster: str = "", explain: bool = False) -> list[str]:
    has_verdicts = "verdicts" in info
    headline = (f"{plain(str(cluster))}: " if cluster else "") + counted(info["total"], "node")
    if info["states"] and not has_verdicts:
        headline += f" ({phrases.states(info)})"
    top = [f"{headline}. {whereabouts(info)}" if info.get("server") else headline]
    top += [line for pause in pause_lines(info.get("paused", ())) for line in columns.wrapped(pause, indent=2)]
    sections = _by_verdict(info, explain) if has_verdicts else _by_blocker(info, explain)
    if hidden := info["total"] - len(info["nodes"]):
        sections.append(
            [f"Troubled nodes come first; {hidden} more are not shown. Narrow it with karpenter_node_pools."]
        )
    return top + [line for section in sections if section for line in ("", *section)]


def _by_verdict(info: Object, explain: bool) -> list[list[str]]:
    now = phrases.moment(info["time"])
    sections = []
    if info["verdicts"]:
        sections.append(columns.wrapping([{"VERDICT": g["reason"], "NODES": g["message"]} for g in info["verdicts"]]))
    if info["node_pools"]:
        rows = [
            _pool_cells(pool) | {"BUDGETS ALLOW": f"{phrases.allowance(pool)} ({pool['message']})"}
            for pool in info["node_pools"]
        ]
        sections.append(columns.wrapping(rows))
    if info["nodes"]:
        rows = [_verdict_row(node, now) for node in info["nodes"]]
        filled = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        sections.append(columns.fitted([{heading: row[heading] for heading in filled} for row in rows], _DISPENSABLE))
    if explain:
        sections += [_explained(node, now) for node in info["nodes"]]
    elif info["states"]:
        sections.append(columns.wrapped(phrases.states(info), "States: "))
    return sections


def _pool_cells(pool: Object) -> Row:
    return {
        "POOL": pool["name"],
        "HEALTH": phrases.health(pool),
        "NODES": str(pool["nodes"]),
        "READY": str(pool["ready"]),
    }


def _node_cells(node: Object) -> Row:
    return {
        "NODE": phrases.title(node),
        "POOL": node["node_pool"] or "",
        "STATE": phrases.state(node),
        "CAPACITY": node["capacity_type"] or "",
        "CPU": phrases.usage(node, "cpu"),
        "MEMORY": phrases.usage(node, "memory"),
        "TTL LEFT": "" if node["ttl_left"] is None else format_duration(timedelta(seconds=node["ttl_left"])),
    }


def _verdict_row(node: Object, now: datetime) -> Row:
    verdict = node["verdict"]
    objects = (name.partition("/") for name in verdict["objects"])
    holders = [_HOLDERS[kind] + name for kind, _slash, name in objects if kind in _HOLDERS]
    return _node_cells(node) | {
        "AGE": phrases.age(node, now) if "created" in node else "",
        "VERDICT": verdict["reason"] + (f": {some(holders, 1)}" if holders else ""),
    }


def _explained(node: Object, now: datetime) -> list[str]:
    lines = columns.wrapped(f"{phrases.title(node)}: {node['verdict']['message']}", indent=2)
    for heading, texts in phrases.explanation(node, now).items():
        lead = f"  {heading}:"
        for text in texts:
            lines += columns.wrapped(text, lead.ljust(_HEADING_WIDTH))
            lead = ""
    return lines


def _by_blocker(info: Object, explain: bool) -> list[list[str]]:
    """For a result that was asked for without the field `verdict`."""
    sections = []
    if info["node_pools"]:
        rows = [_pool_cells(p) | {"MAY DISRUPT": _may_disrupt(p), "WHY": p["message"]} for p in info["node_pools"]]
        sections.append(columns.aligned(rows))
    if info["nodes"]:
        sections.append(columns.aligned([_node_cells(node) | {"BLOCKERS": _blockers(node)} for node in info["nodes"]]))
    if explain:
        budget_of = {pool["name"]: pool["message"] for pool in info["node_pools"]}
        sections.append([line for node in info["nodes"] for line in _blocker_messages(node, budget_of)])
    return sections


def _may_disrupt(pool: Object) -> str:
    allowed = pool["allowed"][budgets.REQUESTED]
    return "any" if allowed is None else str(allowed)


def _blockers(node: Object) -> str:
    causes = [
        blocker["reason"] + (f" {blocker['object'].partition('/')[2]}" if blocker["object"].startswith("Pod") else "")
        for blocker in sorted(node["blockers"], key=lambda blocker: blocker["reason"] in phrases.EVIDENT_BLOCKERS)
    ]
    if node["held_by_budget"]:
        causes.append("DisruptionBudget")
    return some(causes, 3)


def _blocker_messages(node: Object, budget_of: dict[str, str]) -> list[str]:
    causes = [blocker["message"] for blocker in node["blockers"]]
    if node["held_by_budget"]:
        causes.append(f"NodePool {node['node_pool']} allows no disruption now: {budget_of[node['node_pool']]}")
    return [shortened(f"{node['name']}: {cause}", 400) for cause in causes]
