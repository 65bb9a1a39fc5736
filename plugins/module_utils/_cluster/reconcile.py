"""Read, plan, apply, and plan again until nothing is left."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from .._common.errors import Failure
from .._model.plan import Change, Plan, Subject, Write
from .._model.snapshot import Key, Snapshot
from . import read
from .api import Api
from .apply import Attempt, Batch

Planner = Callable[[Snapshot, datetime], Plan]

# How often one object may need writing in a run before we stop fighting whoever else is writing to it.
_MOST_ATTEMPTS = 10
_PAUSE = 1.0


@dataclass
class Outcome:
    """What a run did, or in check mode would do."""

    last_plan: Plan = field(default_factory=Plan)
    changes: dict[Key, Change] = field(default_factory=dict)
    writes: list[Write] = field(default_factory=list)
    errors: dict[Subject, Failure] = field(default_factory=dict)
    warnings: dict[str, dict[str, None]] = field(default_factory=dict)
    failure: Failure | None = None

    def warn(self, text: str, *names: str) -> None:
        self.warnings.setdefault(text, {}).update(dict.fromkeys(names))


def reconcile(api: Api, planner: Planner, *, check_mode: bool) -> Outcome:
    outcome = Outcome()
    try:
        run = _Run(api, planner, outcome)
        if check_mode:
            run.predict()
        else:
            while run.next_round():
                pass
    except Failure as failure:
        outcome.failure = failure
    return outcome


class _Run:
    def __init__(self, api: Api, planner: Planner, outcome: Outcome) -> None:
        self._api = api
        self._planner = planner
        self._outcome = outcome
        self._snapshot = read.open_snapshot(api)
        self._progress = self._snapshot.progress
        self._attempts: Counter[Key] = Counter()

    def predict(self) -> None:
        for change in self._plan().changes:
            for part in filter(None, (change.pool_change, change)):
                if part is change or part.subject.key not in self._outcome.changes:
                    self._outcome.changes[part.subject.key] = part
                    self._outcome.writes += part.writes

    def next_round(self) -> bool:
        """Send one batch. Returns whether another round is needed."""
        plan = self._plan()
        if plan.verify and self._open_changes(plan):
            self._snapshot.forget(plan.verify)
            self._snapshot.read(plan.verify)
            plan = self._plan()
        changes = self._open_changes(plan)
        batch = Batch(self._api, self._progress.failed)
        attempts = batch.apply(changes[: plan.batch])
        for attempt in attempts:
            self._record(attempt)
        if batch.outage:
            raise Failure(f"Stopped early; the next pass does the rest. {batch.outage}")

        if plan.pause and not changes:
            self._progress.pauses += 1
            time.sleep(_PAUSE)
        if plan.pause or (plan.recheck and changes):
            self._snapshot.expire()
            return True
        if len(changes[: plan.batch]) == len(changes) and all(attempt.done or attempt.error for attempt in attempts):
            return False
        self._snapshot.update(batch.latest)
        return True

    def _plan(self) -> Plan:
        plan = self._outcome.last_plan = self._planner(self._snapshot, self._api.now)
        for text, names in plan.warnings.items():
            self._outcome.warn(text, *names)
        return plan

    def _open_changes(self, plan: Plan) -> list[Change]:
        for change in plan.changes:
            for part in filter(None, (change.pool_change, change)):
                if self._attempts[part.subject.key] >= _MOST_ATTEMPTS:
                    message = f"Someone else changed it under us {_MOST_ATTEMPTS} times. The next pass tries again."
                    self._fail(part.subject, Failure(message))
        return [change for change in plan.changes if change.subject.key not in self._progress.failed]

    def _record(self, attempt: Attempt) -> None:
        change, key = attempt.change, attempt.change.subject.key
        self._outcome.writes += attempt.landed
        self._progress.attempted[change.action].add(key)
        self._attempts[key] += attempt.done or attempt.lost_race
        if attempt.error:
            self._fail(change.subject, attempt.error)
        elif attempt.done:
            self._progress.done[change.action].add(key)
            self._outcome.changes[key] = change
        elif attempt.landed:
            kinds = " and ".join(write.source.kind for write in attempt.landed)
            partly = change._replace(action="partly_written", message=f"Only the {kinds} was written by this run")
            self._outcome.changes.setdefault(key, partly)
        if attempt.event_error:
            self._outcome.warn(f"{attempt.event_error} No Event was left on", change.subject.name)

    def _fail(self, subject: Subject, error: Failure) -> None:
        self._progress.failed.add(subject.key)
        self._outcome.errors.setdefault(subject, error)
