"""A snapshot's claims, Nodes and pools, joined. Each list is asked for only when an answer needs it."""

from __future__ import annotations

from functools import cached_property

from .._common.grouping import grouped
from .._engine.snapshot import Snapshot
from .._kubernetes import conditions, objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES, Source, names_matching
from . import claims, keys, sources
from .claims import NodeClass
from .machine import Machine
from .pauses import Pauses
from .pools import PoolState


class Fleet:
    def __init__(self, snapshot: Snapshot, claim_source: Source = sources.NODE_CLAIMS) -> None:
        self.snapshot = snapshot
        self.now = snapshot.now
        self.claim_source = claim_source
        self._pool_states: dict[str, PoolState] = {}
        self._matches: dict[Source, set[str]] = {}

    @property
    def claims(self) -> list[Object]:
        return self.snapshot.read(self.claim_source)

    @property
    def nodes(self) -> list[Object]:
        # Claims are read before Nodes, so that a claim which registers meanwhile is not seen without its Node.
        self.snapshot.need(self.claim_source, NODES)
        return self.snapshot.read(NODES)

    @property
    def pools(self) -> list[Object]:
        return self.snapshot.read(sources.NODE_POOLS)

    @cached_property
    def pauses(self) -> Pauses:
        return Pauses(self.pools, self.now)

    @cached_property
    def machines(self) -> list[Machine]:
        """One for each Node, and one for each claim that is left over, by name."""
        joined = [Machine(node, self.claim_of(node)) for node in self.nodes]
        joined += [Machine(None, claim) for claim in self.claims if not self.nodes_of(claim)]
        return sorted(joined, key=lambda machine: (machine.name, machine.key))

    @cached_property
    def by_pool(self) -> dict[str, list[Machine]]:
        return grouped(self.machines, lambda machine: machine.node_pool)

    def matching(self, source: Source, label_selector: str) -> set[str]:
        """The names that the server finds for a selector."""
        view = names_matching(source, label_selector)
        if view not in self._matches:
            # The objects are read first: if a label changes between the two lists, the write's lock catches it.
            self.snapshot.need(source, view)
            self._matches[view] = set(map(objects.name, self.snapshot.read(view)))
        return self._matches[view]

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

    def claims_with(self, provider_id: str) -> list[Object]:
        return self._claims_by_id.get(provider_id, []) if provider_id else []

    def nodes_with(self, provider_id: str) -> list[Object]:
        return self._nodes_by_id.get(provider_id, []) if provider_id else []

    def live_nodes_with(self, provider_id: str) -> list[Object]:
        return [node for node in self.nodes_with(provider_id) if not objects.is_deleting(node)]

    def node_differing_in_case(self, provider_id: str) -> Object | None:
        return self._live_nodes_by_folded_id.get(provider_id.lower()) if provider_id else None

    def claim_of(self, node: Object) -> Object | None:
        """The claim that a Node belongs to. Servers get reused, so a provider ID alone does not always say."""
        named = [claim for uid in claims.owner_uids(node) if (claim := self.claim_by_uid(uid))]
        if named:
            return min(named, key=objects.is_deleting)
        deleted = objects.deleted(node)
        # The garbage collector can take a former claim's Node a moment after the next claim is created.
        if deleted and claims.owner_uids(node):
            return None
        sharing = self.claims_with(claims.node_provider_id(node))
        possible = [claim for claim in sharing if deleted is None or objects.created(claim) <= deleted]
        if len(possible) == 1:
            return possible[0]
        registered = [claim for claim in possible if conditions.is_true(claim, keys.REGISTERED)]
        return min(registered, key=seniority, default=None)

    def nodes_of(self, claim: Object) -> list[Object]:
        """The Nodes that belong to a claim."""
        return self._nodes_by_claim.get(objects.uid(claim), [])

    def live_nodes_of(self, claim: Object) -> list[Object]:
        return [node for node in self.nodes_of(claim) if not objects.is_deleting(node)]

    def rival_of(self, claim: Object) -> Object | None:
        """Another claim with the same provider ID, whose machine that is: it has the Node, or has registered."""
        if self.nodes_of(claim):
            return None
        for other in self.claims_with(claims.provider_id(claim)):
            if other is not claim and (self.nodes_of(other) or conditions.is_true(other, keys.REGISTERED)):
                return other
        return None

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


def seniority(claim: Object) -> tuple[bool, str, str]:
    return objects.is_deleting(claim), claim["metadata"]["creationTimestamp"], objects.name(claim)
