"""The results of a pass's tasks, gathered into one document."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._common.prose import counted
from .._model.objects import Object

_STEPS = ("registration", "initialization", "liveness", "ready_condition", "capacity_type", "disruption_taint")
_LISTS = ("changes", "waiting", "errors")


def build(
    results: Mapping[str, Any], *, cluster: str, check_mode: bool, duration: float | None, most_entries: int
) -> Object:
    ran = {name: result for name, result in results.items() if result}
    steps = {name: _step(result, most_entries) for name, result in ran.items() if _is_worth_a_line(name, result)}
    pools = (pool for result in ran.values() for pool in result.get("node_pools") or ())
    return {
        "cluster": cluster,
        "check_mode": check_mode,
        "changed": any(step["changed"] for step in steps.values()),
        "failed": any(step["failed"] for step in steps.values()),
        "duration": duration,
        "counts": {
            key: sum(step["counts"][key] for step in steps.values()) for key in ("changed", "waiting", "errors")
        },
        "steps": steps,
        "pool_health": {pool["name"]: pool["health"] for pool in pools},
    }


def headline(summary: Object) -> str:
    counts = summary["counts"]
    changes = counted(counts["changed"], "change") + (" to make (check run)" if summary["check_mode"] else "")
    verdict = "FAILED. " if summary["failed"] else ""
    return f"{verdict}{changes}, {counts['waiting']} waiting, {counted(counts['errors'], 'error')}."


def _is_worth_a_line(name: str, result: Mapping[str, Any]) -> bool:
    """A task that only reads, such as the call to EC2, shows only if it failed."""
    return name in _STEPS or "counts" in result or bool(result.get("failed"))


def _step(result: Mapping[str, Any], most_entries: int) -> Object:
    failed = bool(result.get("failed"))
    counts = {"changed": 0, "waiting": 0, "errors": 0, "unchanged": 0, **result.get("counts", {})}
    return {
        "changed": bool(result.get("changed")),
        "failed": failed,
        "msg": "Nothing to do." if result.get("skipped") else result.get("msg", ""),
        # A step that fails as a whole is one error.
        "counts": {**counts, "errors": max(counts["errors"], int(failed))},
        **{name: [_entry(entry) for entry in list(result.get(name, ()))[:most_entries]] for name in _LISTS},
        "totals": [dict(total) for total in result.get("totals", ())],
        "waiting_totals": [dict(total) for total in result.get("waiting_totals", ())],
        "warnings": list(result.get("warnings", ())),
    }


def _entry(entry: Mapping[str, Any]) -> Object:
    # The message already names the first blockers, and the list of them can be long.
    return {key: value for key, value in entry.items() if key != "blockers"}
