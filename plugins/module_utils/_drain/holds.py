"""What holds each pod on a machine that is being drained."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from .._common.clock import LATEST, spoken_time
from .._common.prose import some
from .._karpenter import pod_rules
from .._karpenter.residents import Residents
from .._kubernetes.pods import Pod


class Hold(NamedTuple):
    pod: Pod
    cause: str
    pdbs: tuple[str, ...] = ()
    # Whether the pod will stay until something else changes, as against one that is on its way.
    is_stuck: bool = False


def find(pods: Sequence[Pod], residents: Residents, now: datetime, refusals: Mapping[str, str]) -> list[Hold]:
    """One for each pod, the stuck ones first. `refusals` has what the server said to evictions, by pod."""
    first_tier = min(map(pod_rules.tier, pods), default=None)
    holds = [_hold(pod, residents, now, refusals, is_next=pod_rules.tier(pod) == first_tier) for pod in pods]
    return sorted(holds, key=lambda hold: not hold.is_stuck)


def explain(holds: Sequence[Hold]) -> str:
    return some([f"pod {hold.pod.key} {hold.cause}" for hold in holds], 3, separator="; ")


def named_objects(holds: Sequence[Hold]) -> list[str]:
    pdbs = sorted({f"PodDisruptionBudget/{pdb}" for hold in holds for pdb in hold.pdbs})
    return pdbs + [f"Pod/{hold.pod.key}" for hold in holds]


def _hold(pod: Pod, residents: Residents, now: datetime, refusals: Mapping[str, str], *, is_next: bool) -> Hold:
    if pod.terminating and pod.finalizers:
        return Hold(pod, f"is terminating, and waits for its finalizer {some(pod.finalizers)}", is_stuck=True)
    if pod.terminating:
        return Hold(pod, "is terminating")
    if end := pod_rules.protected_until(pod, now):
        cause = "is do-not-disrupt" if end == LATEST else f"is do-not-disrupt until {spoken_time(end, now)}"
        return Hold(pod, cause, is_stuck=True)
    if objections := residents.pdbs.objections(pod):
        pdb, cause = objections[0]
        return Hold(
            pod, f"is held by PDB {pdb}, which {cause}", tuple(pdb for pdb, _cause in objections), is_stuck=True
        )
    if pod.key in refusals:
        pdbs = tuple(pdb.key for pdb in residents.pdbs.over(pod))
        return Hold(pod, f"may not be evicted yet ({refusals[pod.key]})", pdbs, is_stuck=True)
    return Hold(pod, "is yet to be evicted" if is_next else "goes after the less critical pods")
