"""A snapshot's claims, Nodes and pools, joined. Each list is asked for only when an answer needs it."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property

from .._common.grouping import grouped
from .._engine.snapshot import Snapshot
from .._kubernetes import conditions, objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES
from .._ledger.ledger import LEDGER, Ledger
from . import claims, keys, launches, sources
from .claims import NodeClass
from .machine import Machine
from .pauses import PAUSES, Pause, Pauses
from .pools import PoolState


class Fleet:
    def __init__(self, snapshot: Snapshot, *, tolerant: bool = False) -> None:
        self.ledger = Ledger(snapshot, tolerant=tolerant)
        self.snapshot = snapshot
        self.now = snapshot.now
        self._pool_states: dict[str, PoolState] = {}

    @property
    def claims(self) -> list[Object]:
        return self.snapshot.read(sources.NODE_CLAIMS)

    @cached_property
    def nodes(self) -> list[Object]:
        # Otherwise a claim that registers between the two lists would be seen without its Node.
        self.snapshot.fresh(NODES, after=sources.NODE_CLAIMS)
        return self.snapshot.read(NODES)

    @property
    def pools(self) -> list[Object]:
        return self.snapshot.read(sources.NODE_POOLS)

    @cached_property
    def pauses(self) -> Pauses:
        return Pauses(self.ledger[PAUSES].values(), self.pools, self.snapshot.read_at(LEDGER))

    @cached_property
    def machines(self) -> list[Machine]:
        """One for each Node, and one for each claim that is left over, by name."""
        joined = [Machine(node, self.claim_of(node)) for node in self.nodes]
        joined += [Machine(None, claim) for claim in self.claims if not self.nodes_of(claim)]
        return sorted(joined, key=lambda machine: (machine.name, machine.key))

    @cached_property
    def by_pool(self) -> dict[str, list[Machine]]:
        return grouped(self.machines, lambda machine: machine.node_pool)

    def machine_of(self, uid: str) -> Machine | None:
        """By the uid of its claim or of its Node."""
        return self._machines_by_uid.get(uid)

    def pause_over(self, *parts: Object | None) -> Pause | None:
        """A claim and its Node can name different pools, if one was relabelled. A pause of either holds."""
        found = (self.pauses.over(claims.pool_name(part)) for part in parts if part)
        return next(filter(None, found), None)

    def pool(self, name: str) -> Object | None:
        return self._pools_by_name.get(name)

    def pool_state(self, name: str) -> PoolState:
        if name not in self._pool_states:
            has_crd = sources.NODE_POOLS.kind not in self.snapshot.missing_kinds
            machines = self.by_pool.get(name, [])
            self._pool_states[name] = PoolState(name, self.pool(name), machines, self.now, has_crd=has_crd)
        return self._pool_states[name]

    def pool_of(self, claim: Object) -> Object | None:
        """The claim's NodePool, unless the one that made it has been replaced by another of the same name."""
        pool = self.pool(claims.pool_name(claim))
        made_by = [owner["uid"] for owner in objects.owners(claim) if owner["kind"] == "NodePool"]
        return None if pool is None or (made_by and objects.uid(pool) not in made_by) else pool

    def node_class(self, machine: Machine) -> NodeClass | None:
        if machine.claim is not None:
            return claims.node_class(machine.claim)
        pool = self.pool(machine.node_pool)
        return claims.pool_class(pool) if pool else None

    def claim_by_uid(self, uid: str) -> Object | None:
        return self._claims_by_uid.get(uid)

    def node_called(self, name: str) -> Object | None:
        return self._nodes_by_name.get(name)

    def claims_with(self, provider_id: str) -> list[Object]:
        return self._claims_by_id.get(provider_id, []) if provider_id else []

    def nodes_with(self, provider_id: str) -> list[Object]:
        return self._nodes_by_id.get(provider_id, []) if provider_id else []

    def live_nodes_with(self, provider_id: str) -> list[Object]:
        return [node for node in self.nodes_with(provider_id) if not objects.is_deleting(node)]

    def nodes_joined_for(self, claim: Object) -> list[Object]:
        """The live Nodes with its provider ID, less any that the server's last use left behind, silent."""
        nodes = self.live_nodes_with(claims.provider_id(claim))
        if not launches.is_taken_on(claim):
            return nodes
        return [node for node in nodes if not _is_silent_since(node, _machine_since(claim))]

    def node_differing_in_case(self, provider_id: str) -> Object | None:
        return self._live_nodes_by_folded_id.get(provider_id.lower()) if provider_id else None

    def claim_of(self, node: Object) -> Object | None:
        """The claim that a Node belongs to. Servers get reused, so a provider ID alone does not always say."""
        named = [claim for uid in claims.owner_uids(node) if (claim := self.claim_by_uid(uid))]
        if named:
            return min(named, key=objects.is_deleting)
        # The garbage collector can take a former claim's Node a moment after the next claim is created.
        if objects.is_deleting(node) and claims.owner_uids(node):
            return None
        sharing = self.claims_with(claims.node_provider_id(node))
        possible = [claim for claim in sharing if _may_be_of(node, claim, sharing)]
        if len(possible) == 1:
            return possible[0]
        registered = [claim for claim in possible if conditions.is_true(claim, keys.REGISTERED)]
        return min(registered, key=seniority, default=None)

    def nodes_of(self, claim: Object) -> list[Object]:
        """The Nodes that belong to a claim."""
        return self._nodes_by_claim.get(objects.uid(claim), [])

    def live_nodes_of(self, claim: Object) -> list[Object]:
        return [node for node in self.nodes_of(claim) if not objects.is_deleting(node)]

    def rival_of(self, claim: Object) -> str | None:
        """What else has this claim's server: another claim that got there first, or a former claim's Node."""
        if self.nodes_of(claim):
            return None
        for other in self.claims_with(claims.provider_id(claim)):
            if other is not claim and (self.nodes_of(other) or conditions.is_true(other, keys.REGISTERED)):
                return f"NodeClaim {objects.name(other)}"
        for node in self.nodes_with(claims.provider_id(claim)):
            if objects.is_deleting(node) and claims.has_finalizer(node):
                return f"Node {objects.name(node)}"
        return None

    @cached_property
    def _machines_by_uid(self) -> dict[str, Machine]:
        return {objects.uid(obj): machine for machine in self.machines for obj in (machine.node, machine.claim) if obj}

    @cached_property
    def _pools_by_name(self) -> dict[str, Object]:
        return {objects.name(pool): pool for pool in self.pools}

    @cached_property
    def _claims_by_uid(self) -> dict[str, Object]:
        return {objects.uid(claim): claim for claim in self.claims}

    @cached_property
    def _claims_by_id(self) -> dict[str, list[Object]]:
        return grouped(self.claims, claims.provider_id)

    @cached_property
    def _nodes_by_name(self) -> dict[str, Object]:
        return {objects.name(node): node for node in self.nodes}

    @cached_property
    def _nodes_by_id(self) -> dict[str, list[Object]]:
        return grouped(self.nodes, claims.node_provider_id)

    @cached_property
    def _live_nodes_by_folded_id(self) -> dict[str, Object]:
        return {claims.node_provider_id(node).lower(): node for node in self.nodes if not objects.is_deleting(node)}

    @cached_property
    def _nodes_by_claim(self) -> dict[str, list[Object]]:
        by_claim: dict[str, list[Object]] = {}
        for node in self.nodes:
            if claim := self.claim_of(node):
                by_claim.setdefault(objects.uid(claim), []).append(node)
        return by_claim


def _machine_since(claim: Object) -> datetime:
    """A claim that was queued got its server later than it was created."""
    return (
        conditions.since(claim, keys.LAUNCHED) if conditions.is_true(claim, keys.LAUNCHED) else objects.created(claim)
    )


def _may_be_of(node: Object, claim: Object, sharing: list[Object]) -> bool:
    """Whether a Node that names no owner can be from the time in which this claim had the server."""
    node_deleted, claim_deleted = objects.deleted(node), objects.deleted(claim)
    if node_deleted and node_deleted < _machine_since(claim):
        return False
    if claim_deleted and claim_deleted < objects.created(node) and conditions.is_true(claim, keys.REGISTERED):
        has_successor = not all(map(objects.is_deleting, sharing))
        return not (has_successor or conditions.is_true(claim, keys.INSTANCE_TERMINATING))
    return True


def _is_silent_since(node: Object, moment: datetime) -> bool:
    ready = conditions.find(node, keys.READY)
    if ready is None or ready["status"] != conditions.UNKNOWN:
        return False
    changed = conditions.transition_time(ready)
    return changed is not None and changed < moment


def seniority(claim: Object) -> tuple[bool, str, str]:
    return objects.is_deleting(claim), claim["metadata"]["creationTimestamp"], objects.name(claim)
