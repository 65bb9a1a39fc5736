"""What the steps that delete claims have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._common import parsing
from .._engine.plan import Change, Plan, Subject, Then, Waiting
from .._karpenter import claims, keys
from .._karpenter.blockers import Blocker
from .._karpenter.fleet import Fleet, seniority
from .._karpenter.machine import Machine
from .._kubernetes import objects
from .._kubernetes.objects import Object

# The cluster is read again before each batch, so this bounds how old that knowledge can get.
BATCH = 100

NO_FINALIZER = (
    "NoTerminationFinalizer",
    f"Its claim lacks the {keys.TERMINATION_FINALIZER} finalizer, so nothing would drain it",
)

APPROVAL_ARGUMENTS: dict[str, Object] = {"approved_uids": {"type": "list", "elements": "str"}}


class Approval(NamedTuple):
    """The machines that an approved plan lets a step start to take away. None means that there is no plan."""

    uids: frozenset[str] | None = None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Approval:
        return cls(parsing.names(params.get("approved_uids")))

    def objection(self, machine: Machine) -> Blocker | None:
        """Ask before any limit is counted, so that the step chooses among the approved machines."""
        if self.uids is None or objects.uid(machine.claim or machine.node or {}) in self.uids:
            return None
        return Blocker("NotInPlan", machine.title, "the approved plan does not have it")


def in_batches(plan: Plan, deletions: list[Change]) -> None:
    plan.changes += deletions[:BATCH]
    plan.later += deletions[BATCH:]
    plan.then = Then.READ_AGAIN


def paused(fleet: Fleet, subject: Subject, *parts: Object | None) -> Waiting | None:
    pause = fleet.pause_over(*parts)
    return Waiting(subject, "Paused", pause.explain(fleet.now)) if pause else None


def shared_machine(fleet: Fleet, claim: Object) -> tuple[str, str] | None:
    """Why a claim that seems to have no Node must stay: deleting it would terminate a machine that is in use."""
    if rival := fleet.rival_of(claim):
        return "ProviderIDInUse", f"deleting it would terminate the machine of {rival}"
    provider_id = claims.provider_id(claim)
    # Of claims that share a machine and have not registered, the youngest has the last word.
    youngest = max(
        (c for c in fleet.claims_with(provider_id) if not objects.is_deleting(c)), key=seniority, default=claim
    )
    if youngest is not claim and not fleet.nodes_of(claim):
        return "ProviderIDInUse", f"deleting it would terminate the machine of NodeClaim {objects.name(youngest)}"
    lookalike = fleet.node_differing_in_case(provider_id)
    if lookalike and not fleet.live_nodes_with(provider_id):
        return "ProviderIDCaseDiffers", f"the provider ID of Node {objects.name(lookalike)} differs only in letter case"
    return None
