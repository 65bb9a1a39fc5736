"""A NodePool's NodeRegistrationHealthy, which one registration makes True and two timeouts in a row make False.

A pass has no memory, so the pool remembers the last timeout, in a condition of its own. The condition's time is that
of the timeout, and its message ends in the claim's uid. That is stored in clusters: keep it readable.
"""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from .._common.clock import EARLIEST
from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change
from .._karpenter import claims, keys, sources, status
from .._karpenter.fleet import Fleet
from .._kubernetes import conditions, objects
from .._kubernetes.conditions import FALSE, TRUE, UNKNOWN, Condition
from .._kubernetes.objects import Object

MARKED_HEALTHY = Action("marked_healthy", "marked {} healthy", "would mark {} healthy")
MARKED_UNHEALTHY = Action("marked_unhealthy", "marked {} unhealthy", "would mark {} unhealthy")
NOTED_TIMEOUT = Action("noted_timeout", "noted a timeout on {}", "would note a timeout on {}")


class Timeout(NamedTuple):
    claim: Object
    time: datetime
    is_controlled: bool


def after_registration(pool: Object, now: datetime) -> Change | None:
    healthy = conditions.true(keys.NODE_REGISTRATION_HEALTHY)
    after = status.with_condition(status.without_condition(pool, keys.LAST_LAUNCH_TIMED_OUT), healthy, now)
    return _change(pool, after, MARKED_HEALTHY, healthy._replace(message="A node has registered"))


def after_timeouts(fleet: Fleet, pool: Object, timeouts: list[Timeout]) -> Change | None:
    """What becomes of a pool when these claims of it, the oldest first, are deleted."""
    health = conditions.read(pool, keys.NODE_REGISTRATION_HEALTHY).status
    if health == FALSE:
        return None
    last_registration = _last_registration(fleet, pool)
    streak = {objects.uid(timeout.claim) for timeout in timeouts if timeout.time > last_registration}
    noted = conditions.find(pool, keys.LAST_LAUNCH_TIMED_OUT)
    if noted and (conditions.transition_time(noted) or EARLIEST) > last_registration:
        streak.add(noted["message"].rpartition(" ")[2])
    # Karpenter reads our False as two failures, so one of its claims is not enough.
    decides_alone = health == UNKNOWN and not all(timeout.is_controlled for timeout in timeouts)
    if len(streak) > 1 or decides_alone:
        unhealthy = _unhealthy(timeouts[0].claim)
        return _change(pool, status.with_condition(pool, unhealthy, fleet.now), MARKED_UNHEALTHY, unhealthy)
    last = max(timeouts, key=lambda timeout: timeout.time)
    if last.time <= last_registration:
        return None
    message = f"NodeClaim {objects.name(last.claim)} ran out of time. Its uid is {objects.uid(last.claim)}"
    note = Condition(keys.LAST_LAUNCH_TIMED_OUT, TRUE, "TimedOut", message)
    if conditions.read(pool, note.type) == note:
        return None
    after = status.with_condition(status.without_condition(pool, note.type), note, last.time)
    return _change(pool, after, NOTED_TIMEOUT, note)


def _last_registration(fleet: Fleet, pool: Object) -> datetime:
    """Karpenter's registrations leave our note in place, so the claims themselves are asked."""
    registered = (
        claim
        for claim in fleet.claims
        if claims.pool_name(claim) == objects.name(pool) and conditions.is_true(claim, keys.REGISTERED)
    )
    return max((conditions.since(claim, keys.REGISTERED) for claim in registered), default=EARLIEST)


def _unhealthy(claim: Object) -> Condition:
    launched = conditions.read(claim, keys.LAUNCHED)
    if launched.status == TRUE:
        reason, message = "RegistrationFailed", f"NodeClaim {objects.name(claim)} launched and never registered"
    else:
        reason = launched.reason or "LaunchFailed"
        message = launched.message or f"NodeClaim {objects.name(claim)} never launched"
    return Condition(keys.NODE_REGISTRATION_HEALTHY, FALSE, reason, message)


def _change(pool: Object, after: Object, action: Action, condition: Condition) -> Change | None:
    operations = differing(Patch(sources.NODE_POOLS, pool, after))
    if not operations:
        return None
    return Change(claims.pool_subject(pool), action, condition.reason, condition.message, operations)
