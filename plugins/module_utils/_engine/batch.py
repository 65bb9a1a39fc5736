"""Sending the changes of a plan: side by side, each one's operations in order."""

from __future__ import annotations

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from .._common.errors import Failure, RequestFailed, ServerTrouble
from .._common.grouping import in_turns
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import Source
from .cluster import Cluster
from .operations import Fate, Operation, Patch, Receipt
from .plan import Change, Key
from .progress import Progress

# So many of a pool's writes in a row that each used up their retries: the rest would only do the same.
_MOST_FAILURES_IN_A_ROW = 16


@dataclass
class Attempt:
    """How far one change got. With neither a fate nor an error, it was held back and is to be planned again."""

    change: Change
    landed: list[Operation] = field(default_factory=list)
    fate: Fate | None = None
    explanation: str = ""
    error: Failure | None = None
    event_error: Failure | None = None


class Health:
    """Tells the trouble of one object from that of its pool, and from that of the server. It lasts for a run."""

    def __init__(self, cluster: Cluster) -> None:
        self.outage: Failure | None = None
        self.abandoned_pools: dict[str, Failure] = {}
        self.events_failing: Failure | None = None
        self._cluster = cluster
        self._failures_in_a_row: Counter[str] = Counter()
        self._lock = threading.Lock()

    def note_answer(self, pool: str) -> None:
        with self._lock:
            self._failures_in_a_row[pool] = 0

    def note_failure(self, pool: str, error: Failure) -> None:
        if not isinstance(error, RequestFailed):
            self.outage = error
        if self.outage or not isinstance(error, ServerTrouble):
            return
        with self._lock:
            self._failures_in_a_row[pool] += 1
            if self._failures_in_a_row[pool] >= _MOST_FAILURES_IN_A_ROW:
                self.abandoned_pools.setdefault(pool, error)
        if not self._cluster.answers():
            self.outage = error


class Batch:
    def __init__(self, cluster: Cluster, progress: Progress, health: Health) -> None:
        # What the replies have shown of each object, by name. None stands for one that is gone.
        self.latest: dict[Source, dict[str, Object | None]] = {}
        self._cluster = cluster
        self._progress = progress
        self._health = health
        self._pool_changes: dict[Key, Change] = {}
        self._pool_attempts: dict[Key, Attempt] = {}
        self._lock = threading.Lock()
        self._pool_lock = threading.Lock()

    def send(self, changes: list[Change]) -> list[Attempt]:
        # Claims can disagree on why their pool is unhealthy. The first in the plan speaks, whichever thread is faster.
        for change in changes:
            if change.pool_change:
                self._pool_changes.setdefault(change.pool_change.subject.key, change.pool_change)
        # The pools take turns, so that one whose writes are slow keeps no other waiting to the end.
        queue = in_turns(changes, lambda change: change.subject.node_pool)
        with ThreadPoolExecutor(self._cluster.concurrency) as workers:
            attempts = list(workers.map(self._attempt, queue))
        return [*self._pool_attempts.values(), *attempts]

    def _attempt(self, change: Change) -> Attempt:
        attempt = Attempt(change)
        pool = change.subject.node_pool
        if pool in self._health.abandoned_pools:
            attempt.error = Failure(f"Not tried, since {_MOST_FAILURES_IN_A_ROW} writes in a row failed in its pool.")
            return attempt
        try:
            self._send_in_order(attempt)
        except Failure as error:
            attempt.error = error
            self._health.note_failure(pool, error)
        if attempt.fate is Fate.LANDED:
            attempt.event_error = self._leave_event(change)
        return attempt

    def _send_in_order(self, attempt: Attempt) -> None:
        change = attempt.change
        written: dict[tuple[str, str, str], Object] = {}
        for operation in change.operations:
            is_last = operation is change.operations[-1]
            if self._health.outage or (is_last and not self._pool_is_settled(change.pool_change)):
                return
            metadata = operation.before["metadata"]
            target = operation.source.kind, metadata.get("namespace", ""), metadata["name"]
            receipt = self._cluster.send(_locked_on(operation, written.get(target)))
            self._health.note_answer(change.subject.node_pool)
            self._remember(operation, receipt)
            if receipt.fate is not Fate.LANDED:
                attempt.fate, attempt.explanation = receipt.fate, receipt.explanation
                return
            attempt.landed.append(operation)
            if receipt.latest and receipt.is_own_version:
                written[target] = receipt.latest
        attempt.fate = Fate.LANDED

    def _remember(self, operation: Operation, receipt: Receipt) -> None:
        with self._lock:
            self.latest.setdefault(operation.source, {})[objects.name(operation.before)] = receipt.latest

    def _pool_is_settled(self, change: Change | None) -> bool:
        """A pool that lost a race must be planned again while its claims still call for it."""
        if change is None or change.subject.key in self._progress.failed[change.action]:
            return True
        key = change.subject.key
        with self._pool_lock:
            if key not in self._pool_attempts:
                self._pool_attempts[key] = self._attempt(self._pool_changes[key])
            return self._pool_attempts[key].fate is not Fate.LOST_RACE and self._health.outage is None

    def _leave_event(self, change: Change) -> Failure | None:
        if change.event is None:
            return None
        if self._health.events_failing:
            return self._health.events_failing
        event = change.event._replace(message=change.event.message or change.message)
        try:
            self._cluster.leave_event(change.operations[-1], event)
        except Failure as error:
            if isinstance(error, ServerTrouble) or not isinstance(error, RequestFailed):
                self._health.events_failing = error
            return error
        return None


def _locked_on(operation: Operation, written: Object | None) -> Operation:
    """A change's second write to an object is locked on the version that its first one made."""
    if written is None:
        return operation
    # An object that the first write made had no uid when it was planned.
    uid = objects.uid(written)
    locked = objects.edited(operation.before, "metadata", uid=uid, resourceVersion=objects.version(written))
    if isinstance(operation, Patch):
        return operation._replace(before=locked, after=objects.edited(operation.after, "metadata", uid=uid))
    return operation._replace(before=locked)
