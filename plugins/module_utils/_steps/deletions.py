"""What the steps that delete claims have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import InvalidOption
from .._engine.plan import Change, Plan, Subject, Then, Waiting
from .._karpenter import claims, keys
from .._karpenter.blockers import Blocker
from .._karpenter.fleet import Fleet, seniority
from .._karpenter.machine import Machine
from .._kubernetes import conditions, objects
from .._kubernetes.objects import Object, field
from . import hosts

# The cluster is read again before each batch, so this bounds how old that knowledge can get.
BATCH = 100

APPROVAL_ARGUMENTS: dict[str, Object] = {"approved_uids": {"type": "list", "elements": "str"}}
# Whose run this is, and the machines that it need no longer be careful of.
RUN_ARGUMENTS: dict[str, Object] = {"owner": {"type": "str"}, "accept": {"type": "list", "elements": "str"}}
_LONGEST_OWNER = 63


def parse_owner(value: str | None) -> str | None:
    if value is not None and not 0 < len(value.strip()) <= _LONGEST_OWNER:
        raise InvalidOption("owner", f"it needs 1 to {_LONGEST_OWNER} characters.")
    return value and value.strip().lower()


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
    joined = hosts.node_on_reserved_host(fleet, claim)
    if joined and conditions.is_true(joined, keys.READY):
        return "NodeHasJoined", f"Node {objects.name(joined)} runs on its server, although no launch has been recorded"
    if node := namesake(fleet, claim):
        return "NodeLacksProviderID", why_untied(node, claim)
    return None


def namesake(fleet: Fleet, claim: Object) -> Object | None:
    """A Ready Node that is called as the claim or its server is, and that no provider ID ties to the claim."""
    if fleet.nodes_of(claim):
        return None
    called = filter(None, map(fleet.node_called, _names_of(claim)))
    return next((node for node in called if is_namesake(node, claim)), None)


def is_namesake(node: Object, claim: Object) -> bool:
    if objects.is_deleting(node) or not conditions.is_true(node, keys.READY):
        return False
    name, provider_id = objects.name(node), claims.provider_id(claim)
    if name == objects.name(claim) or provider_id.lower() == f"ansible://{name}":
        return True
    # Two racks can each have a server-1, and their provider IDs tell them apart.
    return name in _names_of(claim) and claims.node_provider_id(node) in ("", provider_id)


def _names_of(claim: Object) -> tuple[str, ...]:
    server = claims.provider_id(claim).rpartition("/")[2].lower()
    return objects.name(claim), server, field(claim, "status", "nodeName") or ""


def why_untied(node: Object, claim: Object) -> str:
    own, wanted = claims.node_provider_id(node), claims.provider_id(claim)
    fault = f"has the provider ID {own}" if own else f"lacks the provider ID {wanted}".strip()
    return f"Node {objects.name(node)} is Ready and seems to be its machine, but {fault}"
