"""The one answer to "why is this node still here?". It says what Karpenter will do, and so counts as Karpenter does."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from ..._common.clock import optional_time, parse_time, spoken_time
from ..._common.grouping import grouped
from ..._common.prose import counted, shortened, some
from ..._karpenter import blockers, budgets, deadlines, holds, keys, pod_rules, sources
from ..._karpenter.blockers import Blocker
from ..._karpenter.deadlines import Timeouts
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.pools import is_taken_by_karpenter
from ..._karpenter.residents import Residents
from ..._karpenter.storage import Storage
from ..._kubernetes import conditions, objects, quantities
from ..._kubernetes.objects import Object, field
from ..._kubernetes.sources import VOLUME_ATTACHMENTS, VOLUME_CLAIMS, Source

# In the order in which they are tried.
REASONS = (
    "Draining",
    "AwaitingVolumeDetachment",
    "AwaitingTermination",
    "NotManaged",
    "NodeLost",
    "Starting",
    "Blocked",
    "ConsolidationDisabled",
    "InUse",
    "HeldByBudget",
    "NoRoomForReplacement",
    "Eligible",
)
_MOST_OBJECTS = 50
_LONGEST_MESSAGE = 600


class Verdict(NamedTuple):
    reason: str
    # What it has in common with the verdicts of other nodes, to follow a count of them.
    summary: str
    message: str
    objects: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None

    def as_json(self) -> Object:
        return {
            "reason": self.reason,
            "message": shortened(self.message, _LONGEST_MESSAGE),
            "objects": list(self.objects[:_MOST_OBJECTS]),
            "since": optional_time(self.since),
            "until": optional_time(self.until),
        }


class Judge:
    def __init__(self, fleet: Fleet, residents: Residents, timeouts: Timeouts) -> None:
        # The lists that the verdicts had to do without.
        self.refused: set[Source] = set()
        self._fleet = fleet
        self._now = fleet.now
        self._residents = residents
        self._storage = Storage(fleet.snapshot)
        self._timeouts = timeouts
        self._out: dict[str, int] = {}

    def verdict(self, machine: Machine) -> Verdict:
        if machine.leaving:
            return self._leaving(machine)
        if machine.claim is None:
            return Verdict("NotManaged", "not managed, having no NodeClaim", "It has no NodeClaim")
        if machine.lost:
            is_noted = conditions.read(machine.claim, keys.NODE_READY).reason == "NodeNotFound"
            since = conditions.since(machine.claim, keys.NODE_READY) if is_noted else None
            message = "It registered, and its Node is gone"
            return Verdict("NodeLost", "lost: registered, and the Node is gone", message, since=since)
        if not machine.initialized:
            return self._starting(machine, machine.claim)
        return self._blocked(machine) or self._unwanted(machine) or self._held(machine) or self._eligible(machine)

    def events(self, machine: Machine) -> list[Object]:
        """Karpenter's latest Event for each reason, the newest first."""
        about = self._events.get(("Node", machine.node_name), []) + self._events.get(
            ("NodeClaim", machine.claim_name), []
        )
        latest = {}
        for event in sorted(about, key=lambda event: event["time"]):
            time = parse_time(event["time"])
            # An earlier one is about a former machine of the same name.
            if time and time >= machine.created:
                message = shortened(event["message"], _LONGEST_MESSAGE)
                latest[event["reason"]] = {"reason": event["reason"], "message": message, "time": optional_time(time)}
        return sorted(latest.values(), key=lambda event: str(event["time"]), reverse=True)

    def _leaving(self, machine: Machine) -> Verdict:
        since = min(filter(None, map(objects.deleted, machine.deleted_objects)), default=None)
        deadline = deadlines.drain_deadline(machine.claim) if machine.claim else None
        bound = self._residents.pods(machine)
        pods = pod_rules.awaited(bound, self._now)
        is_overdue = deadline is not None and deadline <= self._now
        attachments = [] if pods or is_overdue else self._attachments(machine)
        if not (attachments or machine.instance_terminating):
            # A drain gives up on a pod that never finishes terminating. Until the drain is over, name it even so.
            pods += [pod for pod in bound if pod.terminating and not pod.mirror and pod not in pods]
        if pods:
            found = holds.find(pods, self._residents, self._now, {})
            named = holds.named_objects(found)
            summary = f"draining, held by {named[0]}" if found[0].is_stuck else "draining"
            message = f"{counted(len(pods), 'pod')} left: {holds.explain(found)}"
            return Verdict("Draining", summary, message, named, since, deadline)
        if attachments:
            named = [f"VolumeAttachment/{name}" for name in attachments]
            message = f"It is drained, and waits for VolumeAttachment {some(attachments, 3)} to go"
            summary = "drained, waiting for volumes to detach"
            return Verdict("AwaitingVolumeDetachment", summary, message, named, since, deadline)
        finalizers = machine.pending_finalizers
        awaited = f"the finalizer {some(finalizers)}" if finalizers else "its instance to terminate"
        named = [f"Finalizer/{name}" for name in finalizers]
        return Verdict(
            "AwaitingTermination", f"leaving, waiting for {awaited}", f"It waits for {awaited}", named, since
        )

    def _attachments(self, machine: Machine) -> list[str]:
        if machine.node is None or not self._may_read(VOLUME_ATTACHMENTS):
            return []
        pods = self._residents.pods(machine)
        if any(pod.volume_claims for pod in pods) and not self._may_read(VOLUME_CLAIMS):
            pods = []
        return self._storage.awaited_attachments(machine.node_name, pods)

    def _starting(self, machine: Machine, claim: Object) -> Verdict:
        stage = blockers.unfinished_stage(machine)
        until = min((deadline.end for deadline in self._timeouts.running(claim)), default=None)
        if stage is None:
            message = f"Its claim has initialized, and its Node lacks the label {keys.INITIALIZED_LABEL}"
            return Verdict("Starting", "starting again, on a Node that was re-created", message)
        state = f"not yet {stage.type}" + (f" ({stage.reason})" if stage.reason else "")
        message = f"It is {state}" + (f": {stage.message}" if stage.message else "")
        return Verdict(
            "Starting", f"starting, {state}", message, since=conditions.since(claim, stage.type), until=until
        )

    def _blocked(self, machine: Machine) -> Verdict | None:
        found = list(blockers.of_node(machine, for_karpenter=True))
        if machine.node_pool and self._fleet.pool_state(machine.node_pool).is_missing:
            found.append(Blocker("NodePoolNotFound", f"NodePool/{machine.node_pool}", "its NodePool does not exist"))
        # With a grace period, Karpenter starts on a drifted node whatever its pods say.
        if not (machine.claim_has(keys.DRIFTED) and deadlines.grace_period(machine.claim or {}) is not None):
            found += blockers.of_pods(machine, self._residents, self._now)
        if not found:
            return None
        first = found[0]
        culprit = first.object if first.reason in ("PodDisruptionBudget", "NodePoolNotFound") else first.reason
        message = some([blocker.message for blocker in found], 3, separator="; ")
        ends = [blocker.until for blocker in found if blocker.until]
        until = max(ends) if len(ends) == len(found) else None
        named = list(dict.fromkeys(blocker.object for blocker in found))
        return Verdict("Blocked", f"blocked by {culprit}", message[0].upper() + message[1:], named, until=until)

    def _unwanted(self, machine: Machine) -> Verdict | None:
        """Why Karpenter has no reason to take it."""
        if machine.claim_has(keys.DRIFTED) or is_taken_by_karpenter(machine):
            return None
        if setting := self._against_consolidation(machine):
            summary = f"kept, as pool {machine.node_pool} has {setting}"
            message = f"It is not drifted, and pool {machine.node_pool} has {setting}"
            return Verdict("ConsolidationDisabled", summary, message, [f"NodePool/{machine.node_pool}"])
        if not machine.claim_has(keys.CONSOLIDATABLE):
            return Verdict("InUse", "in use", "It is neither drifted nor consolidatable")
        return None

    def _against_consolidation(self, machine: Machine) -> str | None:
        spec = (self._fleet.pool(machine.node_pool) or {}).get("spec") or {}
        if spec.get("replicas") is not None:
            return f"replicas: {spec['replicas']}, which makes it static"
        if field(spec, "disruption", "consolidateAfter") == "Never":
            return "consolidateAfter: Never"
        if field(spec, "disruption", "consolidationPolicy") == "WhenEmpty" and not self._is_empty(machine):
            return "consolidationPolicy: WhenEmpty"
        return None

    def _held(self, machine: Machine) -> Verdict | None:
        if is_taken_by_karpenter(machine):
            return None
        reason, since = self._disruption_reason(machine)
        # An empty node goes as one, even if the budget for drift is spent.
        may_go_empty = self._is_empty(machine) and machine.claim_has(keys.CONSOLIDATABLE)
        if may_go_empty and not self._against_consolidation(machine) and not self._is_spent(machine.node_pool, "Empty"):
            return None
        pool = self._fleet.pool_state(machine.node_pool)
        named = [f"NodePool/{pool.name}"]
        if self._is_spent(pool.name, reason):
            out = self._out[pool.name]
            until = pool.opens(reason, out)
            summary = f"held by the budget of pool {pool.name}"
            if until:
                summary += f" until {spoken_time(until, self._now)}"
            budget = budgets.strictest(pool.budgets, reason)
            explanation = budget.explain(len(pool.members), out, "not Ready or leaving") if budget else ""
            message = f"Pool {pool.name} allows no disruption for {reason}: {explanation}"
            if not machine.ready:
                message += ", and this node is one of them"
            return Verdict("HeldByBudget", summary, message, named, since, until)
        limit = field(pool.pool or {}, "spec", "limits", "nodes")
        is_static = field(pool.pool or {}, "spec", "replicas") is not None
        size = pool.claim_count
        if is_static and limit is not None and size * quantities.ONE >= quantities.parse(limit):
            summary = f"with no room for a replacement in pool {pool.name}"
            message = f"Pool {pool.name} is static and has {size} nodes, and limits.nodes is {limit}"
            return Verdict("NoRoomForReplacement", summary, message, named, since)
        return None

    def _eligible(self, machine: Machine) -> Verdict:
        reason, since = self._disruption_reason(machine)
        if is_taken_by_karpenter(machine):
            summary, message = (
                "tainted for disruption",
                "Karpenter has tainted it, and may be waiting for a replacement",
            )
        else:
            summary, message = f"eligible as {reason}", f"Nothing that we can see holds it. It may go as {reason}"
        if events := self.events(machine):
            message += f". Karpenter's latest Event is {events[0]['reason']}: {events[0]['message']}"
        return Verdict("Eligible", summary, message, since=since)

    def _disruption_reason(self, machine: Machine) -> tuple[str, datetime]:
        claim = machine.claim or {}
        if machine.claim_has(keys.DRIFTED):
            return keys.DRIFTED, conditions.since(claim, keys.DRIFTED)
        return "Empty" if self._is_empty(machine) else "Underutilized", conditions.since(claim, keys.CONSOLIDATABLE)

    def _is_empty(self, machine: Machine) -> bool:
        return not any(pod.reschedulable for pod in self._residents.pods(machine))

    def _is_spent(self, pool_name: str, reason: str) -> bool:
        pool = self._fleet.pool_state(pool_name)
        if pool_name not in self._out:
            self._out[pool_name] = len([m for m in pool.members if m.unavailable or is_taken_by_karpenter(m)])
        limit = pool.limit(reason)
        return limit is not None and self._out[pool_name] >= limit

    def _may_read(self, source: Source) -> bool:
        if self._fleet.snapshot.refusal(source):
            self.refused.add(source)
        return source not in self.refused

    @cached_property
    def _events(self) -> dict[tuple[str, str], list[Object]]:
        events = self._fleet.snapshot.read(sources.EVENTS) if self._may_read(sources.EVENTS) else []
        return grouped(events, lambda event: (event["kind"], event["name"]))
