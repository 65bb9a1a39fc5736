"""Whether a controller looks after a claim, so that we stand back from it."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from .._common import parsing
from .._common.clock import parse_time
from .._common.errors import Failure, InvalidOption
from .._common.prose import some
from .._engine.plan import Plan, Waiting
from .._karpenter import claims, sources
from .._karpenter.claims import NodeClass
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .selection import unused_classes

DEFER_ARGUMENTS: dict[str, Object] = {"defer_to_karpenter": {"type": "bool", "default": True}}

# The cloud runs these providers' controllers, where their Leases may be out of our sight.
_HOSTED_GROUPS = ("eks.amazonaws.com", "karpenter.azure.com")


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
    """With `wary`, a Lease counts even when it has lapsed, and Leases that cannot be read are an error."""

    def __init__(self, fleet: Fleet, plan: Plan, options: ControlOptions, *, wary: bool = False) -> None:
        self._fleet = fleet
        self._plan = plan
        self._options = options
        self._wary = wary

    def need(self) -> None:
        """Have the Lease read now, so that a large plan is not made again for want of it."""
        if self._options.defer and not self._options.classes:
            self._fleet.snapshot.need(sources.LEADER_LEASES)

    def of_claim(self, claim: Object) -> str | None:
        """The controller of this claim, in words, or None if it has none."""
        return self._of_class(claims.node_class(claim))

    def of_machine(self, machine: Machine) -> str | None:
        return self._of_class(self._fleet.node_class(machine) or self._class_by_label(machine))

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
    def _lease(self) -> str | None:
        """The namespace and name of Karpenter's Lease."""
        if refusal := self._fleet.snapshot.refusal(sources.LEADER_LEASES):
            if self._wary:
                raise Failure(f"Cannot tell whether Karpenter is running. {refusal} Or set controlled_node_classes.")
            self._plan.warn(f"Going on without knowing whether Karpenter is running. {refusal}")
            return None
        for lease in self._fleet.snapshot.read(sources.LEADER_LEASES):
            if self._wary or self._is_live(lease):
                return objects.namespaced_name(lease)
        return None

    def _of_class(self, node_class: NodeClass | None) -> str | None:
        if not self._options.defer:
            return None
        if node_class and node_class.group in _HOSTED_GROUPS:
            return f"the controller of the group {node_class.group}"
        if not self._options.classes:
            return f"the Karpenter that holds the Lease {self._lease}" if self._lease else None
        if node_class and node_class.is_among(self._options.classes):
            return f"the controller of the class {node_class.kind}, which controlled_node_classes names"
        return None

    def _class_by_label(self, machine: Machine) -> NodeClass | None:
        """For a Node whose claim and pool are both gone. Karpenter labels its Nodes with group/kind."""
        for label in machine.labels:
            group, _slash, kind = label.partition("/")
            if kind.endswith("nodeclass") or NodeClass(group, kind).is_among(self._options.classes):
                return NodeClass(group, kind)
        return None

    def _is_live(self, lease: Object) -> bool:
        spec = lease.get("spec") or {}
        renewed = parse_time(spec.get("renewTime") or "")
        term = timedelta(seconds=spec.get("leaseDurationSeconds") or 0)
        read_at = self._fleet.snapshot.read_at(sources.LEADER_LEASES)
        return bool(spec.get("holderIdentity")) and renewed is not None and read_at - renewed <= term


def left_to(controller: str) -> tuple[str, str]:
    """The reason and the message of a machine that waits for its controller."""
    return "KarpenterIsRunning", f"Left to {controller}"
