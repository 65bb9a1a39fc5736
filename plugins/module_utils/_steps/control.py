"""Whether a controller looks after a claim, so that we stand back from it."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from .._common import parsing
from .._common.clock import parse_time, spoken_time
from .._common.errors import Failure, InvalidOption
from .._common.prose import some
from .._engine.plan import Plan, Waiting
from .._karpenter import claims, keys, sources
from .._karpenter.blockers import Blocker
from .._karpenter.claims import NodeClass
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._kubernetes import objects
from .._kubernetes.objects import Object, field
from .._kubernetes.sources import Source
from .selection import unused_classes

DEFER_ARGUMENTS: dict[str, Object] = {"defer_to_karpenter": {"type": "bool", "default": True}}

# These have controllers of their own, which do not hold Karpenter's Lease where we can see it.
_CONTROLLED_GROUPS = ("eks.amazonaws.com", "karpenter.azure.com", "kaito.sh")


class ControlOptions(NamedTuple):
    # Empty if the Lease decides. An empty option must not make Karpenter's claims ours.
    classes: frozenset[str] = frozenset()
    defer: bool = True

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> ControlOptions:
        classes = parsing.names(params.get("controlled_node_classes")) or frozenset()
        return cls(classes, params.get("defer_to_karpenter", True))

    def check(self, fleet: Fleet) -> None:
        """A typing error must not make Karpenter's claims ours."""
        if not self.classes or fleet.snapshot.progress.attempted:
            return
        if unused := unused_classes(fleet, self.classes):
            problem = f"no NodeClaim or NodePool has the class {some(unused)}. Write a class as Kind or group/Kind."
            raise InvalidOption("controlled_node_classes", problem)


class Control:
    """Karpenter's Lease counts even when it has lapsed: a Karpenter that is down comes back to its claims."""

    def __init__(self, fleet: Fleet, plan: Plan, options: ControlOptions, *, only_reads: bool = False) -> None:
        self._only_reads = only_reads
        self._fleet = fleet
        self._plan = plan
        self._options = options

    def need(self, *, after: Source) -> None:
        if self._options.defer and not self._options.classes:
            self._fleet.snapshot.fresh(sources.LEADER_LEASES, after=after)

    def of_claim(self, claim: Object) -> str | None:
        """The controller of this claim, in words, or None if it has none."""
        return self._of(claim, claims.node_class(claim))

    def of_pool(self, pool: Object) -> str | None:
        return self._of(pool, claims.pool_class(pool))

    def of_machine(self, machine: Machine) -> str | None:
        # Karpenter copies a claim's annotations to its Node, so a Node whose claim has gone still tells.
        return self._of(machine.claim or machine.node or {}, self._class_of(machine))

    def absence(self, machine: Machine) -> Blocker | None:
        """Why nothing would drain or replace this machine now: it is Karpenter's, and Karpenter has stopped."""
        node_class = self._class_of(machine)
        if not self.of_machine(machine) or (node_class and node_class.group in _CONTROLLED_GROUPS):
            return None
        # Naming the classes is how an account that may not read Leases gets by.
        if self._options.classes and (refusal := self._fleet.snapshot.refusal(sources.LEADER_LEASES)):
            self._plan.warn(f"Going on without knowing whether Karpenter is running. {refusal}")
            return None
        return self.lapsed_lease()

    def lapsed_lease(self) -> Blocker | None:
        if self._lease is None or self._is_live(self._lease):
            return None
        name, renewed = objects.namespaced_name(self._lease), _renewed(self._lease)
        since = f" since {spoken_time(renewed, self._fleet.now)}" if renewed else ""
        message = f"Karpenter has not held its Lease {name}{since}, so nothing would drain or replace a node"
        return Blocker("KarpenterIsDown", f"Lease/{name}", message)

    @property
    def karpenter(self) -> str:
        if self._fleet.snapshot.refusal(sources.LEADER_LEASES):
            return "unknown"
        return "absent" if self._lease is None else "running" if self._is_live(self._lease) else "down"

    def defer(self, selected: list[Object]) -> None:
        """Leave each controlled claim that the plan would write to waiting for its controller."""
        by_key = {claims.subject(claim).key: claim for claim in selected}
        controllers = {change.subject: self.of_claim(by_key[change.subject.key]) for change in self._plan.changes}
        deferred = {subject: controller for subject, controller in controllers.items() if controller}
        self._plan.changes = [change for change in self._plan.changes if change.subject not in deferred]
        self._plan.waiting = [entry for entry in self._plan.waiting if entry.subject not in deferred]
        self._plan.waiting += [Waiting(subject, *left_to(controller)) for subject, controller in deferred.items()]

    @property
    def covers_every_claim(self) -> bool:
        return not self._options.classes and self._lease is not None

    @cached_property
    def _lease(self) -> Object | None:
        """A Karpenter that moved to another namespace has left a Lease behind, so a live one goes first."""
        if refusal := self._fleet.snapshot.refusal(sources.LEADER_LEASES):
            if self._only_reads:
                self._plan.warn(f"Cannot tell whether Karpenter is running. {refusal}")
                return None
            raise Failure(f"Cannot tell whether Karpenter is running. {refusal} Or set controlled_node_classes.")
        return max(self._fleet.snapshot.read(sources.LEADER_LEASES), key=self._is_live, default=None)

    def _of(self, obj: Object, node_class: NodeClass | None) -> str | None:
        if not self._options.defer:
            return None
        if node_class and node_class.group in _CONTROLLED_GROUPS:
            return f"the controller of the group {node_class.group}"
        if node_class and node_class.is_among(self._options.classes):
            return f"the controller of the class {node_class.kind}, which controlled_node_classes names"
        if not self._options.classes and self._lease:
            return f"the Karpenter of the Lease {objects.namespaced_name(self._lease)}"
        if keys.NODE_POOL_HASH_ANNOTATION in objects.annotations_of(obj):
            return f"the Karpenter that gave it the annotation {keys.NODE_POOL_HASH_ANNOTATION}"
        return None

    def _class_of(self, machine: Machine) -> NodeClass | None:
        return self._fleet.node_class(machine) or self._class_by_label(machine)

    def _class_by_label(self, machine: Machine) -> NodeClass | None:
        """For a Node whose claim and pool are both gone. Karpenter labels its Nodes with group/kind."""
        for label in machine.labels:
            group, _slash, kind = label.partition("/")
            if kind.endswith("nodeclass") or NodeClass(group, kind).is_among(self._options.classes):
                return NodeClass(group, kind)
        return None

    def _is_live(self, lease: Object) -> bool:
        spec = lease.get("spec") or {}
        renewed = _renewed(lease)
        term = timedelta(seconds=spec.get("leaseDurationSeconds") or 0)
        read_at = self._fleet.snapshot.read_at(sources.LEADER_LEASES)
        return bool(spec.get("holderIdentity")) and renewed is not None and read_at - renewed <= term


def _renewed(lease: Object) -> datetime | None:
    return parse_time(field(lease, "spec", "renewTime") or "")


def left_to(controller: str) -> tuple[str, str]:
    """The reason and the message of a machine that waits for its controller."""
    return "KarpenterIsRunning", f"Left to {controller}"
