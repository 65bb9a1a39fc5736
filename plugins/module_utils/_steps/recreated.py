"""Finding the Nodes that a kubelet has re-created, without reading all the others."""

from __future__ import annotations

from .._karpenter import claims, sources
from .._karpenter.fleet import Fleet
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES, Source


def need(fleet: Fleet, *labels: str) -> None:
    fleet.snapshot.need(*(_source(fleet, label) for label in labels))


def lacking(fleet: Fleet, among: list[Object], label: str) -> list[tuple[Object, Object]]:
    """Each of these claims whose one live Node lacks the label, with that Node."""
    if not among:
        return []
    nodes = fleet.snapshot.read(_source(fleet, label))
    suspects = {claims.node_provider_id(node) for node in nodes if label not in objects.labels(node)}
    suspects.discard("")
    pairs = []
    for claim in among:
        own = fleet.live_nodes_of(claim) if claims.provider_id(claim) in suspects else []
        if len(own) == 1 and label not in objects.labels(own[0]):
            pairs.append((claim, own[0]))
    return pairs


def _source(fleet: Fleet, label: str) -> Source:
    return NODES if fleet.snapshot.has(NODES) else sources.nodes_without(label)
