"""Take each leaving machine as far as it can go: close, drain, wait for volumes, hand over, release."""

from __future__ import annotations

from functools import cached_property

from ..._common.clock import spoken_time
from ..._common.grouping import grouped
from ..._drain.drain import Remains
from ..._engine.operations import Patch
from ..._engine.plan import Action, Change, Plan, Then, Waiting
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import claims, deadlines, keys, launches, pauses, sources
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import objects
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODE_METADATA, NODES
from .. import deletions
from ..control import Control, left_to
from . import departures, stages
from .departures import Departure
from .handover import NODE_DELETED, Handover, waiting
from .options import ARGUMENTS, Options
from .stages import Stages, Standing

FINALIZER_ADDED = Action("finalizer_added", "added the finalizer to {}", "would add the finalizer to {}")
ADVANCED = Action("advanced", "advanced the drain of {}", "would advance the drain of {}")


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
        self._may_wait = self._now - self._progress.started < options.wait
        self._stages = Stages(self._fleet, self._residents, retry=self._may_wait)
        self._handover = Handover(self._fleet, self._plan, options, self._stages)
        self._departures = departures.find(self._fleet)
        self._by_provider_id = grouped(self._departures.values(), lambda departure: departure.provider_id)

    def plan(self) -> Plan:
        ours = {}
        for machine in self._selected():
            departure = self._departures.get(machine.key)
            if departure is None or not departure.has_finalizer:
                self._add_finalizer(machine)
            elif self._options.has_uid(departure.uid, *departures.inherited(departure.claim)):
                ours[departure.subject.key] = departure
        self._plan.examined.update(ours)
        moving = [departure for departure in ours.values() if self._may_move(departure)]
        self._residents.need(machine for departure in moving for machine in departure.machines)
        # A deadline is judged only once the ledger has all the time that annotations have paused it for.
        if not self._notes_a_pause(list(ours.values())):
            for departure in moving:
                self._advance(departure)
        owed = {departure.uid for departure in self._departures.values() if departure.has_finalizer}
        self._handover.tend_hosts(owed | {uid for claim in self._fleet.claims for uid in departures.inherited(claim)})
        self._plan.add(self._fleet.ledger.change())
        self._plan.returned["leaving"] = self._leaving_by_pool(list(ours.values()))
        return self._plan

    def _notes_a_pause(self, ours: list[Departure]) -> bool:
        timed = [one for one in ours if one.claim and deadlines.drain_deadline(one.claim)]
        if not timed:
            return False
        ledger, annotated = self._fleet.ledger, self._fleet.pauses.annotated
        running = {pause.node_pools: key for key, pause in ledger[pauses.SEEN_PAUSES].items() if pause.until is None}
        for pool in {one.subject.node_pool for one in timed}:
            pause, key = next((pause for pause in annotated if pause.covers(pool)), None), running.get((pool,))
            if pause and not key:
                ledger.put(
                    pauses.SEEN_PAUSES, f"{pool} {self._now:%FT%T}", pauses.Pause(pause.reason, (pool,), self._now)
                )
            elif key and not pause:
                ledger.put(pauses.SEEN_PAUSES, key, ledger[pauses.SEEN_PAUSES][key]._replace(until=self._now))
        return ledger.edited(pauses.SEEN_PAUSES) != ledger[pauses.SEEN_PAUSES]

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

    def _add_finalizer(self, machine: Machine) -> None:
        claim, subject = machine.claim, machine.claim_subject
        if claim is None or objects.is_deleting(claim):
            return
        if not self._options.has_uid(objects.uid(claim)) or subject.key in self._plan.examined:
            return
        self._plan.examined.add(subject.key)
        if claims.has_finalizer(claim) or launches.is_being_handed_back(claim):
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
        # No pod is evicted before the taint is on.
        if closing.operations:
            return
        standing = self._stages.standing(departure)
        if standing.remains:
            if not standing.remains.removals or self._has_outlasted_its_pod_list(departure):
                self._keep_draining(departure, standing, standing.remains)
        elif hold := self._hold_before_handover(departure):
            self._plan.waiting.append(waiting(departure, *hold))
        else:
            self._handover.advance(departure, standing)

    def _has_outlasted_its_pod_list(self, departure: Departure) -> bool:
        """Pods name their Node, and another pass may have released it, and a new Node have taken the name."""
        return all(objects.uid(node) in self._latest_node_uids for node in departure.nodes)

    @cached_property
    def _latest_node_uids(self) -> set[str]:
        return set(map(objects.uid, self._fleet.snapshot.read(NODE_METADATA)))

    def _keep_draining(self, departure: Departure, standing: Standing, remains: Remains) -> None:
        operations = stages.conditions_patch(departure.claim, standing.conditions, self._now)
        action = stages.CLOSED if departure.subject.key in self._progress.done[stages.CLOSED] else ADVANCED
        self._plan.add(Change(departure.subject, action, remains.reason, "It is being deleted", operations))
        self._plan.changes += remains.removals
        self._plan.waiting.append(waiting(departure, remains.reason, remains.message, remains.objects))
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
            if self._ban(other) or self._stages.standing(other).remains:
                return "ProviderIDInUse", f"{'/'.join(other.subject.key)} has the same machine, and may not go yet"
        return None

    def _leaving_by_pool(self, leaving: list[Departure]) -> list[Object]:
        return [
            {
                "node_pool": pool,
                "count": len(of_pool),
                "seconds": int((self._now - min(departure.since for departure in of_pool)).total_seconds()),
            }
            for pool, of_pool in sorted(grouped(leaving, lambda departure: departure.subject.node_pool).items())
        ]


STEP = Step(name="termination", arguments=ARGUMENTS, parse=Options.parse, reads=(sources.NODE_CLAIMS, NODES), plan=plan)
