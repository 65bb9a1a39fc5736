"""The result that every step returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from . import _diff
from ._cluster.reconcile import Outcome
from ._common.errors import Failure, Forbidden
from ._common.prose import counted, shortened, some
from ._model.objects import Object
from ._model.plan import Subject
from ._wording import phrase

MOST_ENTRIES = 200
_LONGEST_MESSAGE = 600


def warnings(outcome: Outcome) -> list[str]:
    return [f"{text}: {some(list(names), 10)}" if names else text for text, names in outcome.warnings.items()]


def build(outcome: Outcome, *, check_mode: bool, diff_mode: bool) -> Object:
    plan = outcome.last_plan
    changes = sorted(outcome.changes.values(), key=lambda change: change.subject.key)
    waiting = sorted(plan.waiting, key=lambda entry: entry.subject.key)
    errors = sorted(outcome.errors.items(), key=lambda pair: pair[0].key)
    # A change that is still in the last plan, and was never made, was cut off by a failure. It is not "unchanged".
    affected = {entry.subject.key for entry in (*changes, *plan.changes)} | {entry.subject.key for entry in waiting}
    result = {
        **plan.returned,
        "changed": bool(outcome.writes),
        "failed": bool(outcome.failure or outcome.errors),
        "msg": _message(outcome, check_mode=check_mode),
        "counts": {
            "changed": len(changes),
            "waiting": len(waiting),
            "errors": len(errors),
            "unchanged": len(plan.examined - affected - {subject.key for subject in outcome.errors}),
        },
        "changes": [_entry(c.subject, c.reason, c.message, action=c.action) for c in changes[:MOST_ENTRIES]],
        "waiting": [_entry(w.subject, w.reason, w.message, **(w.details or {})) for w in waiting[:MOST_ENTRIES]],
        "errors": [_entry(subject, _reason(error), str(error)) for subject, error in errors[:MOST_ENTRIES]],
        "totals": _totals(
            ("action", "reason", "node_pool", "capacity_type"),
            ((c.action, c.reason, c.subject.node_pool, c.subject.capacity_type) for c in changes),
        ),
        "waiting_totals": _totals(("reason", "node_pool"), ((w.reason, w.subject.node_pool) for w in waiting)),
        "truncated": max(len(changes), len(waiting), len(errors)) > MOST_ENTRIES,
    }
    if result["truncated"]:
        result["msg"] += f" The lists stop at {MOST_ENTRIES} entries; counts and totals are exact."
    if diff_mode:
        result["diff"] = _diff.render(outcome.writes, MOST_ENTRIES)
    return result


def _entry(subject: Subject, reason: str, message: str, **details: object) -> Object:
    identity = {"kind": subject.kind, "name": subject.name, "node_pool": subject.node_pool}
    return {**identity, **details, "reason": reason, "message": shortened(message, _LONGEST_MESSAGE)}


def _reason(error: Failure) -> str:
    return "Forbidden" if isinstance(error, Forbidden) else "WriteFailed"


def _totals(columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> list[Object]:
    return [{**dict(zip(columns, row, strict=True)), "count": count} for row, count in sorted(Counter(rows).items())]


def _message(outcome: Outcome, *, check_mode: bool) -> str:
    if outcome.failure and not outcome.writes and not outcome.errors:
        return str(outcome.failure)
    done = Counter((change.subject.kind, change.action) for change in outcome.changes.values())
    text = ", ".join(
        phrase(action, counted(count, kind), check_mode=check_mode) for (kind, action), count in sorted(done.items())
    )
    if not text and (outcome.errors or outcome.failure):
        text = "finished nothing"
    text = text or ("nothing to change" if outcome.last_plan.examined else "nothing to change, as nothing is selected")
    if waiting := len(outcome.last_plan.waiting):
        text += f"; {waiting} {'is' if waiting == 1 else 'are'} waiting"
    sentences = [f"{text[0].upper()}{text[1:]}."]
    if outcome.errors:
        sentences.append(f"Failed on {some(sorted('/'.join(subject.key) for subject in outcome.errors), 10)}.")
    if cause := outcome.failure or next(iter(outcome.errors.values()), None):
        sentences.append(str(cause))
    return " ".join(sentences)
