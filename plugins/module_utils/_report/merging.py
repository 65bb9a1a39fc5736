"""One result for a step that a role calls again for each machine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from .._common.prose import counted, some
from .._engine.loop import PARTLY_WRITTEN
from .._kubernetes.objects import Object
from .._steps import launch
from .._steps.termination import drain
from .._steps.termination import step as termination
from .result import MOST_ENTRIES

_COLUMNS = ("action", "reason", "node_pool", "capacity_type")
_ACTIONS = (*launch.ACTIONS, *termination.ACTIONS, PARTLY_WRITTEN)
_ON_PODS = (drain.EVICTED, drain.POD_DELETED)


def merged(calls: Sequence[Mapping[str, Any]], outlook: Mapping[str, Any], file_errors: Sequence[Object]) -> Object:
    """What all the calls did, with what `outlook` says is still waiting."""
    changes: dict[tuple[str, str], Object] = {}
    totals: Counter[tuple[str, ...]] = Counter()
    for call in calls:
        for total in call.get("totals", ()):
            totals[tuple(total[column] for column in _COLUMNS)] += total["count"]
        for change in call.get("changes", ()):
            # A machine counts once, for the last thing that was done to it.
            if earlier := changes.get((change["kind"], change["name"])):
                _take_one_off(totals, earlier)
            changes[change["kind"], change["name"]] = change
    errors = [*file_errors, *(error for call in calls for error in call.get("errors", ()))]
    failures = [call["msg"] for call in calls if call.get("failed") and not call.get("errors")]
    counts = {
        "changed": totals.total(),
        "waiting": outlook.get("counts", {}).get("waiting", 0),
        "errors": len(file_errors) + sum(call.get("counts", {}).get("errors", 0) for call in calls),
        "unchanged": _unchanged(calls[0], changes),
    }
    return {
        **calls[0],
        **{key: outlook[key] for key in ("waiting", "waiting_totals", "waiting_machines", "leaving") if key in outlook},
        "changed": any(call.get("changed") for call in calls),
        "failed": bool(errors or failures),
        "msg": _message(+totals, counts["waiting"], errors, failures),
        "counts": counts,
        "changes": list(changes.values())[:MOST_ENTRIES],
        "errors": errors[:MOST_ENTRIES],
        "totals": [{**dict(zip(_COLUMNS, row, strict=True)), "count": n} for row, n in sorted(totals.items()) if n],
        "warnings": list(dict.fromkeys(warning for call in calls for warning in call.get("warnings", ()))),
    }


def _unchanged(first: Mapping[str, Any], changes: Mapping[tuple[str, str], Object]) -> int:
    noted = {(entry["kind"], entry["name"]) for name in ("changes", "waiting") for entry in first.get(name, ())}
    changed_later = [key for key in changes if key not in noted and key[0] != "Pod"]
    return max(0, int(first.get("counts", {}).get("unchanged", 0)) - len(changed_later))


def _take_one_off(totals: Counter[tuple[str, ...]], change: Object) -> None:
    for row, count in totals.items():
        if count and row[:3] == (change["action"], change["reason"], change["node_pool"]):
            totals[row] -= 1
            return


def _message(totals: Counter[tuple[str, ...]], waiting: int, errors: list[Object], failures: list[str]) -> str:
    by_action: Counter[str] = Counter()
    for row, count in totals.items():
        by_action[row[0]] += count
    done = [
        action.did.format(counted(by_action[action.name], "Pod" if action in _ON_PODS else "machine"))
        for action in _ACTIONS
        if by_action[action.name]
    ]
    text = ", ".join(done) or "changed nothing"
    if waiting:
        text += f"; {waiting} {'is' if waiting == 1 else 'are'} waiting"
    sentences = [f"{text[0].upper()}{text[1:]}."]
    if errors:
        names = sorted({error["name"] for error in errors})
        sentences.append(f"Failed on {counted(len(names), 'machine')}: {some(names, 10)}. {errors[0]['message']}")
    return " ".join([*sentences, *failures[:1]])
