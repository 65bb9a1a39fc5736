"""Read, plan, apply, and plan again until nothing is left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from .._common.errors import Failure, Forbidden, RequestFailed
from .._common.prose import some
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import Source
from .batch import Attempt, Batch, Health
from .cluster import Cluster
from .operations import Fate, Operation
from .plan import Action, Change, Key, Plan, Record, Subject, Then
from .progress import Progress, Refusal
from .snapshot import Listed, Snapshot, Timing, Unread

Planner = Callable[[Snapshot], Plan]

PARTLY_WRITTEN = Action("partly_written", "partly wrote {}", "would partly write {}")

# How often one object may need the same write in a run before we stop fighting whoever else is writing to it.
_MOST_ATTEMPTS = 10
# A refused write frees its place for the next object, which can take a round of its own.
_MOST_FAILING_ROUNDS = 100
_WAIT_SECONDS = 1.0


@dataclass
class Outcome:
    """What a run did, or in check mode would do."""

    last_plan: Plan = field(default_factory=Plan)
    last_snapshot: Snapshot | None = None
    changes: dict[Key, Change] = field(default_factory=dict)
    operations: list[Operation] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    # Each with a reason and a message.
    errors: dict[Subject, tuple[str, str]] = field(default_factory=dict)
    warnings: dict[str, dict[str, None]] = field(default_factory=dict)
    failure: Failure | None = None

    def warn(self, text: str, *names: str) -> None:
        self.warnings.setdefault(text, {}).update(dict.fromkeys(names))


def reconcile(cluster: Cluster, reads: Iterable[Source], planner: Planner, *, check_mode: bool) -> Outcome:
    outcome = Outcome()
    try:
        run = _Run(cluster, list(reads), planner, outcome, check_mode=check_mode)
        if check_mode:
            run.predict()
        else:
            run.apply()
    except Failure as failure:
        outcome.failure = failure
    for entry in outcome.last_plan.waiting:
        if entry.warning:
            outcome.warn(entry.warning, entry.subject.name)
    return outcome


class _Run:
    def __init__(
        self, cluster: Cluster, reads: list[Source], planner: Planner, outcome: Outcome, *, check_mode: bool
    ) -> None:
        self._cluster = cluster
        self._reads = reads
        self._planner = planner
        self._outcome = outcome
        self._missing_kinds = cluster.discover()
        self._progress = Progress(cluster.now, check_mode)
        self._health = Health(cluster)
        self._lists: dict[Source, Listed] = {}
        self._timings: dict[Source, Timing] = {}
        self._attempts: Counter[tuple[Action, Key]] = Counter()
        self._failing_rounds = 0

    def predict(self) -> None:
        plan = self._plan()
        for change in plan.changes + plan.later:
            if change.pool_change and change.pool_change.subject.key not in self._outcome.changes:
                self._note_prediction(change.pool_change)
            self._note_prediction(change)

    def apply(self) -> None:
        while self._next_round():
            pass
        if abandoned := self._health.abandoned_pools:
            pools = some([pool or "(none)" for pool in sorted(abandoned)])
            raise Failure(
                f"Stopped early in the pool {pools}; the next pass does the rest. {abandoned[min(abandoned)]}"
            )

    def _next_round(self) -> bool:
        """Send one plan's changes. Returns whether another round is needed."""
        plan = self._plan()
        changes = self._open_changes(plan)
        if not changes and plan.then is not Then.WAIT:
            return False
        batch = Batch(self._cluster, self._progress, self._health)
        attempts = batch.send(changes)
        for attempt in attempts:
            self._record(attempt)
        self._stop_if_hopeless(attempts)

        all_landed = all(attempt.fate is Fate.LANDED for attempt in attempts)
        if plan.then is Then.FINISH:
            self._take_in(batch.latest)
            return not all_landed
        if plan.then is Then.PLAN_AGAIN and all_landed:
            self._take_in(batch.latest)
            return True
        if not changes:
            self._progress.waits += 1
            self._cluster.wait(_WAIT_SECONDS)
        self._lists = {}
        return True

    def _plan(self) -> Plan:
        self._fetch(self._reads)
        while True:
            snapshot = Snapshot(self._cluster.now, self._progress, self._lists, self._timings, self._missing_kinds)
            self._outcome.last_snapshot = snapshot
            try:
                plan = self._planner(snapshot)
                break
            except Unread as unread:
                self._fetch(unread.sources)
        self._outcome.last_plan = plan
        self._outcome.errors.update(plan.errors)
        for text, names in plan.warnings.items():
            self._outcome.warn(text, *names)
        return plan

    def _fetch(self, sources: list[Source]) -> None:
        unread = [source for source in dict.fromkeys(sources) if source not in self._lists]
        asked_at, started = self._cluster.now, self._cluster.stopwatch()
        self._lists.update({source: [] for source in unread if source.kind in self._missing_kinds})
        self._lists.update(self._cluster.fetch([source for source in unread if source not in self._lists]))
        elapsed = self._cluster.stopwatch() - started
        self._timings.update({source: Timing(asked_at, elapsed / len(unread)) for source in unread})

    def _take_in(self, latest: Mapping[Source, Mapping[str, Object | None]]) -> None:
        for source, by_name in latest.items():
            known = self._lists.get(source)
            # Other views of the kind, such as a selector's matches, may no longer hold.
            for view in [view for view in self._lists if view.kind == source.kind]:
                del self._lists[view]
            if isinstance(known, list):
                items = {**{objects.name(item): item for item in known}, **by_name}
                self._lists[source] = [item for item in items.values() if item is not None]

    def _open_changes(self, plan: Plan) -> list[Change]:
        pool_changes = [change.pool_change for change in plan.changes if change.pool_change]
        for change in pool_changes + plan.changes:
            if self._attempts[change.action, change.subject.key] >= _MOST_ATTEMPTS:
                message = f"Someone else changed it under us {_MOST_ATTEMPTS} times. The next pass tries again."
                self._fail(change, Failure(message))
        return [change for change in plan.changes if change.subject.key not in self._progress.failed[change.action]]

    def _stop_if_hopeless(self, attempts: list[Attempt]) -> None:
        if self._health.outage:
            raise Failure(f"Stopped early; the next pass does the rest. {self._health.outage}")
        if errors := [attempt.error for attempt in attempts if attempt.error]:
            self._failing_rounds += 1
            if self._failing_rounds == _MOST_FAILING_ROUNDS:
                raise Failure(f"Stopped early, since writes failed in {_MOST_FAILING_ROUNDS} rounds. {errors[0]}")

    def _record(self, attempt: Attempt) -> None:
        change, key = attempt.change, attempt.change.subject.key
        self._outcome.operations += attempt.landed
        self._progress.attempted.add(change.action, key)
        self._progress.subjects[key] = change.subject
        if attempt.fate in (Fate.LANDED, Fate.LOST_RACE):
            self._attempts[change.action, key] += 1
        if attempt.error:
            self._fail(change, attempt.error)
        elif attempt.fate is Fate.LANDED:
            self._progress.done.add(change.action, key)
            for entry in change.entries:
                self._progress.done.add(entry.action, entry.subject.key)
                self._outcome.changes[entry.subject.key] = entry
                if entry.record:
                    self._outcome.records.append(entry.record)
        elif attempt.fate is Fate.DECLINED:
            self._progress.declined[key] = Refusal(self._cluster.now, attempt.explanation)
        elif attempt.landed and change.stands_for is None:
            kinds = " and ".join(operation.source.kind for operation in attempt.landed)
            partly = change._replace(action=PARTLY_WRITTEN, message=f"Only the {kinds} was written by this run")
            self._outcome.changes.setdefault(key, partly)
        if attempt.event_error:
            self._outcome.warn(f"{attempt.event_error} No Event was left on", change.subject.name)

    def _fail(self, change: Change, error: Failure) -> None:
        self._progress.failed.add(change.action, change.subject.key)
        if isinstance(error, RequestFailed) and error.may_have_landed:
            self._progress.uncertain.add(change.action, change.subject.key)
        reason = "Forbidden" if isinstance(error, Forbidden) else "WriteFailed"
        self._outcome.errors.setdefault(change.subject, (reason, str(error)))

    def _note_prediction(self, change: Change) -> None:
        for entry in change.entries:
            self._outcome.changes[entry.subject.key] = entry._replace(message=entry.preview or entry.message)
        self._outcome.operations += change.operations
