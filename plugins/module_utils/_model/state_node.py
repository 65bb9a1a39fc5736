"""One machine: a Node, its NodeClaim, or both, seen as Karpenter's StateNode sees it."""

from __future__ import annotations

from functools import cached_property

from . import conditions, keys, objects, ownership, quantities, taints
from .objects import Object, field
from .snapshot import Key, Snapshot


class StateNode:
    def __init__(self, node: Object | None, claim: Object | None) -> None:
        self.node = node
        self.claim = claim
        self.managed = claim is not None
        self.registered = self._has_passed(keys.REGISTERED_LABEL)
        self.initialized = self._has_passed(keys.INITIALIZED_LABEL)
        # Until it registers, the Node has not received the claim's labels, annotations and taints.
        self._view: Object = (node if self.registered else claim) or {}
        self.name = objects.name(self._view)
        self.node_name = objects.name(node) if node else ""
        self.claim_name = objects.name(claim) if claim else ""
        self.key: Key = ("Node", self.node_name) if node else ("NodeClaim", self.claim_name)
        self.labels = objects.labels(self._view)
        self.annotations = objects.annotations_of(self._view)
        self.node_pool = objects.pool_name(self._view) or (objects.pool_name(claim) if claim else "")
        self.capacity_type = self.labels.get(keys.CAPACITY_TYPE_LABEL, "")

    @property
    def provider_id(self) -> str:
        return objects.node_provider_id(self.node) if self.node else objects.claim_provider_id(self._view)

    @property
    def hostname(self) -> str:
        return self.labels.get(keys.HOSTNAME_LABEL) or self.name

    @cached_property
    def ready(self) -> bool:
        return self.node is not None and conditions.is_true(self.node, keys.READY)

    @cached_property
    def instance_terminating(self) -> bool:
        return self.claim is not None and conditions.is_true(self.claim, keys.INSTANCE_TERMINATING)

    @property
    def deleting(self) -> bool:
        """Karpenter's test, which for a managed node looks at the claim alone."""
        return objects.is_deleting(self.claim or self._view) or self.instance_terminating

    @cached_property
    def going_away(self) -> bool:
        """With no controller, deleting a Node never reaches its claim, so the guard looks at both."""
        return self.deleting or (self.node is not None and objects.is_deleting(self.node))

    @property
    def pending_finalizers(self) -> list[str]:
        deleted = [obj for obj in (self.node, self.claim) if obj and objects.is_deleting(obj)]
        return sorted({name for obj in deleted for name in obj["metadata"].get("finalizers") or ()})

    @property
    def unavailable(self) -> bool:
        return not self.ready or self.going_away

    @property
    def taints(self) -> list[Object]:
        present = taints.of(self._view)
        if self.initialized or self.claim is None:
            return present
        startup = taints.startup(self.claim)
        return [taint for taint in present if not taints.is_ephemeral(taint) and not taints.find(startup, taint)]

    @cached_property
    def our_taint(self) -> ownership.Mark | None:
        mark = ownership.read(self.node) if self.node else None
        return mark if mark and self.node and mark.matches_taint_on(self.node) else None

    def has_taint(self, key: str) -> bool:
        return self.node is not None and taints.has_no_schedule(self.node, key)

    @cached_property
    def disrupted(self) -> bool:
        """Whether it has the disrupted taint, from anyone, or ours under another key."""
        return self.has_taint(keys.DISRUPTED_TAINT) or self.our_taint is not None

    def resources(self, which: str) -> dict[str, str]:
        """`capacity` or `allocatable`. Until the node initializes, the claim fills in what it lacks."""
        found = dict(field(self.node or {}, "status", which) or {})
        if self.claim is not None and not self.initialized:
            for resource, quantity in (field(self.claim, "status", which) or {}).items():
                if quantities.parse(found.get(resource, 0)) == 0:
                    found[resource] = quantity
        return {resource: str(quantity) for resource, quantity in found.items()}

    def _has_passed(self, label: str) -> bool:
        return self.claim is None or (self.node is not None and objects.labels(self.node).get(label) == "true")


def join(snapshot: Snapshot) -> list[StateNode]:
    """One entry for each Node, and one for each claim that is left over, by name."""
    # Claims are read before Nodes, so that a claim which registers meanwhile is not seen without its Node.
    claims = snapshot.claims
    joined = [StateNode(node, min(snapshot.claims_of(node), key=_precedence, default=None)) for node in snapshot.nodes]
    paired = {state.claim_name for state in joined}
    joined += [StateNode(None, claim) for claim in claims if objects.name(claim) not in paired]
    return sorted(joined, key=lambda state: (state.name, state.key))


def _precedence(claim: Object) -> tuple[bool, str, str]:
    return objects.is_deleting(claim), claim["metadata"]["creationTimestamp"], objects.name(claim)
