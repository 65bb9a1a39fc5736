"""Karpenter's initialization checks."""

from __future__ import annotations

from .._kubernetes import conditions, quantities, taints
from .._kubernetes.conditions import UNKNOWN, Condition
from .._kubernetes.objects import Object, field, name
from . import keys

UNREGISTERED: Object = {"key": keys.UNREGISTERED_TAINT, "effect": "NoExecute"}

_EPHEMERAL = (
    {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"},
    {"key": "node.kubernetes.io/not-ready", "effect": "NoExecute"},
    {"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"},
    {"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule"},
    UNREGISTERED,
)
_EPHEMERAL_PREFIX = "readiness.k8s.io/"


def startup_taints(claim: Object) -> list[Object]:
    return field(claim, "spec", "startupTaints") or []


def is_ephemeral(taint: Object) -> bool:
    """Whether Kubernetes or Karpenter puts this taint on a Node while it starts."""
    return taint["key"].startswith(_EPHEMERAL_PREFIX) or taints.find(_EPHEMERAL, taint) is not None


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
    for startup_taint in startup_taints(claim):
        if taint := taints.find(taints.of(node), startup_taint):
            return "StartupTaintsExist", f"Node {name(node)} still has the startup taint {taints.describe(taint)}"
    if ephemeral := [taint for taint in taints.of(node) if is_ephemeral(taint)]:
        return "KnownEphemeralTaintsExist", f"Node {name(node)} still has the taint {taints.describe(ephemeral[0])}"
    allocatable = field(node, "status", "allocatable") or {}
    for resource, amount in sorted(quantities.parse_all(field(claim, "spec", "resources", "requests")).items()):
        if amount and not quantities.parse(allocatable.get(resource, 0)):
            return "ResourceNotRegistered", f"Node {name(node)} does not offer the requested {resource} yet"
    return None
