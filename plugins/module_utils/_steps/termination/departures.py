"""The machines that are leaving, each with every Node that belongs to it."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from ..._engine.plan import Key, Subject
from ..._karpenter import claims, keys, launches, leaving
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import conditions, objects
from ..._kubernetes.objects import Object, field
from ..._outage import flights


class Departure(NamedTuple):
    claim: Object | None
    # One for each Node, or one for a claim that has none.
    machines: list[Machine]

    @property
    def subject(self) -> Subject:
        return self.machines[0].claim_subject

    @property
    def nodes(self) -> list[Object]:
        return [machine.node for machine in self.machines if machine.node]

    @property
    def parts(self) -> list[Object]:
        return [*self.nodes, self.claim] if self.claim else self.nodes

    @property
    def uid(self) -> str:
        if self.claim:
            return objects.uid(self.claim)
        return next(iter(claims.owner_uids(self.nodes[0])), objects.uid(self.nodes[0]))

    @property
    def provider_id(self) -> str:
        return (claims.provider_id(self.claim) if self.claim else "") or self.machines[0].provider_id

    @property
    def former_node(self) -> str | None:
        """The name of the Node that the claim registered, if that has gone."""
        return None if self.nodes else field(self.claim or {}, "status", "nodeName")

    @property
    def since(self) -> datetime:
        return min(filter(None, map(objects.deleted, self.parts)))

    @property
    def has_finalizer(self) -> bool:
        return any(map(claims.has_finalizer, self.parts))

    def entry(self) -> Object:
        first = self.machines[0]
        return {
            "node_claim": first.claim_name or None,
            "uid": self.uid,
            "node": first.node_name or None,
            "node_pool": first.node_pool or None,
            "provider_id": self.provider_id or None,
            "addresses": first.addresses,
        }


def find(fleet: Fleet) -> dict[Key, Departure]:
    """Every departure in the cluster, by the key of each of its machines."""
    found = {}
    for machine in fleet.machines:
        if machine.claim is not None and is_leaving(fleet, machine.claim):
            nodes = fleet.nodes_of(machine.claim)
            found[machine.key] = Departure(machine.claim, [Machine(node, machine.claim) for node in nodes] or [machine])
        elif machine.node is not None and objects.is_deleting(machine.node):
            # It has no claim, or its claim has a newer Node, as after a change of host name.
            found[machine.key] = Departure(None, [Machine(machine.node, None)])
    return found


def is_leaving(fleet: Fleet, claim: Object) -> bool:
    nodes = fleet.nodes_of(claim)
    return objects.is_deleting(claim) or (bool(nodes) and all(map(objects.is_deleting, nodes)))


def successor(fleet: Fleet, departure: Departure) -> Object | None:
    """Another machine that is not leaving, and that a handover of this one would terminate."""
    owner = fleet.claim_by_uid(departure.uid)
    for claim in [*fleet.claims_with(departure.provider_id), *([owner] if owner else [])]:
        if not is_leaving(fleet, claim):
            return claim
    return next((node for node in fleet.live_nodes_with(departure.provider_id) if fleet.claim_of(node) is None), None)


def contestant(fleet: Fleet, departure: Departure) -> Object | None:
    """What is using the server that this claim's launch named, and was refused. It may be leaving, and not drained."""
    contested = launches.contested_id(departure.claim) if departure.claim else ""
    return next(iter(fleet.claims_with(contested) + fleet.nodes_with(contested)), None)


def title(fleet: Fleet, obj: Object) -> str:
    return f"{'NodeClaim' if fleet.claim_by_uid(objects.uid(obj)) else 'Node'} {objects.name(obj)}"


def inherited(claim: Object | None) -> list[str]:
    """The uids of former claims of its server, for which the terminate file has not run."""
    return objects.annotations_of(claim).get(keys.INHERITED_ANNOTATION, "").split() if claim else []


def with_inherited(claim: Object, uids: list[str]) -> Object:
    if not uids:
        return objects.without_annotation(claim, keys.INHERITED_ANNOTATION)
    return objects.with_annotation(claim, keys.INHERITED_ANNOTATION, " ".join(dict.fromkeys(uids)))


def reason(fleet: Fleet, departure: Departure) -> str:
    if flight := fleet.ledger[flights.FLIGHTS].get(departure.uid):
        return "Retired" if flight.cause == flights.RETIREMENT else "ScaledDown"
    if noted := departure.claim and leaving.noted_reason(departure.claim):
        return noted
    return (
        "LaunchFailed" if conditions.read(departure.claim or {}, keys.LAUNCHED).reason == "LaunchFailed" else "Deleted"
    )
