"""What Karpenter makes of a pod: whether it is protected, whether a drain waits for it, and when it goes."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta

from .._common.clock import LATEST, parse_duration
from .._kubernetes.pods import Pod
from . import keys

# A pod that is still terminating this long after its grace period has a kubelet that is gone, or a finalizer.
_STUCK_AFTER = timedelta(minutes=1)


def do_not_disrupt(pod: Pod) -> str:
    return pod.annotations.get(keys.DO_NOT_DISRUPT_ANNOTATION, "")


def protected_until(pod: Pod, now: datetime, *, for_karpenter: bool = False) -> datetime | None:
    """When do-not-disrupt ends: LATEST if it has no end, and None if it does not hold.

    Karpenter obeys it only in lower case. Whoever wrote True meant it too.
    """
    value = do_not_disrupt(pod) if for_karpenter else do_not_disrupt(pod).strip().lower()
    if not value or not pod.active:
        return None
    if value == "true":
        return LATEST
    duration = parse_duration(value)
    if duration is None or duration <= timedelta(0):
        return None
    if pod.start_time is None:
        return LATEST
    end = pod.start_time + duration
    return end if end > now else None


def is_drainable(pod: Pod, now: datetime) -> bool:
    """Whether a drain can get rid of it. A pod that tolerates the taint would only come back."""
    is_stuck = pod.deletion_time is not None and now - pod.deletion_time > _STUCK_AFTER
    return not (is_stuck or pod.mirror or pod.tolerates(keys.DISRUPTED_TAINT))


def awaited(pods: Iterable[Pod], now: datetime) -> list[Pod]:
    """The pods that a drain waits for."""
    return [pod for pod in pods if not pod.terminal and is_drainable(pod, now)]


def tier(pod: Pod) -> tuple[bool, bool]:
    """Lower tiers go first: ordinary pods, then DaemonSets', then critical ones, then critical DaemonSets'."""
    return pod.critical, pod.daemon
