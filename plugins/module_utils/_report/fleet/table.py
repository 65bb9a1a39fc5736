"""The result of node_info as lines for a terminal."""

from __future__ import annotations

from datetime import datetime, timedelta

from ..._common.clock import format_duration
from ..._common.errors import Failure
from ..._common.prose import counted, shortened, some
from ..._kubernetes.objects import Object
from ..wording import pause_lines, plain, whereabouts
from . import columns, phrases
from .columns import Row

_DISPENSABLE = ("MEMORY", "CPU", "CAPACITY", "AGE", "TTL LEFT", "POOL")
_HEADING_WIDTH = 14
_MOST_IN_FLIGHT = 20
_MOST_HISTORY = 10
_MOST_EXPLAINED = 50
# The kinds that a row names beside its verdict, and what goes before the name. The verdict implies the last two.
_HOLDERS = {"Pod": "pod ", "PodDisruptionBudget": "PDB ", "PersistentVolume": "", "Finalizer": ""}


def status_table(info: Object, cluster: str = "", explain: bool = False) -> list[str]:
    if "verdicts" not in info:
        raise Failure("status_table lays out verdicts. Give node_info no fields, or have verdict among them.")
    headline = (f"{plain(str(cluster))}: " if cluster else "") + counted(info["total"], "node")
    top = [f"{headline}. {whereabouts(info)}", *columns.wrapped(" ".join(phrases.standing(info)))]
    top += [line for pause in pause_lines(phrases.pauses(info)) for line in columns.wrapped(pause, indent=2)]
    sections = [*_by_verdict(info, explain), _in_flight(info), _history(info)]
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
        rows = [_pool_cells(pool) | {"BUDGETS ALLOW": phrases.allowed_now(pool)} for pool in info["node_pools"]]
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
    objects = [name.partition("/") for name in verdict["objects"]]
    # Only those of the first kind, since a PDB's pods would be counted beside it.
    kinds = [kind for kind, _slash, _name in objects if kind in _HOLDERS][:1]
    holders = [_HOLDERS[kind] + name for kind, _slash, name in objects if kind in kinds]
    return _node_cells(node) | {
        "AGE": phrases.age(node, now) if "created" in node else "",
        "VERDICT": verdict["reason"] + (f": {some(holders, 1)}" if holders else ""),
    }


def _explained(node: Object, now: datetime) -> list[str]:
    lines = columns.wrapped(f"{phrases.title(node)}: {node['verdict']['message']}", indent=2)
    for heading, texts in phrases.explanation(node, now).items():
        lead = f"  {heading}:"
        for text in phrases.first(texts, _MOST_EXPLAINED):
            lines += columns.wrapped(text, lead.ljust(_HEADING_WIDTH))
            lead = ""
    return lines


def _in_flight(info: Object) -> list[str]:
    lines = [line for roll in info["rolls"] for line in columns.wrapped(phrases.roll(roll))]
    rows = [
        {
            "IN FLIGHT": one["node"] or one["node_claim"],
            "FOR": shortened(one["rule"], 30),
            "STAGE": one["stage"],
            "WAITS FOR": one["message"],
        }
        for one in info["in_flight"][:_MOST_IN_FLIGHT]
    ]
    more = len(info["in_flight"]) - len(rows)
    return lines + (columns.wrapping(rows) if rows else []) + ([f"{more} more are in flight."] if more else [])


def _history(info: Object) -> list[str]:
    rows = [
        {
            "LATEST": phrases.stamp(line["time"]),
            "ACTION": line["action"],
            "OF": phrases.about(line),
            "BY": line["user"].rpartition(":")[2],
            "REASON": line["reason"],
        }
        for line in info["history"][:_MOST_HISTORY]
    ]
    return columns.fitted(rows, ("BY",)) if rows else []
