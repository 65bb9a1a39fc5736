"""Which machines a rule finds due, and whether it would find their replacements due as well."""

from __future__ import annotations

import re

from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import objects, selectors
from ..._outage import holds, marks
from ..control import Control
from .rules import Rule

# Programs give labels in these domains to every new Node, whether or not its claim has them.
_AUTOMATIC_DOMAINS = (
    *("kubernetes.io", "k8s.io", "x-k8s.io", "karpenter.sh", "nvidia.com"),
    *("k8s.aws", "aws.com", "amazonaws.com", "azure.com", "google.com", "gke.io"),
)
_AUTOMATIC_LABEL = re.compile(rf"([\w.-]+\.)?({'|'.join(map(re.escape, _AUTOMATIC_DOMAINS))})/")


def selects(rule: Rule, machine: Machine) -> bool:
    """Whatever its age."""
    selection = rule.selection
    if selection.is_nothing or not selection.admits((machine.node_name, machine.claim_name), machine.node_pool):
        return False
    return selection.admits_labels(machine.node or machine.claim or {})


def is_due(fleet: Fleet, rule: Rule, machine: Machine) -> bool:
    if not (rule.finds_old(machine.created, fleet.now) and selects(rule, machine)):
        return False
    return not rule.drifted or marks.has_drifted(machine, fleet.pool(machine.node_pool))


def spares_the_replacement(control: Control, rule: Rule, machine: Machine) -> bool:
    if rule.has_age:
        return True
    # A controller gives each claim a new name. Anyone else may use one again, and a Node's name comes back
    # with its address.
    if machine.claim_name in (rule.selection.names or ()) and control.of_machine(machine):
        return True
    by_hand = [needed for needed in rule.selection.label_selector or () if not _AUTOMATIC_LABEL.match(needed.key)]
    return not selectors.matches(by_hand, objects.labels(machine.claim or {}))


def waived(rule: Rule, machine: Machine, owner: str | None) -> tuple[str, ...]:
    """The reasons for waiting that this rule goes past."""
    is_named = not (rule.selection.names or frozenset()).isdisjoint((machine.node_name, machine.claim_name))
    reasons = [holds.LOCAL_VOLUME] if rule.lose_local_volumes else []
    if rule.take_held or is_named:
        reasons += [holds.CORDONED, holds.HELD]
    elif holds.is_tainted_for(machine, owner):
        reasons.append(holds.HELD)
    return tuple(reasons)
