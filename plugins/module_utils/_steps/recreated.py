"""Finding the Nodes that a kubelet has re-created."""

from __future__ import annotations

from .._karpenter.fleet import Fleet
from .._kubernetes import objects
from .._kubernetes.objects import Object


def lacking(fleet: Fleet, among: list[Object], label: str) -> list[tuple[Object, Object]]:
    """Each of these claims whose one live Node lacks the label, with that Node."""
    pairs = ((claim, fleet.live_nodes_of(claim)) for claim in among)
    return [(claim, own[0]) for claim, own in pairs if len(own) == 1 and label not in objects.labels(own[0])]
