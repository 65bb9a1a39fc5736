"""What the steps that delete claims have in common."""

from __future__ import annotations

from .._engine.plan import Change, Plan, Subject, Then, Waiting
from .._karpenter import claims, keys
from .._karpenter.fleet import Fleet
from .._kubernetes import objects
from .._kubernetes.objects import Object

# The cluster is read again before each batch, so this bounds how old that knowledge can get.
BATCH = 100

NO_FINALIZER = (
    "NoTerminationFinalizer",
    f"Its claim lacks the {keys.TERMINATION_FINALIZER} finalizer, so nothing would drain it",
)


def in_batches(plan: Plan, deletions: list[Change]) -> None:
    plan.changes += deletions[:BATCH]
    plan.later += deletions[BATCH:]
    plan.then = Then.READ_AGAIN


def paused(fleet: Fleet, subject: Subject) -> Waiting | None:
    pause = fleet.pauses.over(subject.node_pool)
    return Waiting(subject, "Paused", pause.explain(fleet.now)) if pause else None


def shared_machine(fleet: Fleet, claim: Object) -> tuple[str, str] | None:
    """Why a claim that seems to have no Node must stay: deleting it would terminate a machine that is in use."""
    if rival := fleet.rival_of(claim):
        return "ProviderIDInUse", f"deleting it would terminate the machine of NodeClaim {objects.name(rival)}"
    provider_id = claims.provider_id(claim)
    lookalike = fleet.node_differing_in_case(provider_id)
    if lookalike and not fleet.live_nodes_with(provider_id):
        return "ProviderIDCaseDiffers", f"the provider ID of Node {objects.name(lookalike)} differs only in letter case"
    return None
