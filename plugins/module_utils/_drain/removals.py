"""Which pods of a node are evicted or deleted now, by Karpenter's rules."""

from __future__ import annotations

from datetime import datetime, timedelta

from .._common.clock import format_time
from .._engine.operations import Delete, Evict
from .._engine.plan import Action, Change, Subject
from .._engine.snapshot import Snapshot
from .._karpenter import pod_rules, sources
from .._kubernetes.pods import Pod

EVICTED = Action("evicted", "evicted {}", "would attempt to evict {}")
POD_DELETED = Action("pod_deleted", "deleted {} at a deadline", "would delete {} at a deadline")

_RETRY_AFTER = timedelta(seconds=2)
# With a grace period of zero, the pod would vanish from the API while its containers still run.
_LEAST_GRACE = timedelta(seconds=1)
# The server takes any number of seconds, and a date does not.
_LONGEST_GRACE_SECONDS = 10**9


def removals(snapshot: Snapshot, pods: list[Pod], pool: str, deadline: datetime | None, *, retry: bool) -> list[Change]:
    """`pods` are those that the drain waits for. With `retry`, a declined eviction is tried again in this run."""
    now = snapshot.now
    first_tier = min(map(pod_rules.tier, pods), default=None)
    changes = []
    for pod in pods:
        subject = Subject("Pod", pod.key, pool, node=pod.node)
        if deadline and _must_be_deleted(pod, deadline, now):
            is_done = subject.key in snapshot.progress.done[POD_DELETED] and pod.terminating
            if not is_done and _is_worth_asking(snapshot, subject, retry=retry):
                changes.append(_deletion(subject, pod, deadline, now))
            continue
        is_next = pod_rules.tier(pod) == first_tier and pod.active and not pod_rules.protected_until(pod, now)
        if is_next and _is_worth_asking(snapshot, subject, retry=retry):
            operations = (Evict(sources.PODS, pod.reference),)
            changes.append(Change(subject, EVICTED, "Draining", f"Node {pod.node} is being drained", operations))
    return changes


def _must_be_deleted(pod: Pod, deadline: datetime, now: datetime) -> bool:
    if pod.deletion_time is None:
        return now >= deadline - timedelta(seconds=min(pod.grace_seconds, _LONGEST_GRACE_SECONDS))
    # One second more, since the server counts the last delete's grace from a moment after ours.
    return pod.deletion_time > max(deadline, now + _LEAST_GRACE) + _LEAST_GRACE


def _deletion(subject: Subject, pod: Pod, deadline: datetime, now: datetime) -> Change:
    # The server counts the grace of a second delete from the first.
    start = now if pod.deletion_time is None else pod.deletion_time - timedelta(seconds=pod.deletion_grace_seconds or 0)
    grace = int((max(deadline, now + _LEAST_GRACE) - min(start, now)).total_seconds())
    message = f"The drain of Node {pod.node} ends at {format_time(deadline)}"
    operations = (Delete(sources.PODS, pod.reference, grace),)
    return Change(subject, POD_DELETED, "TerminationGracePeriod", message, operations)


def _is_worth_asking(snapshot: Snapshot, subject: Subject, *, retry: bool) -> bool:
    refusal = snapshot.progress.declined.get(subject.key)
    return refusal is None or (retry and snapshot.now - refusal.time >= _RETRY_AFTER)
