"""Sending a batch of changes: side by side, each one's writes in order."""

from __future__ import annotations

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from .._common.errors import ClusterUnavailable, Failure, RequestFailed
from .._model import objects
from .._model.objects import Object
from .._model.plan import Change, Write
from .._model.snapshot import Key
from .._model.sources import Source
from . import read, write
from .api import Api

# So many writes in a row that each used up their retries: the trouble is the server's, not the objects'.
_MOST_FAILURES_IN_A_ROW = 16


@dataclass
class Attempt:
    """How far one change got. If it is neither done nor failed, it is to be planned again."""

    change: Change
    landed: list[Write] = field(default_factory=list)
    done: bool = False
    lost_race: bool = False
    error: Failure | None = None
    event_error: Failure | None = None


class Batch:
    def __init__(self, api: Api, failed: set[Key]) -> None:
        self.latest: dict[Source, dict[str, Object | None]] = defaultdict(dict)
        self.outage: Failure | None = None
        self._api = api
        self._failed = failed
        self._pool_changes: dict[Key, Change] = {}
        self._pools: dict[Key, Attempt] = {}
        self._lock = threading.Lock()
        self._pool_lock = threading.Lock()
        self._failures_in_a_row = 0
        self._events_failing: Failure | None = None

    def apply(self, changes: list[Change]) -> list[Attempt]:
        # Claims can disagree on why their pool is unhealthy. The first in the plan speaks, whichever thread is faster.
        self._pool_changes = {c.pool_change.subject.key: c.pool_change for c in reversed(changes) if c.pool_change}
        with ThreadPoolExecutor(self._api.concurrency) as workers:
            attempts = list(workers.map(self._attempt, changes))
        return [*self._pools.values(), *attempts]

    def _attempt(self, change: Change) -> Attempt:
        attempt = Attempt(change)
        try:
            for step in change.writes:
                if self.outage or (step is change.writes[-1] and not self._pool_is_settled(change.pool_change)):
                    return attempt
                if not self._send(step):
                    attempt.lost_race = True
                    return attempt
                attempt.landed.append(step)
        except Failure as error:
            attempt.error = error
            self._look_for_outage(error)
            return attempt
        attempt.done = True
        if change.event:
            attempt.event_error = self._leave_event(change)
        return attempt

    def _send(self, step: Write) -> bool:
        receipt = write.send(self._api, step)
        with self._lock:
            self._failures_in_a_row = 0
            latest, name = self.latest[step.source], objects.name(step.before)
            # Where two changes wrote to one object, the loser's fresh read is the later word.
            if not receipt.landed or name not in latest:
                latest[name] = receipt.latest
        return receipt.landed

    def _pool_is_settled(self, change: Change | None) -> bool:
        """A pool that lost a race must be planned again while its claims still call for it."""
        if change is None or change.subject.key in self._failed:
            return True
        with self._pool_lock:
            if change.subject.key not in self._pools:
                self._pools[change.subject.key] = self._attempt(self._pool_changes[change.subject.key])
            return not self._pools[change.subject.key].lost_race and self.outage is None

    def _leave_event(self, change: Change) -> Failure | None:
        if self._events_failing:
            return self._events_failing
        try:
            write.leave_event(self._api, change)
        except Failure as error:
            if _is_the_servers(error):
                self._events_failing = error
            return error
        return None

    def _look_for_outage(self, error: Failure) -> None:
        if self.outage or not _is_the_servers(error):
            return
        with self._lock:
            self._failures_in_a_row += 1
        if (
            self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW
            or isinstance(error, ClusterUnavailable)
            or not self._answers()
        ):
            self.outage = error

    def _answers(self) -> bool:
        try:
            self._api.send(read.DISCOVERY, tries=2)
        except Failure:
            return False
        return True


def _is_the_servers(error: Failure) -> bool:
    return not isinstance(error, RequestFailed) or error.status in (0, 429) or error.status >= 500
