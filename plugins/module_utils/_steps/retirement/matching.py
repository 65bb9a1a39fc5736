"""Which machines a rule finds due, and whether it would find their replacements due as well."""

from __future__ import annotations

import re

from ..._common.errors import InvalidOption
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes.sources import NODES
from ..control import Control
from .rules import Rule

# Programs give labels in these domains to every new Node, whether or not its claim has them.
_AUTOMATIC_DOMAINS = (
    *("kubernetes.io", "k8s.io", "x-k8s.io", "karpenter.sh", "nvidia.com"),
    *("k8s.aws", "aws.com", "amazonaws.com", "azure.com", "google.com", "gke.io"),
)
_AUTOMATIC_LABEL = re.compile(rf"!?\s*([\w.-]+\.)?({'|'.join(map(re.escape, _AUTOMATIC_DOMAINS))})/")
_COMMA_BETWEEN_TERMS = re.compile(r",(?![^(]*\))")


def is_due(fleet: Fleet, rule: Rule, machine: Machine) -> bool:
    selection = rule.selection
    if selection.is_nothing or not selection.admits((machine.node_name, machine.claim_name), machine.node_pool):
        return False
    if not rule.finds_old(machine.created, fleet.now):
        return False
    return selection.label_selector is None or machine.node_name in fleet.matching(NODES, selection.label_selector)


def check_selector(fleet: Fleet, rule: Rule) -> None:
    """Only the server can tell whether a selector is one."""
    if not rule.selection.label_selector:
        return
    try:
        fleet.matching(NODES, rule.selection.label_selector)
    except InvalidOption as error:
        raise InvalidOption(f"{rule.label}.label_selectors", error.problem) from None


def spares_the_replacement(fleet: Fleet, control: Control, rule: Rule, machine: Machine) -> bool:
    if rule.has_age:
        return True
    # A controller gives each claim a new name. Anyone else may use one again, and a Node's name comes back
    # with its address.
    if machine.claim_name in (rule.selection.names or ()) and control.of_machine(machine):
        return True
    terms = _COMMA_BETWEEN_TERMS.split(rule.selection.label_selector or "")
    by_hand = ",".join(term for term in terms if not _AUTOMATIC_LABEL.match(term))
    return bool(by_hand) and machine.claim_name not in fleet.matching(fleet.claim_source, by_hand)
