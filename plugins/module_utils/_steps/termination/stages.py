"""The first three stages of a departure: close it, drain it, and wait for its volumes."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common.clock import format_time, parse_time
from ..._drain.drain import AWAITING_VOLUMES, DRAINING, Drain, Policy, Remains, leaving_policy
from ..._engine.operations import Delete, Operation, Patch, differing
from ..._engine.plan import Action, Change, Event
from ..._karpenter import deadlines, keys, sources, status
from ..._karpenter.fleet import Fleet
from ..._karpenter.residents import Residents
from ..._kubernetes import conditions, objects, taints
from ..._kubernetes.conditions import FALSE, UNKNOWN, Condition
from ..._kubernetes.objects import Object, edited
from ..._kubernetes.sources import NODES
from .departures import Departure

CLOSED = Action("closed", "closed {} to new pods", "would close {} to new pods")

# The scheduler may not have seen the taint yet, and may still bind a pod.
_SETTLING = timedelta(seconds=5)
_DISRUPTED = taints.no_schedule(keys.DISRUPTED_TAINT)


class Standing(NamedTuple):
    """Where a departure stands. If nothing remains, it has passed the three stages."""

    # What its claim's conditions are to say.
    conditions: list[Condition]
    remains: Remains | None = None


def closing(departure: Departure, now: datetime) -> Change:
    """It has no operations once the machine is closed."""
    operations = differing(*(Patch(NODES, node, _closed(node, now)) for node in departure.nodes))
    event = None
    if departure.claim is not None:
        operations += _claim_closing(departure.claim, has_node=bool(departure.nodes))
        event = None if objects.is_deleting(departure.claim) else Event("Normal", "NodeDeleted", "Its Node was deleted")
    return Change(departure.subject, CLOSED, "Leaving", "It is being deleted", operations, event)


def _closed(node: Object, now: datetime) -> Object:
    merged = taints.merged(taints.of(node), [{**_DISRUPTED, "timeAdded": format_time(now)}])
    # Storage operators go by the cordon, and lift their PDBs only when they see it.
    tainted = edited(node, "spec", taints=merged, unschedulable=True)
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
        self._fleet = fleet
        self._now = fleet.now
        self._residents = residents
        self._drain = Drain(fleet, residents)
        self._retry = retry

    def standing(self, departure: Departure) -> Standing:
        """Worked out anew each time, so a pod that arrives late is still drained."""
        if not departure.nodes:
            return Standing([])
        policy = self._policy(departure)
        remains = self._drain.of_pods(departure.machines, policy)
        if remains is None and not self._has_settled(departure):
            remains = Remains(DRAINING, "It has no pods. The scheduler is given a few seconds to see the taint", [])
        if remains:
            return Standing([Condition(keys.DRAINED, UNKNOWN, DRAINING, "Its pods are being evicted")], remains)
        return self._detaching(departure, policy)

    def left_running(self, departure: Departure) -> list[str]:
        policy = self._policy(departure)
        return [pod.key for machine in departure.machines for pod in self._drain.left_running(machine, policy)]

    def attached_to_the_dead(self, departure: Departure) -> Remains | None:
        return self._drain.of_any_volume(departure.machines)

    def _policy(self, departure: Departure) -> Policy:
        return leaving_policy(self._fleet, departure.machines[0], is_ours=True, retry=self._retry)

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

    def _detaching(self, departure: Departure, policy: Policy) -> Standing:
        drained, remains = conditions.true(keys.DRAINED), self._drain.of_volumes(departure.machines, policy)
        if remains is None:
            return Standing([drained, conditions.true(keys.VOLUMES_DETACHED)])
        if policy.deadline and self._now >= policy.deadline:
            message = "The deadline passed before its volumes had detached"
            return Standing(
                [drained, Condition(keys.VOLUMES_DETACHED, FALSE, "TerminationGracePeriodElapsed", message)]
            )
        return Standing(
            [drained, Condition(keys.VOLUMES_DETACHED, UNKNOWN, AWAITING_VOLUMES, remains.message)], remains
        )


def conditions_patch(claim: Object | None, wanted: list[Condition], now: datetime) -> tuple[Operation, ...]:
    if claim is None:
        return ()
    after = claim
    for condition in wanted:
        after = status.with_condition(after, condition, now)
    return differing(Patch(sources.NODE_CLAIMS, claim, after))
