"""The last stages of a departure: hand the machine over to be terminated, and release what is left of it."""

from __future__ import annotations

from datetime import timedelta

from ..._common.clock import format_time, spoken_time
from ..._common.prose import some
from ..._drain.drain import is_dead
from ..._engine.operations import Delete, Operation, Patch, differing
from ..._engine.plan import Action, Change, Event, Plan, Subject, Then, Waiting
from ..._karpenter import claims, keys, launches, sources
from ..._karpenter.fleet import Fleet
from ..._kubernetes import conditions, objects, taints
from ..._kubernetes.objects import Object, edited
from ..._kubernetes.sources import NODES
from .. import hosts
from ..hosts import HOSTS, Attempt, Host, Rack
from . import departures, stages
from .departures import Departure
from .options import Options
from .stages import Stages, Standing

HANDED_OVER = Action("handed_over", "handed over {}", "would hand over {}")
FENCED = Action("fenced", "marked {} as out of service", "would mark {} as out of service")
NODE_DELETED = Action("node_deleted", "deleted the Node of {}", "would delete the Node of {}")
RELEASED = Action("released", "released {}", "would release {}")

_OUT_OF_SERVICE = {"key": keys.OUT_OF_SERVICE_TAINT, "value": "nodeshutdown", "effect": "NoExecute"}
# The control plane needs a moment to detach, and the next pass may be a minute away.
_DETACHING = timedelta(seconds=15)
_NO_FAULT_OF_THE_HOST = ("Retired", "ScaledDown", "Deleted", hosts.CLAIM_GONE)
_MOST_OBJECTS_NAMED = 20


def waiting(departure: Departure, reason: str, message: str, named: list[str] | None = None) -> Waiting:
    details = {"since": format_time(departure.since), "objects": (named or [])[:_MOST_OBJECTS_NAMED]}
    return Waiting(departure.subject, reason, message, details)


class Handover:
    def __init__(self, fleet: Fleet, plan: Plan, options: Options, stages: Stages) -> None:
        self._fleet = fleet
        self._plan = plan
        self._options = options
        self._stages = stages
        self._rack = None if options.servers is None else Rack(fleet, options.servers, options.launch_timeout)

    def advance(self, departure: Departure, standing: Standing) -> None:
        """For a departure that is drained."""
        fleet, subject, terminated = self._fleet, departure.subject, self._options.terminated
        heirlooms = departures.inherited(departure.claim)
        if successor := departures.successor(fleet, departure):
            self._leave_to(successor, departure)
        elif contestant := departures.contestant(fleet, departure):
            message = (
                f"The launch of NodeClaim {subject.name} named the server of "
                f"{departures.title(fleet, contestant)}, so the "
                "terminate file is not run for it. Correct the launch file, and check that server's record"
            )
            self._plan.errors[subject] = "ProviderIDInUse", message
            self._release(departure, "ProviderIDInUse", message)
        elif heirlooms and heirlooms[0] in terminated:
            patch = Patch(
                sources.NODE_CLAIMS,
                departure.claim or {},
                departures.with_inherited(departure.claim or {}, heirlooms[1:]),
            )
            self._plan.add(
                Change(subject, HANDED_OVER, "AwaitingTermination", "Its server's former use has ended", (patch,))
            )
        elif departure.uid in terminated or any(map(_is_our_fence, departure.nodes)):
            self._after_termination(departure)
        else:
            self._hand_over(departure, standing, heirlooms[0] if heirlooms else departure.uid)

    def tend_hosts(self, owed: set[str]) -> None:
        """Free the hosts that were switched off, and hand over those whose claim went without that.

        `owed` has the uids that some departure or claim still answers for.
        """
        rack, options = self._rack, self._options
        if rack is None:
            return
        for host, record in self._fleet.ledger[HOSTS].items():
            is_reported = record.uid in options.terminated or (options.run_has_ended and options.run)
            attempts = tuple(one for one in rack.open_attempts(host) if not (is_reported and one.run == options.run))
            rack[host] = rack[host]._replace(
                attempts=attempts, is_off=record.is_off or record.uid in options.terminated
            )
            if (
                not record.uid
                or record.uid in owed
                or self._fleet.claim_by_uid(record.uid)
                or not options.has_uid(record.uid)
            ):
                continue
            if record.uid in options.terminated or record.is_off:
                failures = 0 if record.reason in _NO_FAULT_OF_THE_HOST else record.failures + 1
                rack[host] = Host(attempts=attempts, failures=failures)
            elif not record.pool or options.selection._replace(names=None).admits((), record.pool):
                self._hand_over_orphan(rack, host, record)

    def _hand_over_orphan(self, rack: Rack, host: str, record: Host) -> None:
        subject, now = Subject("Host", host, record.pool), self._fleet.now
        orphaned = record.orphaned or now
        end = orphaned + self._options.launch_timeout
        if pause := self._fleet.pauses.over(record.pool):
            self._plan.waiting.append(Waiting(subject, "Paused", pause.explain(now)))
        elif rack.is_stood_for(host):
            message = "Its claim has gone, and a Node or another claim stands for it. Adopt that Node, or delete it"
            self._plan.waiting.append(Waiting(subject, "NodeHasJoined", message))
        elif not record.reason and now < end:
            rack[host] = rack[host]._replace(orphaned=orphaned)
            message = (
                "Its claim has gone, and its launch may still be running. It is "
                f"switched off at {spoken_time(end, now)}"
            )
            self._plan.waiting.append(Waiting(subject, "LaunchInProgress", message))
        elif self._is_given(rack, host, subject, record.uid, record.reason or hosts.CLAIM_GONE):
            entry = dict.fromkeys(("node_claim", "node", "provider_id")) | {"uid": record.uid, "addresses": []}
            self._hand_out({**entry, "node_pool": record.pool or None, "host": host, "reason": record.reason})

    def _hand_over(self, departure: Departure, standing: Standing, uid: str) -> None:
        subject, reason, host = departure.subject, departures.reason(self._fleet, departure), None
        if rack := self._rack:
            host = rack.reserved_for(uid) or rack.named(
                departure.provider_id, departure.former_node or subject.node or ""
            )
            if host is None and not (departure.provider_id or departure.nodes):
                self._release(departure, "NotLaunched", "It never had a server")
                return
            if host and not (departure.provider_id or departure.nodes) and rack.is_stood_for(host):
                self._release(departure, "NodeHasJoined", f"A Node runs on its server {host}, which is left on")
                return
            if host is None:
                message = (
                    f"No host of the inventory is its server ({departure.provider_id}), so nothing can switch that off"
                )
                self._plan.errors[subject] = "UnknownHost", f"{message}. Add a host that is called as its Node is"
                return
        wanted = [*standing.conditions, conditions.true(keys.INSTANCE_TERMINATING)]
        operations = stages.conditions_patch(departure.claim, wanted, self._fleet.now)
        message = (
            f"It is drained, and its machine{_spaced(departure.provider_id)} may be "
            f"terminated{self._casualties(departure)}"
        )
        self._plan.add(Change(subject, HANDED_OVER, "AwaitingTermination", message, operations))
        self._plan.waiting.append(
            waiting(departure, "AwaitingTermination", "It waits for its machine to be terminated")
        )
        is_given = self._rack is None or self._is_given(self._rack, host or "", subject, uid, reason)
        if is_given and not operations:
            self._hand_out({**departure.entry(), "uid": uid, "host": host, "reason": reason})

    def _is_given(self, rack: Rack, host: str, subject: Subject, uid: str, reason: str) -> bool:
        """The ledger says that this run may be switching the host off, so that no launch gets it meanwhile."""
        record, run = self._fleet.ledger[HOSTS].get(host, Host()), self._options.run
        if host not in rack.servers:
            self._plan.errors[subject] = "UnknownHost", f"Its host {host} is no longer in the inventory. Put it back"
            return False
        if record.uid not in ("", uid) and self._fleet.claim_by_uid(record.uid):
            self._plan.errors[subject] = "ProviderIDInUse", f"Its host {host} is reserved for another claim"
            return False
        if self._options.run_has_ended:
            return False
        is_ours = not run or any(one.run == run for one in rack.open_attempts(host))
        attempts = rack.open_attempts(host) + (() if is_ours else (Attempt(run, self._fleet.now),))
        rack[host] = record._replace(uid=uid, pool=subject.node_pool, reason=record.reason or reason, attempts=attempts)
        return is_ours and record.uid == uid and bool(record.reason)

    def _hand_out(self, entry: Object) -> None:
        self._plan.returned["to_terminate"].append(entry)
        self._plan.hands_out = True

    def _after_termination(self, departure: Departure) -> None:
        """The taint detaches volumes even from a running server, so it goes on only now."""
        now = self._fleet.now
        dead = [machine.node for machine in departure.machines if machine.node and is_dead(machine, now)]
        operations = differing(*(Patch(NODES, node, _fenced(node, format_time(now))) for node in dead))
        remains = self._stages.attached_to_the_dead(departure) if dead else None
        if operations:
            self._plan.add(
                Change(departure.subject, FENCED, "Terminated", "Its Node is dead, and its server is off", operations)
            )
        elif remains:
            self._plan.waiting.append(waiting(departure, remains.reason, remains.message, remains.objects))
            progress = self._fleet.snapshot.progress
            if departure.subject.key in progress.done[FENCED] and now - progress.started < _DETACHING:
                self._plan.then = Then.WAIT
        else:
            message = f"Its machine{_spaced(departure.provider_id)} is terminated{self._casualties(departure)}"
            self._release(departure, "Terminated", message)

    def _leave_to(self, successor: Object, departure: Departure) -> None:
        """The server may still be recorded under this uid, so the claim that has it now answers for that too."""
        fleet = self._fleet
        self._plan.warn(
            "Another machine has their provider ID, so these are released as they are", departure.subject.name
        )
        first: tuple[Operation, ...] = ()
        if fleet.claim_by_uid(objects.uid(successor)) and objects.uid(successor) != departure.uid:
            uids = [*departures.inherited(successor), *departures.inherited(departure.claim), departure.uid]
            is_karpenters = keys.NODE_POOL_HASH_ANNOTATION in objects.annotations_of(successor)
            is_of_the_pool = claims.pool_name(successor) == departure.subject.node_pool
            if is_of_the_pool and not (launches.is_taken_on(successor) or is_karpenters):
                first = differing(Patch(sources.NODE_CLAIMS, successor, departures.with_inherited(successor, uids)))
        message = f"{departures.title(fleet, successor)} has its machine now, so the machine is not handed over"
        self._release(departure, "ProviderIDInUse", message, first)

    def _release(self, departure: Departure, reason: str, message: str, first: tuple[Operation, ...] = ()) -> None:
        subject = departure.subject
        # A Node's finalizer comes off the version that its delete made, so that takes a round of its own.
        if deletes := tuple(Delete(NODES, node) for node in departure.nodes if not objects.is_deleting(node)):
            self._plan.add(Change(subject, NODE_DELETED, reason, message, first + deletes))
        else:
            record = departure.machines[0].record(RELEASED.name, departures.reason(self._fleet, departure))
            self._plan.add(
                Change(
                    subject,
                    RELEASED,
                    reason,
                    message,
                    first + _unfinalizing(departure),
                    Event("Normal", "Released"),
                    record=record,
                )
            )

    def _casualties(self, departure: Departure) -> str:
        pods = self._stages.left_running(departure)
        if pods:
            self._plan.warn("The drain could not remove these pods, which go down with their machine", *pods)
        return f". The drain left {some(pods, 3)} on it" if pods else ""


def _spaced(text: str) -> str:
    return f" {text}" if text else ""


def _fenced(node: Object, time: str) -> Object:
    if _is_our_fence(node):
        return node
    tainted = edited(node, "spec", taints=taints.merged(taints.of(node), [{**_OUT_OF_SERVICE, "timeAdded": time}]))
    return objects.with_annotation(tainted, keys.TERMINATED_ANNOTATION, time)


def _is_our_fence(node: Object) -> bool:
    return keys.TERMINATED_ANNOTATION in objects.annotations_of(node)


def _unfinalizing(departure: Departure) -> tuple[Operation, ...]:
    """The claim's goes last: while the claim is there, the next pass knows which machine this is."""
    patches = [
        Patch(NODES, node, objects.without_finalizer(node, keys.TERMINATION_FINALIZER)) for node in departure.nodes
    ]
    if claim := departure.claim:
        patches.append(Patch(sources.NODE_CLAIMS, claim, objects.without_finalizer(claim, keys.TERMINATION_FINALIZER)))
    return differing(*patches)
