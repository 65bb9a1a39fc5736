"""The results of a pass's tasks, gathered into one document."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._kubernetes.objects import Object

_LISTS = ("changes", "waiting", "errors")
# What some steps return beside the common result, and reports show.
_EXTRAS = ("rules", "in_flight", "leaving", "node_pools", "hosts_out_of_use", "would_attempt", "due")


def build(
    results: Mapping[str, Any],
    *,
    cluster: str,
    check_mode: bool,
    duration: float | None,
    most_entries: int,
    warnings: Sequence[str] = (),
    pool_health: Mapping[str, str] | None = None,
) -> Object:
    ran = {name: result for name, result in results.items() if result and not result.get("skipped")}
    steps = {name: _step(result, most_entries) for name, result in ran.items() if _is_worth_a_line(result)}
    connected = [result for result in ran.values() if result.get("server")] or [{}]
    # A step that failed may not have got as far as the pools.
    pauses = [result["paused"] for result in ran.values() if result.get("paused")] or [()]
    return {
        "server": connected[0].get("server", ""),
        "context": connected[0].get("context", ""),
        "cluster": cluster,
        "paused": [dict(pause) for pause in pauses[-1]],
        "check_mode": check_mode,
        "changed": any(step["changed"] for step in steps.values()),
        "failed": any(step["failed"] for step in steps.values()),
        "duration": duration,
        "counts": {
            "changed": sum(step["counts"]["changed"] for step in steps.values()),
            "waiting": len({machine for name in steps for machine in ran[name].get("waiting_machines", ())}),
            "errors": sum(step["counts"]["errors"] for step in steps.values()),
        },
        "warnings": list(warnings),
        "steps": steps,
        "pool_health": dict(pool_health or {}),
    }


def _is_worth_a_line(result: Mapping[str, Any]) -> bool:
    """A task that only reads, such as the call to EC2, shows only if it failed or warns."""
    return "counts" in result or bool(result.get("failed") or result.get("warnings"))


def _step(result: Mapping[str, Any], most_entries: int) -> Object:
    failed = bool(result.get("failed"))
    counts = {"changed": 0, "waiting": 0, "errors": 0, "unchanged": 0, **result.get("counts", {})}
    # A step that fails as a whole is one error.
    if failed and not counts["errors"]:
        counts["errors"] = 1
    return {
        "changed": bool(result.get("changed")),
        "failed": failed,
        "msg": result.get("msg", ""),
        "counts": counts,
        **{name: [_entry(entry) for entry in list(result.get(name, ()))[:most_entries]] for name in _LISTS},
        "totals": [dict(total) for total in result.get("totals", ())],
        "waiting_totals": [dict(total) for total in result.get("waiting_totals", ())],
        "warnings": list(result.get("warnings", ())),
        **{name: list(result[name]) for name in _EXTRAS if name in result},
    }


def _entry(entry: Mapping[str, Any]) -> Object:
    # The message already names the first blockers, and the list of them can be long.
    return {key: value for key, value in entry.items() if key != "blockers"}
