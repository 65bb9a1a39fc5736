"""The result that every step returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from .._common.prose import counted, shortened, some
from .._engine.loop import Outcome
from .._engine.plan import Subject
from .._karpenter.fleet import Fleet
from .._karpenter.sources import NODE_POOLS
from .._kubernetes.objects import Object
from .._ledger.ledger import LEDGER
from . import diff

MOST_ENTRIES = 200
_LONGEST_MESSAGE = 600


def warnings(outcome: Outcome) -> list[str]:
    return [f"{text}: {some(list(names), 10)}" if names else text for text, names in outcome.warnings.items()]


def pauses(outcome: Outcome) -> list[Object]:
    snapshot = outcome.last_snapshot
    if snapshot is None or not (snapshot.has(LEDGER) and snapshot.has(NODE_POOLS)) or snapshot.refusal(NODE_POOLS):
        return []
    found = Fleet(snapshot, tolerant=True).pauses.all
    listed = [{"node_pool": pool, **pause.as_json()} for pause in found for pool in pause.node_pools or [None]]
    # Every pool can carry the same annotation.
    unique = {tuple(entry.values()): entry for entry in listed}
    return sorted(unique.values(), key=lambda entry: entry["node_pool"] or "")


def of_reading(outcome: Outcome) -> Object:
    if outcome.failure:
        return {"changed": False, "failed": True, "msg": str(outcome.failure)}
    return {"changed": False, "paused": pauses(outcome), **outcome.last_plan.returned}


def of_writing(outcome: Outcome, *, check_mode: bool, diff_mode: bool) -> Object:
    plan = outcome.last_plan
    changes = sorted(outcome.changes.values(), key=lambda change: change.subject.key)
    waiting = sorted(plan.waiting, key=lambda entry: entry.subject.key)
    errors = sorted(outcome.errors.items(), key=lambda pair: pair[0].key)
    # A change that is still in the last plan, and was never made, was cut off by a failure. It is not "unchanged".
    affected = {change.subject.key for change in changes + plan.changes}
    affected |= {entry.subject.key for entry in waiting} | {subject.key for subject in outcome.errors}
    result = {
        **plan.returned,
        "changed": bool(outcome.operations),
        "failed": bool(outcome.failure or outcome.errors),
        "check_mode": check_mode,
        "msg": _message(outcome, check_mode=check_mode),
        "paused": pauses(outcome),
        "counts": {
            "changed": len(changes),
            "waiting": len(waiting),
            "errors": len(errors),
            "unchanged": len(plan.examined - affected),
        },
        "changes": [_entry(c.subject, c.reason, c.message, action=c.action.name) for c in changes[:MOST_ENTRIES]],
        "waiting": [_entry(w.subject, w.reason, w.message, **(w.details or {})) for w in waiting[:MOST_ENTRIES]],
        "errors": [_entry(subject, *cause) for subject, cause in errors[:MOST_ENTRIES]],
        "totals": _totals(
            ("action", "reason", "node_pool", "capacity_type"),
            ((c.action.name, c.reason, c.subject.node_pool, c.subject.capacity_type) for c in changes),
        ),
        "waiting_totals": _totals(("reason", "node_pool"), ((w.reason, w.subject.node_pool) for w in waiting)),
        "waiting_machines": sorted({entry.subject.claim or entry.subject.name for entry in waiting}),
        "truncated": max(len(changes), len(waiting), len(errors)) > MOST_ENTRIES,
    }
    if "not_stopped" in result and not result["failed"]:
        result["msg"] += f" {result['not_stopped']}."
    if result["truncated"]:
        result["msg"] += f" The lists stop at {MOST_ENTRIES} entries; counts and totals are exact."
    if diff_mode:
        result["diff"] = diff.render(outcome.operations, MOST_ENTRIES)
    return result


def _entry(subject: Subject, reason: str, message: str, **details: object) -> Object:
    identity = {"kind": subject.kind, "name": subject.name, "node_pool": subject.node_pool}
    if subject.node:
        identity["node"] = subject.node
    return {**identity, **details, "reason": reason, "message": shortened(message, _LONGEST_MESSAGE)}


def _totals(columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> list[Object]:
    return [{**dict(zip(columns, row, strict=True)), "count": count} for row, count in sorted(Counter(rows).items())]


def _message(outcome: Outcome, *, check_mode: bool) -> str:
    if outcome.failure and not outcome.operations and not outcome.errors:
        return str(outcome.failure)
    text = _what_was_done(outcome, check_mode=check_mode)
    if waiting := len(outcome.last_plan.waiting):
        text += f"; {waiting} {'is' if waiting == 1 else 'are'} waiting"
    sentences = [f"{text[0].upper()}{text[1:]}."]
    if outcome.errors:
        sentences.append(f"Failed on {some(sorted('/'.join(subject.key) for subject in outcome.errors), 10)}.")
    if outcome.failure:
        sentences.append(str(outcome.failure))
    elif outcome.errors:
        _reason, first_message = next(iter(outcome.errors.values()))
        sentences.append(first_message)
    return " ".join(sentences)


def _what_was_done(outcome: Outcome, *, check_mode: bool) -> str:
    done = Counter((change.subject.kind, change.action) for change in outcome.changes.values())
    if done:
        return ", ".join(
            (action.would if check_mode else action.did).format(
                "the cluster" if kind == "Cluster" else counted(count, kind)
            )
            for (kind, action), count in sorted(done.items())
        )
    if outcome.errors or outcome.failure:
        return "finished nothing"
    if outcome.writes:
        return "would update the ledger" if check_mode else "updated the ledger"
    return "nothing to change" if outcome.last_plan.examined else "nothing to change, as nothing is selected"
