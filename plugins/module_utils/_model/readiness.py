"""Karpenter's initialization checks."""

from __future__ import annotations

from . import conditions, keys, quantities, taints
from .conditions import UNKNOWN, Condition
from .objects import Object, field, name


def initialized_condition(claim: Object, nodes: list[Object]) -> Condition:
    """What Initialized should say: True, or Unknown with the first check that fails."""
    failure = _first_failure(claim, nodes)
    return Condition(keys.INITIALIZED, UNKNOWN, *failure) if failure else conditions.true(keys.INITIALIZED)


def _first_failure(claim: Object, nodes: list[Object]) -> tuple[str, str] | None:
    if len(nodes) != 1:
        return "NodeNotFound", f"{len(nodes) or 'No'} Nodes have its provider ID"
    node = nodes[0]
    if not conditions.is_true(node, keys.READY):
        return "NodeNotReady", f"Node {name(node)} is not Ready"
    for startup_taint in taints.startup(claim):
        if taint := taints.find(taints.of(node), startup_taint):
            return "StartupTaintsExist", f"Node {name(node)} still has the startup taint {taints.describe(taint)}"
    for taint in filter(taints.is_ephemeral, taints.of(node)):
        return "KnownEphemeralTaintsExist", f"Node {name(node)} still has the taint {taints.describe(taint)}"
    allocatable = field(node, "status", "allocatable") or {}
    for resource, amount in sorted(quantities.parse_all(field(claim, "spec", "resources", "requests")).items()):
        if amount and not quantities.parse(allocatable.get(resource, 0)):
            return "ResourceNotRegistered", f"Node {name(node)} does not offer the requested {resource} yet"
    return None
