"""Which machines a task is about. Selection narrows what is written, never what is read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import Failure, InvalidOption
from .._common.prose import shortened
from .._engine.plan import Plan
from .._karpenter import claims
from .._karpenter.claims import NodeClass
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._kubernetes import objects, selectors
from .._kubernetes.objects import Object
from .._kubernetes.selectors import Requirement

NAMES: Object = {"type": "list", "elements": "str"}
ARGUMENTS = dict.fromkeys(("names", "node_pools", "label_selectors", "node_classes", "controlled_node_classes"), NAMES)

# About one letter in four or five.
_NEAR_MISS = 0.8
# What tells the pools of a series apart, as in zone-a, web-2 and eu-west-1c.
_SERIAL = re.compile(r"[0-9]+[a-z]?\b|\b[a-z]\b")


class Selection(NamedTuple):
    """None is an option that was not given. An empty one selects nothing."""

    names: frozenset[str] | None = None
    node_pools: frozenset[str] | None = None
    label_selector: tuple[Requirement, ...] | None = None
    node_classes: frozenset[str] | None = None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Selection:
        return cls(
            parsing.names(params.get("names")),
            parsing.names(params.get("node_pools")),
            parse_selectors("label_selectors", params.get("label_selectors")),
            parsing.names(params.get("node_classes")),
        )

    @classmethod
    def required(cls, params: Mapping[str, Any]) -> Selection:
        selection = cls.parse(params)
        if selection.names is None and selection.node_pools is None and selection.label_selector is None:
            raise Failure("Refusing to run with no selection. Give names, node_pools or label_selectors.")
        return selection

    @property
    def is_nothing(self) -> bool:
        return any(part is not None and not part for part in self)

    def admits(self, names: Iterable[str], pool: str) -> bool:
        """By name and pool alone."""
        named = self.names is None or not self.names.isdisjoint(names)
        return named and (self.node_pools is None or pool.lower() in self.node_pools)

    def admits_labels(self, obj: Object) -> bool:
        return selectors.matches(self.label_selector or (), objects.labels(obj))

    def admits_class(self, node_class: NodeClass | None) -> bool:
        return self.node_classes is None or (node_class is not None and node_class.is_among(self.node_classes))

    def reaches(self, fleet: Fleet, machine: Machine) -> bool:
        return self.node_classes is None or self.admits_class(fleet.node_class(machine))

    def claims(self, fleet: Fleet, plan: Plan) -> list[Object]:
        """The selected claims that are not being deleted. They are noted in the plan as examined."""
        selected = [claim for claim in self.every_claim(fleet, plan) if not objects.is_deleting(claim)]
        plan.examined.update(claims.subject(claim).key for claim in selected)
        return selected

    def every_claim(self, fleet: Fleet, plan: Plan) -> list[Object]:
        if self.is_nothing:
            return []
        selected = [
            claim
            for claim in fleet.claims
            if self.admits(self._names_of(fleet, claim), claims.pool_name(claim))
            and self.admits_class(claims.node_class(claim))
            and self.admits_labels(claim)
        ]
        self.warn_of_slips(fleet, plan, found=bool(selected))
        return selected

    def machines(self, fleet: Fleet, plan: Plan, *, read_only: bool = False) -> list[Machine]:
        """Here a selector is matched against the Node, where there is one."""
        if self.is_nothing:
            return []
        selected = [
            machine for machine in self._named(fleet) if self.admits_labels(machine.node or machine.claim or {})
        ]
        self.warn_of_slips(fleet, plan, found=bool(selected), read_only=read_only)
        return selected

    def machines_by_claim(self, fleet: Fleet, plan: Plan) -> list[Machine]:
        """Here a selector is matched against the claim, where there is one."""
        if self.is_nothing:
            return []
        selected = [
            machine for machine in self._named(fleet) if self.admits_labels(machine.claim or machine.node or {})
        ]
        self.warn_of_slips(fleet, plan, found=bool(selected))
        return selected

    def warn_of_slips(self, fleet: Fleet, plan: Plan, *, found: bool, read_only: bool = False) -> None:
        # A claim that this run has deleted was not a typing error.
        if fleet.snapshot.progress.attempted:
            return
        unknown = self.names - set(map(objects.name, fleet.claims + fleet.nodes)) if self.names else None
        if unknown:
            plan.warn("names: no Node or NodeClaim is called", *sorted(unknown))
        warn_of_unknown_pools(fleet, plan, "node_pools", self.node_pools or (), read_only=read_only)
        if self.node_classes and (unused := unused_classes(fleet, self.node_classes)):
            plan.warn("node_classes: no NodeClaim or NodePool has the class", *unused)
        options = ("names", "node_pools", "label_selectors", "node_classes")
        given = [option for option, part in zip(options, self, strict=True) if part is not None]
        # A selector that matches nothing is an everyday thing. A part that matches, and is overruled, is a slip.
        if not found and len(given) > 1 and self._has_a_matching_part(fleet, unknown):
            plan.warn(f"Nothing is selected. The parts of a selection ({', '.join(given)}) must all match one node.")

    def _has_a_matching_part(self, fleet: Fleet, unknown_names: frozenset[str] | None) -> bool:
        if self.names:
            return unknown_names != self.names
        return bool(self.label_selector) and any(map(self.admits_labels, fleet.claims + fleet.nodes))

    def _named(self, fleet: Fleet) -> list[Machine]:
        return [
            machine
            for machine in fleet.machines
            if self.admits((machine.node_name, machine.claim_name), machine.node_pool) and self.reaches(fleet, machine)
        ]

    def _names_of(self, fleet: Fleet, claim: Object) -> Iterable[str]:
        if not self.names:
            return ()
        unclaimed = [node for node in fleet.live_nodes_with(claims.provider_id(claim)) if not fleet.claim_of(node)]
        return map(objects.name, [claim, *fleet.nodes_of(claim), *unclaimed])


def parse_selectors(option: str, values: Iterable[str] | None) -> tuple[Requirement, ...] | None:
    text = parsing.selector(option, values)
    try:
        return None if text is None else tuple(selectors.parse_text(text))
    except ValueError as error:
        problem = (
            f"{parsing.shown(text)} is not a selector, such as 'env in (a, b),!gpu': {shortened(str(error), 200)}."
        )
        raise InvalidOption(option, problem) from None


def unused_classes(fleet: Fleet, entries: frozenset[str]) -> list[str]:
    unused = entries - {spelling for claim in fleet.claims for spelling in claims.node_class(claim).spellings}
    if unused:
        unused -= {spelling for pool in fleet.pools for spelling in claims.pool_class(pool).spellings}
    return sorted(unused)


def warn_of_unknown_pools(
    fleet: Fleet, plan: Plan, option: str, pools: Iterable[str], *, read_only: bool = False
) -> None:
    """Clusters share variables, so a pool may well be absent. A name that looks mistyped stops a step that writes."""
    named = set(pools)
    # A pool whose last claim this run has deleted was not a typing error.
    if not named or fleet.snapshot.progress.attempted:
        return
    existing = {claims.pool_name(claim).lower() for claim in fleet.claims} | set(map(objects.name, fleet.pools))
    for name in sorted(named - existing):
        # A pool that the option names as well is not the one that was meant.
        meant = _meant_by(name, existing - named)
        if meant is None or any(claims.pool_name(node).lower() == name for node in fleet.nodes):
            plan.warn(f"{option}: no pool is called", name)
        elif read_only:
            plan.warn(f"{option}: {meant} may be meant, since no pool is called", name)
        else:
            problem = f"no pool is called {parsing.shown(name)}. Did you mean {meant}? Correct the name, or remove it."
            raise InvalidOption(option, problem)


def _meant_by(name: str, pools: set[str]) -> str | None:
    def likeness(pool: str) -> float:
        is_shuffled = sorted(pool) == sorted(name)
        return 1.0 if is_shuffled else SequenceMatcher(None, name, pool).ratio()

    close = [pool for pool in sorted(pools) if likeness(pool) >= _NEAR_MISS and not _are_of_a_series(name, pool)]
    return max(close, key=likeness, default=None)


def _are_of_a_series(one: str, other: str) -> bool:
    """A cluster with zone-a and zone-b may simply have no zone-c."""
    return len(one) == len(other) and _SERIAL.sub("#", one) == _SERIAL.sub("#", other)
