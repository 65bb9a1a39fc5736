"""The first three stages of a departure: close it, drain it, and wait for its volumes."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common.clock import format_time, parse_time, spoken_time
from ..._common.prose import counted, some
from ..._engine.operations import Delete, Operation, Patch, differing
from ..._engine.plan import Action, Change, Event
from ..._karpenter import deadlines, holds, keys, pod_rules, sources, status
from ..._karpenter.fleet import Fleet
from ..._karpenter.residents import Residents
from ..._karpenter.storage import Storage
from ..._kubernetes import conditions, objects, taints
from ..._kubernetes.conditions import FALSE, UNKNOWN, Condition
from ..._kubernetes.objects import Object, edited
from ..._kubernetes.sources import NODES
from . import drain
from .departures import Departure

CLOSED = Action("closed", "closed {} to new pods", "would close {} to new pods")

DRAINING = "Draining"
AWAITING_VOLUMES = "AwaitingVolumeDetachment"
# The scheduler may not have seen the taint yet, and may still bind a pod.
_SETTLING = timedelta(seconds=5)
_DISRUPTED = taints.no_schedule(keys.DISRUPTED_TAINT)


class Standing(NamedTuple):
    """Where a departure stands. With no reason, it has passed the three stages."""

    # What its claim's conditions are to say.
    conditions: list[Condition]
    reason: str = ""
    message: str = ""
    objects: list[str] = []
    removals: list[Change] = []


def closing(departure: Departure, now: datetime) -> Change:
    """It has no operations once the machine is closed."""
    operations = differing(*(Patch(NODES, node, _closed(node, now)) for node in departure.nodes))
    event = None
    if departure.claim is not None:
        operations += _claim_closing(departure.claim, has_node=bool(departure.nodes))
        event = None if objects.is_deleting(departure.claim) else Event("Normal", "NodeDeleted", "Its Node was deleted")
    return Change(departure.subject, CLOSED, "Leaving", "It is being deleted", operations, event)


def _closed(node: Object, now: datetime) -> Object:
    tainted = edited(
        node, "spec", taints=taints.merged(taints.of(node), [{**_DISRUPTED, "timeAdded": format_time(now)}])
    )
    if keys.NO_LOAD_BALANCER_LABEL in objects.labels(node):
        return tainted
    return objects.with_label(tainted, keys.NO_LOAD_BALANCER_LABEL, "karpenter")


def _claim_closing(claim: Object, *, has_node: bool) -> tuple[Operation, ...]:
    if not objects.is_deleting(claim):
        held = objects.with_finalizer(claim, keys.TERMINATION_FINALIZER)
        return (*differing(Patch(sources.NODE_CLAIMS, claim, held)), Delete(sources.NODE_CLAIMS, claim))
    deadline = deadlines.drain_deadline(claim)
    if deadline is None or deadlines.annotated_drain_deadline(claim) or not has_node:
        return ()
    return (
        Patch(
            sources.NODE_CLAIMS, claim, objects.with_annotation(claim, keys.DEADLINE_ANNOTATION, format_time(deadline))
        ),
    )


class Stages:
    def __init__(self, fleet: Fleet, residents: Residents, *, retry: bool) -> None:
        self._snapshot = fleet.snapshot
        self._now = fleet.now
        self._residents = residents
        self._storage = Storage(fleet.snapshot)
        self._retry = retry
        self._refusals = {
            name: refusal.explanation for (_kind, name), refusal in fleet.snapshot.progress.declined.items()
        }

    def standing(self, departure: Departure) -> Standing:
        """Worked out anew each time, so a pod that arrives late is still drained."""
        if not departure.nodes:
            return Standing([])
        deadline = deadlines.drain_deadline(departure.claim) if departure.claim else None
        return self._draining(departure, deadline) or self._detaching(departure, deadline)

    def _draining(self, departure: Departure, deadline: datetime | None) -> Standing | None:
        draining = [Condition(keys.DRAINED, UNKNOWN, DRAINING, "Its pods are being evicted")]
        bound = [pod for machine in departure.machines for pod in self._residents.pods(machine)]
        pods = pod_rules.awaited(bound, self._now)
        if not pods:
            if self._has_settled(departure):
                return None
            return Standing(draining, DRAINING, "It has no pods. The scheduler is given a few seconds to see the taint")
        found = holds.find(pods, self._residents, self._now, self._refusals)
        message = f"{counted(len(pods), 'pod')} left: {holds.explain(found)}"
        if deadline:
            message += f". The deadline is {spoken_time(deadline, self._now)}"
        pool = departure.subject.node_pool
        removals = drain.removals(self._snapshot, self._residents, pods, pool, deadline, retry=self._retry)
        return Standing(draining, DRAINING, message, holds.named_objects(found), removals)

    def _has_settled(self, departure: Departure) -> bool:
        starts = []
        for node in departure.nodes:
            taint = taints.find(taints.of(node), _DISRUPTED)
            starts.append(self._now if taint is None else parse_time(taint.get("timeAdded") or "") or departure.since)
        claim = departure.claim
        if claim and not conditions.is_true(claim, keys.DRAINED):
            starts.append(conditions.since(claim, keys.DRAINED) if conditions.find(claim, keys.DRAINED) else self._now)
        seen_empty = min(self._residents.read_at(machine) for machine in departure.machines if machine.node)
        return seen_empty - max(starts) >= _SETTLING

    def _detaching(self, departure: Departure, deadline: datetime | None) -> Standing:
        drained = conditions.true(keys.DRAINED)
        attachments = [
            name
            for machine in departure.machines
            for name in self._storage.awaited_attachments(machine.node_name, self._residents.pods(machine))
        ]
        if not attachments:
            return Standing([drained, conditions.true(keys.VOLUMES_DETACHED)])
        if deadline and self._now >= deadline:
            message = "The deadline passed before its volumes had detached"
            return Standing(
                [drained, Condition(keys.VOLUMES_DETACHED, FALSE, "TerminationGracePeriodElapsed", message)]
            )
        message = f"It waits for VolumeAttachment {some(attachments, 3)} to go"
        awaiting = Condition(keys.VOLUMES_DETACHED, UNKNOWN, AWAITING_VOLUMES, message)
        named = [f"VolumeAttachment/{name}" for name in attachments]
        return Standing([drained, awaiting], AWAITING_VOLUMES, message, named)


def conditions_patch(claim: Object | None, wanted: list[Condition], now: datetime) -> tuple[Operation, ...]:
    if claim is None:
        return ()
    after = claim
    for condition in wanted:
        after = status.with_condition(after, condition, now)
    return differing(Patch(sources.NODE_CLAIMS, claim, after))
