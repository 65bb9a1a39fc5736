"""The status changes that the lifecycle steps have in common."""

from __future__ import annotations

from datetime import datetime

from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Plan, Waiting
from .._karpenter import claims, sources, status
from .._kubernetes import conditions
from .._kubernetes.conditions import Condition
from .._kubernetes.objects import Object

MARKED_WAITING = Action("marked_waiting", "marked {} as waiting", "would mark {} as waiting")
REFRESHED = Action("refreshed", "refreshed {}", "would refresh {}")


def with_condition(claim: Object, condition: Condition, now: datetime) -> Object:
    return status.with_condition(claim, condition, now, status.CLAIM_DEPENDENTS)


def condition_patch(claim: Object, condition: Condition, now: datetime) -> Patch:
    return Patch(sources.NODE_CLAIMS, claim, with_condition(claim, condition, now))


def keep_waiting(plan: Plan, patch: Patch, condition: Condition) -> None:
    """Report a claim as waiting, and send the patch that has its condition say why."""
    subject = claims.subject(patch.before)
    plan.add(Change(subject, MARKED_WAITING, condition.reason, condition.message, differing(patch)))
    plan.waiting.append(Waiting(subject, condition.reason, condition.message))


def refresh(plan: Plan, claim: Object, type_: str, now: datetime) -> None:
    """A decided condition is final. Only a stale observedGeneration is brought up to date."""
    if status.is_stale(claim, type_):
        patch = condition_patch(claim, conditions.read(claim, type_), now)
        message = f"{type_} was for an older generation"
        plan.add(Change(claims.subject(claim), REFRESHED, "StaleGeneration", message, (patch,)))
