"""The pauses in the ledger, and those that an annotation on a NodePool makes. Both formats are stored in clusters."""

from __future__ import annotations

import json
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from .._common.clock import LATEST, format_time, optional_time, parse_time, spoken_time
from .._common.prose import shortened
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._ledger.ledger import Section
from . import keys

LONGEST_REASON = 200
NO_REASON = "no reason given"


class Pause(NamedTuple):
    reason: str
    # With none, it is a pause of the cluster.
    node_pools: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    by: str = ""
    stop_karpenter: bool = True

    @property
    def cluster(self) -> bool:
        return not self.node_pools

    def covers(self, pool_name: str) -> bool:
        return self.cluster or pool_name in self.node_pools

    def is_on(self, now: datetime) -> bool:
        return self.until is None or self.until > now

    def terms(self, now: datetime) -> str:
        end = f"until {spoken_time(self.until, now)}" if self.until else "with no end"
        return f"{end}: {self.reason}" + (f" (by {self.by})" if self.by else "")

    def explain(self, now: datetime) -> str:
        return f"{'The cluster' if self.cluster else 'Its pool'} is paused {self.terms(now)}"

    def as_json(self) -> Object:
        times = {"until": optional_time(self.until), "since": optional_time(self.since)}
        return {"cluster": self.cluster, "reason": self.reason, **times, "by": self.by or None}


# One that has ended stays for as long as a drain is owed its time.
PAUSES = Section("pauses", Pause)
# An annotation does not say when it came or went. This has what termination saw of it, by pool.
SEEN_PAUSES = Section("seen_pauses", Pause)


class Pauses:
    """The pauses that are on now."""

    def __init__(self, stored: Iterable[Pause], pools: Iterable[Object], now: datetime) -> None:
        self.annotated = [pause for pool in pools for pause in carried_by(pool, now)]
        on = [pause for pause in stored if pause.is_on(now)] + self.annotated
        self.all = sorted(on, key=lambda pause: pause.until or LATEST, reverse=True)

    def over(self, pool_name: str) -> Pause | None:
        """The pause that holds this pool's machines for longest. "" stands for those that have no pool."""
        return next((pause for pause in self.all if pause.covers(pool_name)), None)

    def stop_karpenter_in(self, pool_name: str) -> bool:
        return any(pause.stop_karpenter and pause.covers(pool_name) for pause in self.all)


def postponed(deadline: datetime, start: datetime, pauses: Iterable[Pause], now: datetime) -> datetime:
    """A deadline, with the time given back that these pauses have taken since `start`."""
    counted_to = start
    for began, until in sorted((pause.since, min(pause.until or now, now)) for pause in pauses if pause.since):
        since = max(began, counted_to)
        if since < min(until, deadline):
            deadline += until - since
            counted_to = until
    return deadline


def carried_by(pool: Object, now: datetime) -> list[Pause]:
    """The annotation can hold a pause of the pool and one of the cluster. The earlier of the two is under "also"."""
    text = objects.annotations_of(pool).get(keys.PAUSED_ANNOTATION)
    if text is None or text.strip().lower() == "false":
        return []
    stored = objects.json_annotation(pool, keys.PAUSED_ANNOTATION) or {"reason": text}
    entries = [stored, stored["also"]] if isinstance(stored.get("also"), dict) else [stored]
    return [pause for entry in entries if (pause := _parse(entry, objects.name(pool))).is_on(now)]


def without_annotation(pool: Object, now: datetime, *, keep_the_clusters: bool) -> Object:
    carried = carried_by(pool, now)
    kept = [pause for pause in carried if pause.cluster and keep_the_clusters]
    if not kept:
        return objects.without_annotation(pool, keys.PAUSED_ANNOTATION)
    if kept == carried:
        return pool
    end = {"until": format_time(kept[0].until)} if kept[0].until else {}
    text = json.dumps({"reason": kept[0].reason, **end, "cluster": True})
    return objects.with_annotation(pool, keys.PAUSED_ANNOTATION, text)


def _parse(stored: Object, pool_name: str) -> Pause:
    reason = shortened(str(stored.get("reason") or ""), LONGEST_REASON) or NO_REASON
    # An end that cannot be read is no end.
    until = parse_time(str(stored.get("until")))
    return Pause(reason, () if stored.get("cluster") is True else (pool_name,), until=until)
