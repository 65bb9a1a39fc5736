"""The status changes that the lifecycle steps have in common."""

from __future__ import annotations

from datetime import datetime

from .._model import conditions, objects, sources
from .._model.conditions import CLAIM_DEPENDENTS, Condition
from .._model.objects import Object
from .._model.plan import Change, Plan, Subject, Waiting, Write, differing
from .._model.snapshot import Snapshot


def condition_write(claim: Object, condition: Condition, now: datetime) -> Write:
    return Write(sources.NODE_CLAIMS, claim, conditions.with_condition(claim, condition, now, CLAIM_DEPENDENTS))


def keep_waiting(plan: Plan, claim: Object, condition: Condition, now: datetime) -> None:
    """Report the claim as waiting, and have its condition say why."""
    subject = Subject.of_claim(claim)
    writes = differing(condition_write(claim, condition, now))
    plan.add(Change(subject, "marked_waiting", condition.reason, condition.message, writes))
    plan.waiting.append(Waiting(subject, condition.reason, condition.message))


def refresh(plan: Plan, claim: Object, type_: str, now: datetime) -> None:
    """A decided condition is final. Only a stale observedGeneration is brought up to date."""
    if conditions.is_stale(claim, type_):
        writes = (condition_write(claim, conditions.read(claim, type_), now),)
        message = f"{type_} was for an older generation"
        plan.add(Change(Subject.of_claim(claim), "refreshed", "StaleGeneration", message, writes))


def pool_of(snapshot: Snapshot, claim: Object) -> Object | None:
    """The claim's NodePool, unless the one that made it has been replaced by another of the same name."""
    pool = snapshot.pool(objects.pool_name(claim))
    made_by = [owner["uid"] for owner in objects.owners(claim) if owner["kind"] == "NodePool"]
    return None if pool is None or (made_by and pool["metadata"]["uid"] not in made_by) else pool


def pool_health_change(pool: Object, health: Condition, now: datetime) -> Change | None:
    writes = differing(Write(sources.NODE_POOLS, pool, conditions.with_condition(pool, health, now)))
    if not writes:
        return None
    action = "marked_healthy" if health.status == conditions.TRUE else "marked_unhealthy"
    subject = Subject("NodePool", objects.name(pool), objects.name(pool))
    return Change(subject, action, health.reason, health.message or "A node has registered", writes)
