"""What the workloads would make of a drain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..._common.grouping import grouped
from ..._common.parsing import Share
from ..._common.prose import counted
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import objects
from ..._kubernetes.objects import Object, field
from ..._kubernetes.pods import Pod
from ..._outage.workloads import controllers_of
from .finding import Finding


def of_pdbs(pdbs: list[Object], pods: list[Pod], residents: Residents, nodes: set[str]) -> Iterator[Finding]:
    """Only PDBs that hold a pod on one of these Nodes matter."""
    selected: Counter[str] = Counter()
    near: set[str] = set()
    overlaps: dict[tuple[str, ...], Pod] = {}
    for pod in pods:
        over = tuple(sorted(pdb.key for pdb in residents.pdbs.over(pod) if not pdb.problem))
        selected.update(over)
        if over and pod.node in nodes:
            near.update(over)
            if len(over) > 1:
                overlaps.setdefault(over, pod)
    for pdb in pdbs:
        key = objects.namespaced_name(pdb)
        size = field(pdb, "status", "expectedPods") or selected[key]
        if key in near and _allowed_at_best(pdb, max(size, selected[key])) <= 0:
            message = f"PDB {key} allows no eviction even with all of its {counted(size, 'pod')} Ready"
            yield Finding(
                "PDBNeverAllows", [f"PodDisruptionBudget/{key}"], message, "Add a replica, or give it maxUnavailable: 1"
            )
    for over, pod in overlaps.items():
        message = f"The PDBs {' and '.join(over)} all select pod {pod.key}, so the server refuses to evict it"
        named = [*(f"PodDisruptionBudget/{key}" for key in over), f"Pod/{pod.key}"]
        yield Finding("PDBNeverAllows", named, message, "Leave each pod under one PDB")


def of_single_replicas(pods: list[Pod], residents: Residents, machines: list[Machine]) -> Iterator[Finding]:
    by_controller = grouped(pods, lambda pod: pod.controller)
    for controller in controllers_of(pod for machine in machines for pod in residents.pods(machine)):
        if len(by_controller[controller]) == 1:
            message = f"{controller} has one pod, so a roll of its node interrupts it"
            named = [f"{controller.kind}/{controller.namespace}/{controller.name}"]
            yield Finding("SingleReplica", named, message, "Give it a second replica and a PDB, or roll in a window")


def _allowed_at_best(pdb: Object, size: int) -> int:
    def amount(value: object) -> int:
        return Share(int(str(value).removesuffix("%")), str(value).endswith("%")).of(size)

    if (most := field(pdb, "spec", "maxUnavailable")) is not None:
        return amount(most)
    return size - amount(field(pdb, "spec", "minAvailable") or 0)
