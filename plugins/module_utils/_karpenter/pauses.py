"""The annotation that pauses a pool or the cluster. Its format is stored in clusters: keep it readable."""

from __future__ import annotations

import json
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from .._common.clock import LATEST, format_time, parse_time, spoken_time
from .._common.prose import shortened
from .._kubernetes import objects
from .._kubernetes.objects import Object
from . import keys

LONGEST_REASON = 200
NO_REASON = "no reason given"


class Pause(NamedTuple):
    reason: str
    until: datetime | None = None
    cluster: bool = False

    def explain(self, now: datetime) -> str:
        end = f"until {spoken_time(self.until, now)}" if self.until else "with no end"
        return f"{'The cluster' if self.cluster else 'Its pool'} is paused {end}: {self.reason}"

    def as_json(self) -> Object:
        stored: Object = {"reason": self.reason}
        if self.until:
            stored["until"] = format_time(self.until)
        if self.cluster:
            stored["cluster"] = True
        return stored


class Pauses:
    """The pauses that are on now."""

    def __init__(self, pools: Iterable[Object], now: datetime) -> None:
        self.of_pools: dict[str, Pause] = {}
        self.of_cluster: Pause | None = None
        for pool in pools:
            for pause in carried_by(pool, now):
                if pause.cluster:
                    self.of_cluster = _longest(pause, self.of_cluster)
                else:
                    self.of_pools[objects.name(pool)] = pause

    def over(self, pool_name: str) -> Pause | None:
        """The pause that holds this pool's machines for longest. "" stands for those that have no pool."""
        own = self.of_pools.get(pool_name)
        return _longest(own, self.of_cluster) if own else self.of_cluster


def carried_by(pool: Object, now: datetime) -> list[Pause]:
    """A pool can carry a pause of its own and one of the cluster. The earlier of the two is under "also"."""
    text = objects.annotations_of(pool).get(keys.PAUSED_ANNOTATION)
    if text is None or text.strip().lower() == "false":
        return []
    stored = objects.json_annotation(pool, keys.PAUSED_ANNOTATION) or {"reason": text}
    entries = [stored, stored["also"]] if isinstance(stored.get("also"), dict) else [stored]
    return [pause for pause in map(_parse, entries) if pause.until is None or pause.until > now]


def with_pause(pool: Object, pause: Pause, now: datetime) -> Object:
    """A new pause replaces one of the same reach. The other kind is kept, so that it still holds when this ends."""
    if pause in carried_by(pool, now):
        return pool
    stored = pause.as_json()
    for other in carried_by(pool, now):
        if other.cluster != pause.cluster:
            stored["also"] = other.as_json()
    return objects.with_annotation(pool, keys.PAUSED_ANNOTATION, json.dumps(stored))


def without_pause(pool: Object) -> Object:
    return objects.without_annotation(pool, keys.PAUSED_ANNOTATION)


def _parse(stored: Object) -> Pause:
    # An end that cannot be read is no end.
    reason = shortened(str(stored.get("reason") or ""), LONGEST_REASON) or NO_REASON
    return Pause(reason, parse_time(str(stored.get("until"))), stored.get("cluster") is True)


def _longest(pause: Pause, other: Pause | None) -> Pause:
    return other if other and (other.until or LATEST) > (pause.until or LATEST) else pause
