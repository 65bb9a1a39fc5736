"""Take each leaving machine as far as it can go: close, drain, wait for volumes, hand over, release."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from ..._common import parsing
from ..._common.clock import format_time, spoken_time
from ..._common.grouping import grouped
from ..._engine.operations import Delete, Operation, Patch, differing
from ..._engine.plan import Action, Change, Event, Plan, Then, Waiting
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import claims, keys, launches, sources
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import conditions, objects
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODE_METADATA, NODES
from .. import deletions, selection
from ..control import Control, ControlOptions, left_to
from ..selection import Selection
from . import departures, drain, stages
from .departures import Departure
from .stages import Stages, Standing

FINALIZER_ADDED = Action("finalizer_added", "added the finalizer to {}", "would add the finalizer to {}")
ADVANCED = Action("advanced", "advanced the drain of {}", "would advance the drain of {}")
HANDED_OVER = Action("handed_over", "handed over {}", "would hand over {}")
NODE_DELETED = Action("node_deleted", "deleted the Node of {}", "would delete the Node of {}")
RELEASED = Action("released", "released {}", "would release {}")
ACTIONS = (
    FINALIZER_ADDED,
    stages.CLOSED,
    drain.EVICTED,
    drain.POD_DELETED,
    ADVANCED,
    HANDED_OVER,
    NODE_DELETED,
    RELEASED,
)

_MOST_OBJECTS_NAMED = 20


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    uids: frozenset[str] | None
    terminated: frozenset[str]
    wait: timedelta | None
    launch_timeout: timedelta

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        no_wait = str(params["wait"]).strip() in ("0", "0s")
        return cls(
            Selection.required(params),
            ControlOptions.parse(params),
            parsing.names(params["uids"]),
            parsing.names(params["terminated"]) or frozenset(),
            None if no_wait else parsing.optional_duration("wait", params["wait"]),
            parsing.duration("launch_timeout", params["launch_timeout"]),
        )


def plan(snapshot: Snapshot, options: Options) -> Plan:
    return _Round(snapshot, options).plan()


class _Round:
    def __init__(self, snapshot: Snapshot, options: Options) -> None:
        self._options = options
        self._progress = snapshot.progress
        self._fleet = Fleet(snapshot)
        self._now = snapshot.now
        self._plan = Plan(then=Then.READ_AGAIN, returned={"to_terminate": []})
        self._control = Control(self._fleet, self._plan, options.control)
        self._residents = Residents(snapshot)
        self._may_wait = options.wait is not None and self._now - self._progress.started < options.wait
        self._stages = Stages(self._fleet, self._residents, retry=self._may_wait)
        self._departures = departures.find(self._fleet)
        self._by_provider_id = grouped(self._departures.values(), lambda departure: departure.provider_id)

    def plan(self) -> Plan:
        ours = {}
        for machine in self._selected():
            departure = self._departures.get(machine.key)
            if departure is None or not departure.has_finalizer:
                self._add_finalizer(machine)
            elif self._is_chosen(departure.uid):
                ours[departure.subject.key] = departure
        self._plan.examined.update(ours)
        moving = [departure for departure in ours.values() if self._may_move(departure)]
        self._residents.need(machine for departure in moving for machine in departure.machines)
        for departure in moving:
            self._advance(departure)
        self._plan.returned["leaving"] = self._leaving_by_pool(list(ours.values()))
        return self._plan

    def _selected(self) -> list[Machine]:
        chosen = self._options.selection
        if chosen.names:
            # A machine that was selected by its Node's name stays selected once that Node has gone.
            bereft = {
                departure.subject.name
                for departure in self._departures.values()
                if departure.former_node in chosen.names or departure.subject.key in self._progress.done[NODE_DELETED]
            }
            chosen = chosen._replace(names=chosen.names | bereft)
        # A call about some uids follows up an earlier one, which has warned of any slip in the selection.
        return chosen.machines_by_claim(self._fleet, self._plan if self._options.uids is None else Plan())

    def _is_chosen(self, uid: str) -> bool:
        return self._options.uids is None or uid in self._options.uids

    def _add_finalizer(self, machine: Machine) -> None:
        claim, subject = machine.claim, machine.claim_subject
        if claim is None or objects.is_deleting(claim):
            return
        if not self._is_chosen(objects.uid(claim)) or subject.key in self._plan.examined:
            return
        self._plan.examined.add(subject.key)
        if claims.has_finalizer(claim):
            return
        if controller := self._control.of_machine(machine):
            self._plan.waiting.append(Waiting(subject, *left_to(controller)))
            return
        patch = Patch(sources.NODE_CLAIMS, claim, objects.with_finalizer(claim, keys.TERMINATION_FINALIZER))
        self._plan.add(Change(subject, FINALIZER_ADDED, "Selected", "It is to be drained before it goes", (patch,)))

    def _may_move(self, departure: Departure) -> bool:
        ban = self._ban(departure)
        if ban:
            self._plan.waiting.append(ban)
        return ban is None

    def _ban(self, departure: Departure) -> Waiting | None:
        machine = departure.machines[0]
        if machine.node is not None:
            # A Node that leaves alone, while its claim stays, still has that claim's class and pool.
            machine = Machine(machine.node, self._fleet.claim_of(machine.node))
        if controller := self._control.of_machine(machine):
            return Waiting(departure.subject, *left_to(controller))
        return deletions.paused(self._fleet, departure.subject, machine.claim, *departure.nodes)

    def _advance(self, departure: Departure) -> None:
        closing = stages.closing(departure, self._now)
        self._plan.add(closing)
        # No pod is evicted before the taint is on. A check run goes on, to say what would follow.
        if closing.operations and not self._progress.check_mode:
            return
        standing = self._stages.standing(departure)
        if standing.removals and not self._has_outlasted_its_pod_list(departure):
            return
        if standing.reason:
            self._keep_draining(departure, standing, is_closing=bool(closing.operations))
        elif hold := self._hold_before_handover(departure):
            self._wait(departure, *hold)
        elif successor := departures.successor(self._fleet, departure):
            message = f"{successor} has its machine now, so the machine is not handed over"
            self._plan.warn(
                "Another machine has their provider ID, so these are released as they are", departure.subject.name
            )
            self._release(departure, "ProviderIDInUse", message)
        elif departure.uid in self._options.terminated:
            self._release(departure, "Terminated", "Its machine is terminated")
        else:
            self._hand_over(departure, standing)

    def _has_outlasted_its_pod_list(self, departure: Departure) -> bool:
        """Pods name their Node, and another pass may have released it, and a new Node have taken the name."""
        return all(objects.uid(node) in self._latest_node_uids for node in departure.nodes)

    @cached_property
    def _latest_node_uids(self) -> set[str]:
        return set(map(objects.uid, self._fleet.snapshot.read(NODE_METADATA)))

    def _keep_draining(self, departure: Departure, standing: Standing, *, is_closing: bool) -> None:
        if not is_closing:
            operations = stages.conditions_patch(departure.claim, standing.conditions, self._now)
            was_closed_now = departure.subject.key in self._progress.done[stages.CLOSED]
            action = stages.CLOSED if was_closed_now else ADVANCED
            self._plan.add(Change(departure.subject, action, standing.reason, "It is being deleted", operations))
        self._plan.changes += standing.removals
        self._wait(departure, standing.reason, standing.message, standing.objects)
        if self._may_wait:
            self._plan.then = Then.WAIT

    def _hold_before_handover(self, departure: Departure) -> tuple[str, str] | None:
        started = launches.open_since(departure.claim) if departure.claim else None
        if started and self._now < started + self._options.launch_timeout:
            end = spoken_time(started + self._options.launch_timeout, self._now)
            return "LaunchInProgress", f"Its launch may still be running. It is handed over when that ends, or at {end}"
        if not departure.provider_id:
            return None
        lookalike = self._fleet.node_differing_in_case(departure.provider_id)
        if lookalike and not self._fleet.nodes_with(departure.provider_id):
            message = (
                f"The provider ID of Node {objects.name(lookalike)} differs only in letter case, and it is not drained"
            )
            return "ProviderIDCaseDiffers", message
        for other in self._by_provider_id[departure.provider_id]:
            if other.subject == departure.subject or not other.has_finalizer:
                continue
            if self._ban(other) or self._stages.standing(other).reason:
                return "ProviderIDInUse", f"{'/'.join(other.subject.key)} has the same machine, and may not go yet"
        return None

    def _hand_over(self, departure: Departure, standing: Standing) -> None:
        wanted = [*standing.conditions, conditions.true(keys.INSTANCE_TERMINATING)]
        operations = stages.conditions_patch(departure.claim, wanted, self._now)
        message = "It is drained, and its machine may be terminated"
        self._plan.add(Change(departure.subject, HANDED_OVER, "AwaitingTermination", message, operations))
        self._wait(departure, "AwaitingTermination", "It waits for its machine to be terminated")
        if not operations or self._progress.check_mode:
            self._plan.returned["to_terminate"].append(departure.entry())

    def _release(self, departure: Departure, reason: str, message: str) -> None:
        subject = departure.subject
        release = Change(subject, RELEASED, reason, message, _unfinalizing(departure), Event("Normal", "Released"))
        # A Node's finalizer comes off the version that its delete made, so that takes a round of its own.
        if deletes := tuple(Delete(NODES, node) for node in departure.nodes if not objects.is_deleting(node)):
            self._plan.add(Change(subject, NODE_DELETED, reason, message, deletes))
            self._plan.later.append(release)
        else:
            self._plan.add(release)

    def _wait(self, departure: Departure, reason: str, message: str, named: list[str] | None = None) -> None:
        details = {"since": format_time(departure.since), "objects": (named or [])[:_MOST_OBJECTS_NAMED]}
        self._plan.waiting.append(Waiting(departure.subject, reason, message, details))

    def _leaving_by_pool(self, leaving: list[Departure]) -> list[Object]:
        return [
            {
                "node_pool": pool,
                "count": len(of_pool),
                "seconds": int((self._now - min(departure.since for departure in of_pool)).total_seconds()),
            }
            for pool, of_pool in sorted(grouped(leaving, lambda departure: departure.subject.node_pool).items())
        ]


def _unfinalizing(departure: Departure) -> tuple[Operation, ...]:
    """The claim's goes last: while the claim is there, the next pass knows which machine this is."""
    patches = [
        Patch(NODES, node, objects.without_finalizer(node, keys.TERMINATION_FINALIZER)) for node in departure.nodes
    ]
    if claim := departure.claim:
        patches.append(Patch(sources.NODE_CLAIMS, claim, objects.without_finalizer(claim, keys.TERMINATION_FINALIZER)))
    return differing(*patches)


STEP = Step(
    name="termination",
    arguments={
        **selection.ARGUMENTS,
        "uids": selection.NAMES,
        "terminated": selection.NAMES,
        "wait": {"type": "str"},
        "launch_timeout": {"type": "str", "default": "30m"},
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
)
