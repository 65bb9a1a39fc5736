"""When a NodeClaim's time to launch, register or initialize runs out."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from . import conditions, keys, objects
from .objects import Object

KARPENTER_TTL = timedelta(minutes=15)


class Deadline(NamedTuple):
    condition: str
    reason: str
    since: datetime
    ttl: timedelta

    def left(self, now: datetime) -> timedelta:
        return max(timedelta(0), self.ttl - (now - self.since))


class Timeouts(NamedTuple):
    ttl: timedelta = KARPENTER_TTL
    pool_ttls: Mapping[str, timedelta] = {}
    launch_ttl: timedelta | None = None
    initialization_ttl: timedelta | None = None

    def running(self, claim: Object) -> list[Deadline]:
        """The deadlines that this claim has yet to meet."""
        if conditions.is_true(claim, keys.REGISTERED):
            if self.initialization_ttl is None or conditions.is_true(claim, keys.INITIALIZED):
                return []
            since = conditions.since(claim, keys.REGISTERED)
            return [Deadline(keys.INITIALIZED, "InitializationTimeout", since, self.initialization_ttl)]
        ttl = self.pool_ttls.get(objects.pool_name(claim).lower(), self.ttl)
        deadlines = [Deadline(keys.REGISTERED, "RegistrationTimeout", conditions.since(claim, keys.REGISTERED), ttl)]
        if self.launch_ttl is not None and not conditions.is_true(claim, keys.LAUNCHED):
            since = conditions.since(claim, keys.LAUNCHED)
            deadlines.insert(0, Deadline(keys.LAUNCHED, "LaunchTimeout", since, self.launch_ttl))
        return deadlines
