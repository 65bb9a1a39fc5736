"""Delete claims that ran out of time to launch, register or initialize."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._common import parsing
from .._common.clock import format_duration
from .._model import conditions, keys, objects, sources
from .._model.conditions import FALSE, TRUE, UNKNOWN, Condition
from .._model.deadlines import KARPENTER_TTL, Deadline, Timeouts
from .._model.objects import Object
from .._model.plan import Change, Event, Plan, Subject, Waiting, Write
from .._model.readiness import initialized_condition
from .._model.snapshot import Snapshot
from . import claim_status, leader
from .selection import Selection, warn_of_unknown_pools

# The Nodes are listed again before each batch, so this bounds how old that knowledge can get.
BATCH = 100


class Options(NamedTuple):
    selection: Selection = Selection()
    timeouts: Timeouts = Timeouts()
    max_deletions: int = 100

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        timeouts = Timeouts(
            parsing.duration("ttl", params["ttl"]),
            parsing.durations_by_pool("pool_ttls", params["pool_ttls"]),
            parsing.optional_duration("launch_ttl", params["launch_ttl"]),
            parsing.optional_duration("initialization_ttl", params["initialization_ttl"]),
        )
        return cls(Selection.parse(params), timeouts, parsing.bounded("max_deletions", params["max_deletions"], 0))


def plan(snapshot: Snapshot, options: Options, now: datetime) -> Plan:
    result = Plan(batch=BATCH, verify=sources.NODES)
    expired = []
    for claim in options.selection.claims(snapshot, result):
        verdict = _judge(snapshot, claim, options.timeouts.running(claim), now)
        if isinstance(verdict, Deadline):
            expired.append((verdict, claim))
        elif verdict is not None:
            result.waiting.append(verdict)

    expired.sort(key=lambda pair: (pair[0].since, pair[1]["metadata"]["creationTimestamp"], objects.name(pair[1])))
    room = max(0, options.max_deletions - len(snapshot.progress.done["deleted"]))
    result.changes = [_deletion(snapshot, claim, deadline, now) for deadline, claim in expired[:room]]
    limit = f"max_deletions ({options.max_deletions})"
    for _deadline, claim in expired[room:]:
        message = f"Its time is up, but this pass has reached {limit}"
        result.waiting.append(Waiting(Subject.of_claim(claim), "MaxDeletionsReached", message, {"ttl_left": 0}))
        result.warn(f"{limit} is reached, so these expired NodeClaims wait for a later pass", objects.name(claim))

    if not snapshot.progress.done["deleted"]:
        _warn_of_idle_options(result, snapshot, options.timeouts, now)
    return result


def _judge(snapshot: Snapshot, claim: Object, deadlines: list[Deadline], now: datetime) -> Deadline | Waiting | None:
    """The deadline that the claim is to be deleted for, or why it waits, or None if it has met them all."""
    spared = None
    for deadline in deadlines:
        if not deadline.left(now):
            spared = _reprieve(snapshot, claim, deadline)
            if spared is None:
                return deadline
    upcoming = [deadline for deadline in deadlines if deadline.left(now)]
    if not upcoming:
        return spared
    first = min(upcoming, key=lambda deadline: deadline.left(now))
    message = f"{format_duration(first.left(now))} left to become {first.condition}"
    return Waiting(Subject.of_claim(claim), "WithinTTL", message, {"ttl_left": int(first.left(now).total_seconds())})


def _reprieve(snapshot: Snapshot, claim: Object, deadline: Deadline) -> Waiting | None:
    """A claim that may only be waiting for our next pass is spared."""
    if deadline.condition == keys.REGISTERED and conditions.read(claim, keys.REGISTERED).status == FALSE:
        return None
    nodes = snapshot.live_nodes_of(claim)
    if not nodes:
        return None
    if deadline.condition != keys.INITIALIZED:
        reason, why = "NodeHasJoined", f"Node {objects.name(nodes[0])} has joined"
    elif initialized_condition(claim, nodes).status == TRUE:
        reason, why = "NodeIsReady", "it passes the initialization checks"
    else:
        return None
    return Waiting(Subject.of_claim(claim), reason, f"Its time is up, but it is spared: {why}", {"ttl_left": 0})


def _deletion(snapshot: Snapshot, claim: Object, deadline: Deadline, now: datetime) -> Change:
    cause = conditions.read(claim, deadline.condition).reason
    message = f"Not {deadline.condition} within {format_duration(deadline.ttl)}" + (f" ({cause})" if cause else "")
    return Change(
        Subject.of_claim(claim),
        "deleted",
        deadline.reason,
        message,
        (Write(sources.NODE_CLAIMS, claim, None),),
        Event("Warning", deadline.reason),
        # A claim that timed out initializing did register, so it says nothing against its pool.
        None if deadline.condition == keys.INITIALIZED else _pool_failure(snapshot, claim, now),
    )


def _pool_failure(snapshot: Snapshot, claim: Object, now: datetime) -> Change | None:
    pool = claim_status.pool_of(snapshot, claim)
    if pool is None or conditions.read(pool, keys.NODE_REGISTRATION_HEALTHY).status != UNKNOWN:
        return None
    launched = conditions.read(claim, keys.LAUNCHED)
    if launched.status == TRUE:
        reason, message = "RegistrationFailed", f"NodeClaim {objects.name(claim)} launched and never registered"
    else:
        reason = launched.reason or "LaunchFailed"
        message = launched.message or f"NodeClaim {objects.name(claim)} never launched"
    return claim_status.pool_health_change(pool, Condition(keys.NODE_REGISTRATION_HEALTHY, FALSE, reason, message), now)


def _warn_of_idle_options(result: Plan, snapshot: Snapshot, timeouts: Timeouts, now: datetime) -> None:
    warn_of_unknown_pools(snapshot, result, "pool_ttls", timeouts.pool_ttls)
    ttls = {"ttl": timeouts.ttl, **{f"pool_ttls[{pool}]": ttl for pool, ttl in timeouts.pool_ttls.items()}}
    too_long = [option for option, ttl in ttls.items() if ttl > KARPENTER_TTL]
    if too_long and leader.live_lease(snapshot, result, now):
        result.warn("Karpenter is running and deletes at 15m itself, so these longer TTLs have no effect", *too_long)
