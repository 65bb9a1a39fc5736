"""When a NodeClaim's time to launch, register, initialize or drain runs out."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from .._common.clock import parse_duration, parse_time
from .._kubernetes import conditions, objects
from .._kubernetes.objects import Object, field
from . import claims, keys, launches

KARPENTER_TTL = timedelta(minutes=15)


class Deadline(NamedTuple):
    condition: str
    reason: str
    since: datetime
    ttl: timedelta
    is_default: bool = False

    @property
    def end(self) -> datetime:
        return self.since + self.ttl

    def left(self, now: datetime) -> timedelta:
        return max(timedelta(0), self.end - now)


class Timeouts(NamedTuple):
    """None is a TTL that the user has not set."""

    ttl: timedelta | None = None
    pool_ttls: Mapping[str, timedelta] = {}
    launch_ttl: timedelta | None = None
    initialization_ttl: timedelta | None = None
    pool_initialization_ttls: Mapping[str, timedelta] = {}

    def running(self, claim: Object) -> list[Deadline]:
        """The deadlines that this claim has yet to meet."""
        pool = claims.pool_name(claim).lower()
        if launches.is_adopted(claim):
            return []
        if conditions.is_true(claim, keys.REGISTERED):
            ttl = self.pool_initialization_ttls.get(pool, self.initialization_ttl)
            if ttl is None or conditions.is_true(claim, keys.INITIALIZED):
                return []
            return [Deadline(keys.INITIALIZED, "InitializationTimeout", conditions.since(claim, keys.REGISTERED), ttl)]
        deadlines = []
        if self.launch_ttl is not None and not conditions.is_true(claim, keys.LAUNCHED):
            deadlines.append(Deadline(keys.LAUNCHED, "LaunchTimeout", _launch_start(claim), self.launch_ttl))
        elif _is_failing_for_scaling(claim):
            deadlines.append(
                Deadline(keys.LAUNCHED, "LaunchTimeout", _launch_start(claim), KARPENTER_TTL, is_default=True)
            )
        if start := _registration_start(claim):
            ttl = self.pool_ttls.get(pool, self.ttl)
            deadlines.append(Deadline(keys.REGISTERED, "RegistrationTimeout", start, ttl or KARPENTER_TTL, not ttl))
        return deadlines


def _is_failing_for_scaling(claim: Object) -> bool:
    """Such a claim keeps its server, so only its successor can try another."""
    is_ours = keys.TEMPLATE_HASH_ANNOTATION in objects.annotations_of(claim)
    return is_ours and conditions.read(claim, keys.LAUNCHED).reason == "LaunchFailed"


def _launch_start(claim: Object) -> datetime:
    """The time that a claim waited for its first attempt is not its own fault."""
    first_attempt = None if conditions.find(claim, keys.LAUNCHED) else launches.attempt_started(claim)
    return first_attempt or conditions.since(claim, keys.LAUNCHED)


def _registration_start(claim: Object) -> datetime | None:
    since = conditions.since(claim, keys.REGISTERED)
    if not launches.is_taken_on(claim):
        return since
    # Until it is launched, it may only be queued behind other slow machines.
    if not conditions.is_true(claim, keys.LAUNCHED):
        return None
    return max(since, conditions.since(claim, keys.LAUNCHED))


def annotated_drain_deadline(claim: Object) -> datetime | None:
    return parse_time(objects.annotations_of(claim).get(keys.DEADLINE_ANNOTATION, ""))


def drain_deadline(claim: Object) -> datetime | None:
    """When a drain stops honouring PDBs and do-not-disrupt. The annotation is set once, and wins after that."""
    if annotated := annotated_drain_deadline(claim):
        return annotated
    deleted, period = objects.deleted(claim), grace_period(claim)
    return None if deleted is None or period is None else deleted + period


def grace_period(claim: Object) -> timedelta | None:
    return parse_duration(field(claim, "spec", "terminationGracePeriod") or "")


def expiry(claim: Object) -> datetime | None:
    lifetime = parse_duration(field(claim, "spec", "expireAfter") or "")
    return None if lifetime is None else objects.created(claim) + lifetime
