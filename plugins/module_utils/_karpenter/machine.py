"""One machine: a Node, its NodeClaim, or both, seen as Karpenter's StateNode sees it."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property

from .._engine.plan import Key, Record, Subject
from .._kubernetes import conditions, objects, quantities, taints
from .._kubernetes.objects import Object, field
from . import claims, holders, keys, maintenance, ownership, readiness


class Machine:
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
        self.node_pool = claims.pool_name(self._view) or (claims.pool_name(claim) if claim else "")
        self.capacity_type = self.labels.get(keys.CAPACITY_TYPE_LABEL, "")

    @property
    def title(self) -> str:
        return "/".join(self.key)

    @property
    def subject(self) -> Subject:
        return Subject(*self.key, self.node_pool, self.capacity_type, claim=self.claim_name)

    @property
    def claim_subject(self) -> Subject:
        """For a step that acts on claims. It stays the same when the Node goes."""
        if self.claim is None:
            return self.subject
        return Subject("NodeClaim", self.claim_name, self.node_pool, self.capacity_type, self.node_name)

    def record(self, action: str, reason: str) -> Record:
        return Record(action, reason, self.node_pool, self.claim_name, self.node_name, self.provider_id)

    @property
    def uid(self) -> str:
        return objects.uid(self.claim or self._view)

    @property
    def node_uid(self) -> str:
        return objects.uid(self.node) if self.node else ""

    @property
    def zone(self) -> str:
        return self.labels.get(keys.ZONE_LABEL, "")

    @cached_property
    def hold(self) -> maintenance.Hold | None:
        return maintenance.read(self.node) if self.node else None

    @property
    def provider_id(self) -> str:
        return claims.node_provider_id(self.node) if self.node else claims.provider_id(self._view)

    @property
    def hostname(self) -> str:
        return self.labels.get(keys.HOSTNAME_LABEL) or self.name

    @property
    def addresses(self) -> list[Object]:
        return field(self.node or {}, "status", "addresses") or []

    @property
    def created(self) -> datetime:
        return objects.created(self.claim or self._view)

    @property
    def cordoned(self) -> bool:
        return bool(field(self.node or {}, "spec", "unschedulable"))

    @property
    def do_not_disrupt(self) -> bool:
        """As Karpenter reads the annotation, whoever holds it."""
        return holders.stops_karpenter(self._view)

    @cached_property
    def holders(self) -> frozenset[str]:
        """Who holds its do-not-disrupt. Until it registers, either object may have the annotation."""
        bearers = [self._view] if self.registered else [self.claim, self.node]
        return frozenset(holder for obj in bearers if obj for holder in holders.of(obj))

    @property
    def is_protected(self) -> bool:
        """Whether the user has asked for do-not-disrupt. A pause and a maintenance hold a node in their own names."""
        return holders.USER in self.holders

    @cached_property
    def ready(self) -> bool:
        return self.node is not None and conditions.is_true(self.node, keys.READY)

    @property
    def lost(self) -> bool:
        return self.node is None and self.claim_has(keys.REGISTERED)

    @cached_property
    def instance_terminating(self) -> bool:
        return self.claim_has(keys.INSTANCE_TERMINATING)

    @property
    def deleting(self) -> bool:
        """Karpenter's test, which for a managed node looks at the claim alone."""
        return objects.is_deleting(self.claim or self._view) or self.instance_terminating

    @cached_property
    def leaving(self) -> bool:
        """With no controller, deleting a Node never reaches its claim, so this looks at both."""
        return self.deleting or (self.node is not None and objects.is_deleting(self.node))

    @property
    def deleted_objects(self) -> list[Object]:
        return [obj for obj in (self.node, self.claim) if obj and objects.is_deleting(obj)]

    @property
    def leaving_since(self) -> datetime | None:
        return min(filter(None, map(objects.deleted, self.deleted_objects)), default=None)

    @cached_property
    def not_ready_since(self) -> datetime | None:
        """A kubelet writes Ready=False by its own clock, so that time counts only as far as a pass has seen it too."""
        if self.node is None or self.ready:
            return None
        since = conditions.since(self.node, keys.READY)
        if conditions.read(self.node, keys.READY).status == conditions.UNKNOWN or not conditions.find(
            self.claim or {}, keys.NODE_READY
        ):
            return since
        if self.claim_has(keys.NODE_READY):
            return self.leaving_since and max(since, self.leaving_since)
        return max(since, conditions.since(self.claim or {}, keys.NODE_READY))

    @property
    def pending_finalizers(self) -> list[str]:
        return sorted({name for obj in self.deleted_objects for name in objects.finalizers(obj)})

    @property
    def unavailable(self) -> bool:
        return not self.ready or self.leaving

    @property
    def taints(self) -> list[Object]:
        present = taints.of(self._view)
        if self.initialized or self.claim is None:
            return present
        startup = readiness.startup_taints(self.claim)
        return [taint for taint in present if not readiness.is_ephemeral(taint) and not taints.find(startup, taint)]

    @cached_property
    def our_taint(self) -> ownership.Mark | None:
        mark = ownership.read(self.node) if self.node else None
        return mark if mark and self.node and mark.matches_taint_on(self.node) else None

    def has_taint(self, key: str) -> bool:
        return self.node is not None and taints.has_no_schedule(self.node, key)

    @property
    def is_tainted_by_us(self) -> bool:
        return self.our_taint is not None or self.has_taint(keys.RETIRING_TAINT)

    @cached_property
    def retiring(self) -> bool:
        """Whether a retirement has begun on it, which marks both the Node and the claim."""
        return self.is_announced or self.has_taint(keys.RETIRING_TAINT)

    @property
    def is_announced(self) -> bool:
        return self.claim is not None and keys.RETIRING_ANNOTATION in objects.annotations_of(self.claim)

    @property
    def is_taken_by_karpenter(self) -> bool:
        """Karpenter keeps its choice in memory. Its taint is the only sign of it."""
        is_ours = self.our_taint is not None and self.our_taint.key == keys.DISRUPTED_TAINT
        return self.has_taint(keys.DISRUPTED_TAINT) and not is_ours

    @cached_property
    def disrupted(self) -> bool:
        """Whether it has the disrupted taint, from anyone, or ours under another key."""
        return self.has_taint(keys.DISRUPTED_TAINT) or self.our_taint is not None or self.retiring

    def claim_has(self, condition: str) -> bool:
        return self.claim is not None and conditions.is_true(self.claim, condition)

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
