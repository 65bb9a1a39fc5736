"""What a step did and left waiting, in full. A step that is called again for each machine has one account."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._common.prose import some
from .._engine.loop import Outcome
from .._engine.plan import Action, Key, Subject
from .._karpenter.fleet import Fleet
from .._karpenter.sources import NODE_POOLS
from .._kubernetes.objects import Object
from .._ledger.ledger import LEDGER

_COMMON_KEYS = {"kind", "name", "node_pool", "node", "reason", "message", "action"}


class Entry(NamedTuple):
    subject: Subject
    reason: str
    message: str
    action: Action | None = None
    details: Mapping[str, Any] = {}


@dataclass
class Account:
    check_mode: bool = False
    has_written: bool = False
    # An object counts once, for the last thing that was done to it.
    changes: dict[Key, Entry] = field(default_factory=dict)
    waiting: list[Entry] = field(default_factory=list)
    errors: dict[Key, Entry] = field(default_factory=dict)
    # Why the step as a whole failed.
    failure: str = ""
    examined: set[Key] = field(default_factory=set)
    # The changes that a failure cut off. They are not "unchanged".
    unmade: set[Key] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    paused: list[Object] = field(default_factory=list)
    returned: Object = field(default_factory=dict)

    @classmethod
    def of(cls, outcome: Outcome, *, check_mode: bool) -> Account:
        plan = outcome.last_plan
        return cls(
            check_mode,
            bool(outcome.writes),
            {key: Entry(one.subject, one.reason, one.message, one.action) for key, one in outcome.changes.items()},
            [Entry(one.subject, one.reason, one.message, None, one.details or {}) for one in plan.waiting],
            {subject.key: Entry(subject, *cause) for subject, cause in outcome.errors.items()},
            str(outcome.failure or ""),
            plan.examined,
            {change.subject.key for change in plan.changes},
            [f"{text}: {some(list(names), 10)}" if names else text for text, names in outcome.warnings.items()],
            _pauses(outcome),
            plan.returned,
        )

    @classmethod
    def of_module(cls, result: Object) -> Account:
        """From a step that ran in a process of its own, as far as the lists of its result go."""
        lists = {name: list(map(_entry, result.get(name, ()))) for name in ("changes", "waiting", "errors")}
        return cls(
            result.get("check_mode", False),
            result.get("changed", False),
            {entry.subject.key: entry for entry in lists["changes"]},
            lists["waiting"],
            {entry.subject.key: entry for entry in lists["errors"]},
            result.get("msg", "") if result.get("failed") and not lists["errors"] else "",
            warnings=list(map(str, result.get("warnings", ()))),
            paused=result.get("paused", []),
            returned={key: result[key] for key in ("leaving", "hosts_out_of_use") if key in result},
        )

    def add(self, later: Account, *, is_whole: bool = False) -> None:
        """Only a call about the whole selection knows what is still waiting."""
        self.has_written |= later.has_written
        self.changes |= later.changes
        self.errors = later.errors | self.errors
        self.failure = self.failure or later.failure
        self.warnings = list(dict.fromkeys(self.warnings + later.warnings))
        if is_whole and not later.failure:
            self.waiting, self.returned = later.waiting, later.returned


def _entry(listed: Object) -> Entry:
    subject = Subject(listed["kind"], listed["name"], listed["node_pool"], node=listed.get("node", ""))
    action = None
    if name := listed.get("action"):
        action = Action(name, f"{name.replace('_', ' ')} {{}}", f"would have {name.replace('_', ' ')} {{}}")
    details = {key: value for key, value in listed.items() if key not in _COMMON_KEYS}
    return Entry(subject, listed["reason"], listed["message"], action, details)


def _pauses(outcome: Outcome) -> list[Object]:
    snapshot = outcome.last_snapshot
    if snapshot is None or not (snapshot.has(LEDGER) and snapshot.has(NODE_POOLS)) or snapshot.refusal(NODE_POOLS):
        return []
    found = Fleet(snapshot, tolerant=True).pauses.all
    listed = [{"node_pool": pool, **pause.as_json()} for pause in found for pool in pause.node_pools or [None]]
    # Every pool can carry the same annotation.
    unique = {tuple(entry.values()): entry for entry in listed}
    return sorted(unique.values(), key=lambda entry: entry["node_pool"] or "")
