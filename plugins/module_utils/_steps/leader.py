"""Standing back from a running Karpenter."""

from __future__ import annotations

from datetime import datetime, timedelta

from .._common.clock import parse_time
from .._common.errors import Forbidden
from .._model import objects, sources
from .._model.plan import Plan, Waiting
from .._model.snapshot import Snapshot


def live_lease(snapshot: Snapshot, plan: Plan, now: datetime) -> str | None:
    """The namespace and name of the Lease that a running Karpenter holds."""
    try:
        leases = snapshot.read(sources.LEADER_LEASES)
    except Forbidden as error:
        plan.warn(f"Going on without knowing whether Karpenter is running. {error}")
        return None
    for lease in leases:
        spec = lease.get("spec") or {}
        term = timedelta(seconds=spec.get("leaseDurationSeconds") or 0)
        if spec.get("holderIdentity") and spec.get("renewTime") and now - parse_time(spec["renewTime"]) <= term:
            return objects.namespaced_name(lease)
    return None


def defer(snapshot: Snapshot, plan: Plan, now: datetime) -> None:
    """If Karpenter is running, leave every claim that the plan would write to waiting for it."""
    lease = live_lease(snapshot, plan, now) if plan.changes else None
    if lease is None:
        return
    deferred = [change.subject for change in plan.changes]
    already_listed = set(deferred)
    message = f"Left to the Karpenter that holds the Lease {lease}"
    plan.waiting = [entry for entry in plan.waiting if entry.subject not in already_listed]
    plan.waiting += [Waiting(subject, "KarpenterIsRunning", message) for subject in deferred]
    plan.changes = []
