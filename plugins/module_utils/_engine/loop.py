"""Read, plan, apply, and plan again until nothing is left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, MutableMapping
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
from .snapshot import Reading, Snapshot, Unread

Planner = Callable[[Snapshot], Plan]
Observer = Callable[[Plan], None]
Readings = MutableMapping[Source, Reading]

PARTLY_WRITTEN = Action("partly_written", "partly wrote {}", "would partly write {}")

# How often one object may need the same write in a run before we stop fighting whoever else is writing to it.
_MOST_ATTEMPTS = 10
# The ledger is written for many objects, by every pass at once.
_MOST_SHARED_ATTEMPTS = 100
# A refused write frees its place for the next object, which can take a round of its own.
_MOST_FAILING_ROUNDS = 100
_WAIT_SECONDS = 1.0


@dataclass
class Outcome:
    """What a run did."""

    last_plan: Plan = field(default_factory=Plan)
    last_snapshot: Snapshot | None = None
    changes: dict[Key, Change] = field(default_factory=dict)
    # Each write that landed, with the change that it was for.
    writes: list[tuple[Change, Operation]] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    # Each with a reason and a message.
    errors: dict[Subject, tuple[str, str]] = field(default_factory=dict)
    warnings: dict[str, dict[str, None]] = field(default_factory=dict)
    failure: Failure | None = None

    @property
    def operations(self) -> list[Operation]:
        return [operation for _change, operation in self.writes]

    def warn(self, text: str, *names: str) -> None:
        self.warnings.setdefault(text, {}).update(dict.fromkeys(names))


def reconcile(
    cluster: Cluster,
    reads: Iterable[Source],
    planner: Planner,
    remembered: Readings | None = None,
    observer: Observer | None = None,
) -> Outcome:
    """`remembered` is what the pass has read. It can show that there is nothing to do, and decides nothing else."""
    outcome = Outcome()
    try:
        _Run(cluster, list(reads), planner, outcome, {} if remembered is None else remembered).run(observer)
    except Failure as failure:
        outcome.failure = failure
    for entry in outcome.last_plan.waiting:
        if entry.warning:
            outcome.warn(entry.warning, entry.subject.name)
    return outcome


class _Run:
    def __init__(
        self, cluster: Cluster, reads: list[Source], planner: Planner, outcome: Outcome, remembered: Readings
    ) -> None:
        self._cluster = cluster
        self._reads = reads
        self._planner = planner
        self._outcome = outcome
        self._remembered = remembered
        self._missing_kinds = cluster.discover()
        self._progress = Progress(cluster.now)
        self._health = Health(cluster)
        self._lists: dict[Source, Reading] = {}
        self._recalled: set[Source] = set()
        self._attempts: Counter[tuple[Action, Key]] = Counter()
        self._failing_rounds = 0

    def run(self, observer: Observer | None) -> None:
        plan = self._plan()
        if not plan.is_idle:
            self._remembered.clear()
            if self._recalled:
                self._lists, self._recalled = {}, set()
                plan = self._plan()
        while self._carry_out(plan):
            if observer:
                observer(plan)
            plan = self._plan()
        self._remembered.update({source: read for source, read in self._lists.items() if source not in self._recalled})
        if abandoned := self._health.abandoned_pools:
            pools = some([pool or "(none)" for pool in sorted(abandoned)])
            raise Failure(
                f"Stopped early in the pool {pools}; the next pass does the rest. {abandoned[min(abandoned)]}"
            )

    def _carry_out(self, plan: Plan) -> bool:
        """Send one plan's changes. Returns whether another round is needed."""
        self._outcome.last_plan = plan
        self._outcome.errors.update(plan.errors)
        for text, names in plan.warnings.items():
            self._outcome.warn(text, *names)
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
        self._fetch([source for source in self._reads if source not in self._lists])
        while True:
            snapshot = Snapshot(self._cluster.now, self._progress, self._lists, self._missing_kinds)
            self._outcome.last_snapshot = snapshot
            try:
                return self._planner(snapshot)
            except Unread as unread:
                self._fetch(unread.sources)

    def _fetch(self, sources: list[Source]) -> None:
        known = {source: Reading([], self._cluster.now) for source in sources if source.kind in self._missing_kinds}
        recalled = {source: self._remembered[source] for source in sources if source in self._remembered}
        self._recalled.update(recalled)
        known |= recalled
        known |= self._cluster.fetch([source for source in dict.fromkeys(sources) if source not in known])
        for source in sources:
            self._lists.pop(source, None)
            self._lists[source] = known[source]

    def _take_in(self, latest: Mapping[Source, Mapping[str, Object | None]]) -> None:
        for source, by_name in latest.items():
            # Other views of the kind may no longer hold.
            for view in [view for view in self._lists if view.kind == source.kind and view != source]:
                del self._lists[view]
            known = self._lists.get(source)
            if known and isinstance(known.items, list):
                items = {**{objects.name(item): item for item in known.items}, **by_name}
                self._lists[source] = known._replace(items=[item for item in items.values() if item is not None])

    def _open_changes(self, plan: Plan) -> list[Change]:
        pool_changes = [change.pool_change for change in plan.changes if change.pool_change]
        for change in pool_changes + plan.changes:
            most = _MOST_ATTEMPTS if change.stands_for is None else _MOST_SHARED_ATTEMPTS
            if self._attempts[change.action, change.subject.key] >= most:
                message = f"Someone else changed it under us {most} times. The next pass tries again."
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
        self._outcome.writes += [(change, operation) for operation in attempt.landed]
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
                self._progress.subjects[entry.subject.key] = entry.subject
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
