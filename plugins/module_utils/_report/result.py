"""The result that every step returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from .._common.prose import counted, shortened, some
from .._kubernetes.objects import Object
from .account import Account, Entry

MOST_ENTRIES = 200
_LONGEST_MESSAGE = 600


def of_reading(account: Account) -> Object:
    if account.failure:
        return {"changed": False, "failed": True, "msg": account.failure, "warnings": account.warnings}
    return {"changed": False, "paused": account.paused, **account.returned, "warnings": account.warnings}


def of_writing(account: Account) -> Object:
    changes, waiting, errors = (
        sorted(entries, key=lambda entry: entry.subject.key)
        for entries in (account.changes.values(), account.waiting, account.errors.values())
    )
    affected = {entry.subject.key for entry in changes + waiting + errors} | account.unmade
    result = {
        **account.returned,
        "changed": account.has_written,
        "failed": bool(account.failure or errors),
        "check_mode": account.check_mode,
        "msg": _message(account),
        "paused": account.paused,
        "counts": {
            "changed": len(changes),
            "waiting": len(waiting),
            "errors": len(errors),
            "unchanged": len(account.examined - affected),
        },
        "changes": list(map(_listed, changes[:MOST_ENTRIES])),
        "waiting": list(map(_listed, waiting[:MOST_ENTRIES])),
        "errors": list(map(_listed, errors[:MOST_ENTRIES])),
        "totals": _totals(
            ("action", "reason", "node_pool", "capacity_type"),
            ((c.action.name, c.reason, c.subject.node_pool, c.subject.capacity_type) for c in changes if c.action),
        ),
        "waiting_totals": _totals(("reason", "node_pool"), ((w.reason, w.subject.node_pool) for w in waiting)),
        "waiting_machines": sorted({entry.subject.claim or entry.subject.name for entry in waiting}),
        "truncated": max(len(changes), len(waiting), len(errors)) > MOST_ENTRIES,
        "warnings": account.warnings,
    }
    if "not_stopped" in result and not result["failed"]:
        result["msg"] += f" {result['not_stopped']}."
    if result["truncated"]:
        result["msg"] += f" The lists stop at {MOST_ENTRIES} entries; counts and totals are exact."
    return result


def _listed(entry: Entry) -> Object:
    subject = entry.subject
    listed = {"kind": subject.kind, "name": subject.name, "node_pool": subject.node_pool}
    if subject.node:
        listed["node"] = subject.node
    if entry.action:
        listed["action"] = entry.action.name
    return {**listed, **entry.details, "reason": entry.reason, "message": shortened(entry.message, _LONGEST_MESSAGE)}


def _totals(columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> list[Object]:
    return [{**dict(zip(columns, row, strict=True)), "count": count} for row, count in sorted(Counter(rows).items())]


def _message(account: Account) -> str:
    if account.failure and not account.has_written and not account.errors:
        return account.failure
    text = _what_was_done(account)
    if waiting := len(account.waiting):
        text += f"; {waiting} {'is' if waiting == 1 else 'are'} waiting"
    sentences = [f"{text[0].upper()}{text[1:]}."]
    if account.errors:
        sentences.append(f"Failed on {some(sorted(map('/'.join, account.errors)), 10)}.")
    if account.failure or account.errors:
        sentences.append(account.failure or next(iter(account.errors.values())).message)
    return " ".join(sentences)


def _what_was_done(account: Account) -> str:
    done = Counter((change.subject.kind, change.action) for change in account.changes.values() if change.action)
    if done:
        return ", ".join(
            (action.would if account.check_mode else action.did).format(
                "the cluster" if kind == "Cluster" else counted(count, kind)
            )
            for (kind, action), count in sorted(done.items())
        )
    if account.errors or account.failure:
        return "finished nothing"
    if account.has_written:
        return "would update the ledger" if account.check_mode else "updated the ledger"
    return "nothing to change" if account.examined else "nothing to change, as nothing is selected"
