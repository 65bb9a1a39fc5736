"""What keeps one machine from being disrupted, whatever its pool's budgets say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from .._common.clock import LATEST, format_duration, parse_duration
from .._common.prose import some
from .._kubernetes import conditions
from .._kubernetes.conditions import Condition
from .._kubernetes.objects import Object
from .._kubernetes.pods import Pod
from . import keys, pod_rules
from .machine import Machine
from .residents import Residents
from .status import CLAIM_DEPENDENTS

_PLAIN_VALUES = ("", "true", "false")


class Blocker(NamedTuple):
    reason: str
    object: str
    message: str
    until: datetime | None = None
    # Every pod that a PDB holds, of which the message names few.
    pods: tuple[str, ...] = ()

    def as_json(self) -> Object:
        return {"reason": self.reason, "object": self.object, "message": self.message}


def find(machine: Machine, residents: Residents, now: datetime) -> list[Blocker]:
    """All that can be told from what has been read."""
    if not residents.knows(machine):
        return [*structural(machine), *of_node(machine)]
    nominations = (
        Blocker("Nominated", f"Pod/{pod.key}", f"pending pod {pod.key} is nominated to run here")
        for pod in residents.nominees(machine)
    )
    return [*structural(machine), *nominations, *of_node(machine), *of_pods(machine, residents, now)]


def structural(machine: Machine) -> Iterator[Blocker]:
    """The blockers that follow from the machine's place in its lifecycle."""
    if not machine.managed:
        yield Blocker("NotManaged", machine.title, "it has no NodeClaim")
    if machine.node is None:
        yield Blocker("NoNode", machine.title, "its Node is gone" if machine.lost else "it has no Node")
    if not machine.initialized:
        stage = unfinished_stage(machine)
        cause = f" ({stage.type}: {stage.reason})" if stage and stage.reason else ""
        yield Blocker("NotInitialized", machine.title, f"it is not initialized{cause}")
    if machine.leaving:
        message = "it is being deleted"
        if machine.pending_finalizers:
            message += f", and waits for the finalizer {some(machine.pending_finalizers)}"
        yield Blocker("Deleting", machine.title, message)


def unfinished_stage(machine: Machine) -> Condition | None:
    """The first of Launched, Registered and Initialized that is not True. One that gives a reason goes first."""
    stages = [conditions.read(machine.claim or {}, stage) for stage in CLAIM_DEPENDENTS]
    unfinished = [stage for stage in stages if stage.status != conditions.TRUE]
    return min(unfinished, key=lambda stage: not stage.reason, default=None)


def of_node(machine: Machine, *, for_karpenter: bool = False) -> Iterator[Blocker]:
    """Karpenter obeys do-not-disrupt only in lower case, and whoever holds it. Our steps obey the user's."""
    if machine.do_not_disrupt if for_karpenter else machine.is_protected:
        cause = "" if machine.is_protected else f", for a {' and a '.join(sorted(machine.holders))}"
        yield Blocker("NodeDoNotDisrupt", machine.title, f"it is annotated {keys.DO_NOT_DISRUPT_ANNOTATION}{cause}")
    if keys.NODE_POOL_LABEL not in machine.labels:
        yield Blocker("NoNodePoolLabel", machine.title, f"it has no {keys.NODE_POOL_LABEL} label")


def of_pods(machine: Machine, residents: Residents, now: datetime, *, for_karpenter: bool = False) -> Iterator[Blocker]:
    pods = [
        pod
        for pod in residents.pods(machine)
        if pod_rules.is_drainable(pod, now) or pod_rules.protected_until(pod, now, for_karpenter=for_karpenter)
    ]
    return against_evicting(pods, residents, now, for_karpenter=for_karpenter)


def against_evicting(
    pods: list[Pod], residents: Residents, now: datetime, *, for_karpenter: bool = False
) -> Iterator[Blocker]:
    held = defaultdict(list)
    for pod in pods:
        end = pod_rules.protected_until(pod, now, for_karpenter=for_karpenter)
        if end == LATEST:
            yield Blocker("PodDoNotDisrupt", f"Pod/{pod.key}", f"pod {pod.key} is do-not-disrupt")
        elif end is not None:
            message = f"pod {pod.key} is do-not-disrupt for another {format_duration(end - now)}"
            yield Blocker("PodDoNotDisrupt", f"Pod/{pod.key}", message, end)
        elif pod.active:
            for objection in residents.pdbs.objections(pod):
                held[objection].append(pod)
    for (pdb, cause), of_pdb in sorted(held.items()):
        message = f"PDB {pdb} {cause}, and holds {some([pod.name for pod in of_pdb], 2)}"
        named = tuple(f"Pod/{pod.key}" for pod in of_pdb)
        yield Blocker("PodDisruptionBudget", f"PodDisruptionBudget/{pdb}", message, pods=named)


def void_protections(machine: Machine, residents: Residents) -> Iterator[str]:
    """The objects whose do-not-disrupt was meant to protect, but has a value that Karpenter ignores."""
    if machine.annotations.get(keys.DO_NOT_DISRUPT_ANNOTATION, "") not in _PLAIN_VALUES:
        yield machine.title
    for pod in residents.pods(machine):
        value = pod_rules.do_not_disrupt(pod)
        if pod.active and value not in _PLAIN_VALUES and parse_duration(value) is None:
            yield f"Pod/{pod.key}"
