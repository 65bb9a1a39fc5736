"""The one answer to "why is this node still here?". It leads with what matters most."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from ..._common.clock import optional_time, parse_time, spoken_time
from ..._common.errors import Forbidden
from ..._common.grouping import grouped
from ..._common.prose import shortened, some
from ..._drain.drain import Drain, Policy, Remains, leaving_policy
from ..._karpenter import blockers, deadlines, keys, sources, templates
from ..._karpenter.deadlines import Timeouts
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import conditions
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import VOLUME_ATTACHMENTS, VOLUME_CLAIMS, Source
from ..._outage import flights
from ..._outage.flights import Status
from ..control import Control
from .disruption import ELIGIBLE, Disruption
from .verdict import Verdict

_LONGEST_MESSAGE = 600


class Judge:
    def __init__(
        self, fleet: Fleet, residents: Residents, control: Control, timeouts: Timeouts, statuses: Sequence[Status]
    ) -> None:
        # The lists that the verdicts had to do without.
        self.refused: set[Source] = set()
        self._fleet = fleet
        self._now = fleet.now
        self._residents = residents
        self._control = control
        self._timeouts = timeouts
        self._drain = Drain(fleet, residents)
        self._disruption = Disruption(fleet, residents)
        self._statuses = {status.flight.node_uid: status for status in statuses if status.flight.node_uid}

    def verdict(self, machine: Machine) -> Verdict:
        if machine.leaving:
            return self._leaving(machine)
        expiry = self.expiry(machine)
        if expiry and expiry <= self._now:
            cause = "Karpenter is down" if self._control.absence(machine) else "Look at Karpenter's log"
            message = f"It expired at {spoken_time(expiry, self._now)}, and Karpenter has not deleted it. {cause}"
            return Verdict("Overdue", "past their expiry, and not leaving", message, since=expiry)
        verdict = self._in_flight(machine) or self._unsettled(machine) or self._in_service(machine)
        return self._with_expiry(verdict, expiry) if expiry else verdict

    def expiry(self, machine: Machine) -> datetime | None:
        """Only Karpenter enforces it."""
        expiry = deadlines.expiry(machine.claim) if machine.claim else None
        return expiry if expiry and self._is_karpenters(machine) else None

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

    def _is_karpenters(self, machine: Machine) -> bool:
        """A Karpenter whose Lease we cannot see still leaves its conditions."""
        has_drifted = machine.claim_has(keys.DRIFTED) and not templates.has_hash(machine.claim or {})
        return has_drifted or machine.claim_has(keys.CONSOLIDATABLE) or bool(self._control.of_machine(machine))

    def _with_expiry(self, verdict: Verdict, expiry: datetime) -> Verdict:
        time = spoken_time(expiry, self._now)
        if verdict.until and verdict.until <= expiry:
            return verdict._replace(message=f"{verdict.message}. That ends before it expires, at {time}")
        cause = f"{verdict.cause}, and expiring before that" if verdict.until else verdict.cause
        message = f"{verdict.message}. It expires at {time}, and Karpenter then deletes it whatever holds it"
        return verdict._replace(cause=cause, message=message, until=expiry)

    def _leaving(self, machine: Machine) -> Verdict:
        since = machine.leaving_since
        policy = leaving_policy(self._fleet, machine, is_ours=not self._is_karpenters(machine))
        remains = self._drain.of_pods([machine], policy) or self._volumes(machine, policy)
        if remains is None and not machine.instance_terminating:
            # A drain gives up on a pod that never finishes terminating. Until the drain is over, name it even so.
            remains = self._drain.of_stragglers(machine)
        if remains and remains.reason == "Draining":
            cause = f"draining, held by {remains.objects[0]}" if remains.is_stuck else "draining"
            return Verdict(remains.reason, cause, remains.message, remains.objects, since, policy.deadline)
        if remains:
            return Verdict(
                remains.reason,
                "drained, waiting for volumes to detach",
                remains.message,
                remains.objects,
                since,
                policy.deadline,
            )
        finalizers = machine.pending_finalizers
        awaited = f"the finalizer {some(finalizers)}" if finalizers else "its instance to terminate"
        named = [f"Finalizer/{name}" for name in finalizers]
        return Verdict(
            "AwaitingTermination", f"leaving, waiting for {awaited}", f"It waits for {awaited}", named, since
        )

    def _volumes(self, machine: Machine, policy: Policy) -> Remains | None:
        is_overdue = policy.deadline is not None and policy.deadline <= self._now
        if machine.node is None or is_overdue or not self._may_read(VOLUME_ATTACHMENTS):
            return None
        try:
            return self._drain.of_volumes([machine], policy)
        except Forbidden:
            self.refused.add(VOLUME_CLAIMS)
            return None

    def _in_flight(self, machine: Machine) -> Verdict | None:
        status, hold = self._statuses.get(machine.node_uid), machine.hold
        if status and status.flight.cause == flights.MAINTENANCE:
            flight = status.flight
            remains = self._drain.of_pods([machine], Policy(in_place=True)) if hold else None
            message = f"{status.message}. Its place is that of {flight.owner}" + (
                f". {remains.message}" if remains else ""
            )
            cause = "in a maintenance that has failed" if flight.failure else "in maintenance"
            return Verdict("InMaintenance", cause, message, remains.objects if remains else (), flight.started)
        if hold:
            return Verdict(
                "InMaintenance",
                "on hold",
                f"It is on hold, and keeps its pods: {hold.reason}",
                since=hold.since,
                until=hold.until,
            )
        if status and status.stage != flights.DONE:
            purpose = status.flight.purpose
            return Verdict(
                "Retiring",
                f"in flight for {purpose}",
                f"It is in flight for {purpose}. {status.message}",
                since=status.flight.started,
            )
        return None

    def _unsettled(self, machine: Machine) -> Verdict | None:
        if machine.claim is None:
            return Verdict("NotManaged", "not managed, having no NodeClaim", "It has no NodeClaim")
        if machine.lost:
            is_noted = conditions.read(machine.claim, keys.NODE_READY).reason == "NodeNotFound"
            since = conditions.since(machine.claim, keys.NODE_READY) if is_noted else None
            return Verdict(
                "NodeLost", "lost: registered, and the Node is gone", "It registered, and its Node is gone", since=since
            )
        return None if machine.initialized else self._starting(machine, machine.claim)

    def _in_service(self, machine: Machine) -> Verdict:
        disruption = self._disruption
        verdict = (
            disruption.by_karpenter(machine) if self._is_karpenters(machine) else disruption.with_no_controller(machine)
        )
        if verdict.reason == ELIGIBLE and (events := self.events(machine)):
            latest = f"Karpenter's latest Event is {events[0]['reason']}: {events[0]['message']}"
            verdict = verdict._replace(message=f"{verdict.message}. {latest}")
        if machine.ready or machine.is_taken_by_karpenter:
            return verdict
        ready = conditions.read(machine.node or {}, keys.READY)
        message = f"Its Node has Ready={ready.status}" + (
            f" ({ready.reason})" if ready.reason not in ("", ready.type) else ""
        )
        if verdict.reason in ("ConsolidationDisabled", "InUse"):
            message += ". Only a repair, or someone who deletes its claim, takes a broken node away"
        else:
            message += f". {verdict.message}"
        return Verdict("NotReady", "not Ready", message, verdict.objects, machine.not_ready_since, verdict.until)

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

    def _may_read(self, source: Source) -> bool:
        if self._fleet.snapshot.refusal(source):
            self.refused.add(source)
        return source not in self.refused

    @cached_property
    def _events(self) -> dict[tuple[str, str], list[Object]]:
        events = self._fleet.snapshot.read(sources.EVENTS) if self._may_read(sources.EVENTS) else []
        return grouped(events, lambda event: (event["kind"], event["name"]))
