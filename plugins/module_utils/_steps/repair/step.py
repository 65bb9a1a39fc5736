"""Delete the claims of nodes that have been broken for too long, unless too many are."""

from __future__ import annotations

from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import NamedTuple

from ..._common.clock import format_duration, format_time
from ..._engine.operations import Patch
from ..._engine.plan import Action, Change, Event, Plan, Then, Waiting
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import claims, deadlines, keys, leaving, pod_rules, sources
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import conditions, objects
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODES
from ..._outage import holds
from ..._outage.holds import Holds
from ..._outage.streaks import Streaks
from .. import deletions
from ..control import Control
from .breakers import Breakers, has_served
from .faults import Fault, Faults
from .options import ARGUMENTS, Options

REPAIRED = Action("repaired", "deleted {} for repair", "would delete {} for repair")
DEADLINE_SET = Action("deadline_set", "limited the drain of {}", "would limit the drain of {}")

# Close enough to take NotReady for Ready.
_NEAR_MISS = 0.75
_TAKER = "repair"
_LONGEST_GRACE_SECONDS = 10**8
# The deadline that we would set comes a little closer as pods leave.
_NOT_WORTH_A_WRITE = timedelta(minutes=1)


class Case(NamedTuple):
    machine: Machine
    fault: Fault
    # None if it is to be repaired now.
    hold: Waiting | None


class Examination:
    def __init__(self, fleet: Fleet, plan: Plan, options: Options, *, only_reads: bool = False) -> None:
        self.control = Control(fleet, plan, options.control, only_reads=only_reads)
        self._fleet = fleet
        self._options = options
        self._holds = Holds(fleet, Residents(fleet.snapshot))
        self._streaks = Streaks(fleet, options.accept)
        self._faults = Faults(fleet, options)
        self._breakers = Breakers(fleet, self._faults, options.max_unhealthy)

    def cases(self, selected: list[Object]) -> list[Case]:
        """The longest overdue first."""
        faulty = [(claim, fault) for claim in selected if has_served(claim) and (fault := self._faults.of(claim))]
        cases = [self._case(*pair) for pair in sorted(faulty, key=lambda pair: (pair[1].due, objects.name(pair[0])))]
        self._faults.forget_the_recovered()
        self._streaks.tidy()
        return cases

    def _case(self, claim: Object, fault: Fault) -> Case:
        machine = Machine(next(iter(self._fleet.nodes_of(claim)), None), claim)
        began = fault.since
        if reset := self._breakers.reset_time(claim):
            fault = fault._replace(since=max(fault.since, reset))
        hold = self._too_early(machine, fault)
        if hold is None and (cause := self._objection(machine, began=began)):
            hold = Waiting(machine.claim_subject, cause.reason, cause.message)
        if hold is None and not machine.deleting:
            self._streaks.take(_TAKER, machine)
        return Case(machine, fault, hold)

    def _too_early(self, machine: Machine, fault: Fault) -> Waiting | None:
        subject, fleet = machine.claim_subject, self._fleet
        if cause := self._holds.in_maintenance(machine):
            return Waiting(subject, cause.reason, cause.message)
        if tripped := self._breakers.why_tripped(machine.claim or {}):
            return Waiting(
                subject, "TooManyUnhealthy", tripped, warning=f"{tripped}. Look for a common cause. Not repairing"
            )
        left = fault.due - fleet.snapshot.read_at(NODES)
        if left <= timedelta(0):
            return None
        message = f"{fault.description} for {format_duration(fleet.now - fault.since)}; {format_duration(left)} left"
        return Waiting(subject, "WithinTTL", message, {"ttl_left": int(left.total_seconds())})

    def _objection(self, machine: Machine, *, began: datetime) -> Blocker | None:
        fleet, claim = self._fleet, machine.claim or {}
        parts = [Machine(node, claim) for node in fleet.nodes_of(claim)] or [machine]
        if pause := next(filter(None, map(self._holds.paused, parts)), None):
            return pause
        if any(part.is_protected for part in parts):
            return Blocker("NodeDoNotDisrupt", machine.title, f"It is annotated {keys.DO_NOT_DISRUPT_ANNOTATION}")
        if not holds.is_tainted_for(machine, self._options.owner) and (held := self._holds.held(machine)):
            return held
        if machine.node is None and (shared := deletions.shared_machine(fleet, claim)):
            return Blocker(shared[0], machine.title, f"It is spared: {shared[1]}")
        if machine.node is None and fleet.nodes_with(claims.provider_id(claim)):
            return Blocker("NodeHasJoined", machine.title, "It is spared: a Node has its provider ID")
        if not claims.has_finalizer(claim):
            return Blocker(holds.NO_FINALIZER[0], machine.title, holds.NO_FINALIZER[1])
        if machine.deleting:
            return None
        return (
            self.control.absence(machine)
            or self._options.approval.objection(machine)
            or self._streaks.objection(_TAKER, machine, began)
        )


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    selected = options.selection.every_claim(fleet, result)
    result.examined = {claims.subject(claim).key for claim in selected if has_served(claim)}
    _warn_of_misspelt_types(result, fleet, options)
    examination = Examination(fleet, result, options)
    cases = examination.cases(selected)
    result.waiting = [case.hold for case in cases if case.hold and not case.machine.deleting]
    # What the ledger is to remember of a machine comes before its delete.
    result.add(fleet.ledger.change())
    if result.changes:
        result.then = Then.READ_AGAIN
        return result

    residents, changes = Residents(snapshot), []
    for machine, fault, hold in cases:
        if hold is None and machine.deleting:
            changes += _deadline_changes(fleet, residents, machine, fault, options)
        elif hold is None:
            is_controlled = bool(examination.control.of_machine(machine))
            operations = leaving.deleting(machine.claim or {}, fault.reason, fleet.now, is_controlled=is_controlled)
            event, record = Event("Warning", fault.reason), machine.record(REPAIRED.name, fault.reason)
            changes.append(_repair(fleet, machine, fault)._replace(operations=operations, event=event, record=record))
    failed = snapshot.progress.failed
    deletions.in_batches(result, [change for change in changes if change.subject.key not in failed[change.action]])
    return result


def _warn_of_misspelt_types(result: Plan, fleet: Fleet, options: Options) -> None:
    """Some types appear only on a broken Node, so one that no Node has is suspect only if it is like another."""
    present = {entry["type"].lower(): entry["type"] for node in fleet.nodes for entry in conditions.listed(node)}
    for absent in sorted({symptom.type for symptom in options.symptoms} - present.keys()):
        if like := get_close_matches(absent, present, n=1, cutoff=_NEAR_MISS):
            result.warn(f"No Node has a condition of the type {absent}. Did you mean {present[like[0]]}?")


def _repair(fleet: Fleet, machine: Machine, fault: Fault) -> Change:
    message = f"{fault.description} for {format_duration(fleet.now - fault.since)}"
    return Change(machine.claim_subject, REPAIRED, fault.reason, message, ())


def _deadline_changes(
    fleet: Fleet, residents: Residents, machine: Machine, fault: Fault, options: Options
) -> list[Change]:
    """Left on a node that recovers, a deadline would make a future drain skip every PDB. So it follows the delete."""
    claim = machine.claim or {}
    deleted, existing = objects.deleted(claim), deadlines.drain_deadline(claim)
    if options.drain_timeout is None or deleted is None or machine.node is None:
        return []
    # A node that breaks in the middle of someone else's drain gets the whole timeout from then.
    deadline = (max(deleted, fault.due) + options.drain_timeout).replace(microsecond=0)
    if machine.ready and (existing is None or existing > deadline):
        # A drain deletes each pod its own grace ahead of the deadline, whatever protects it.
        graces = [pod.grace_seconds for pod in pod_rules.awaited(residents.pods(machine), fleet.now)]
        deadline = max(deadline, fleet.now) + timedelta(seconds=min(max(graces, default=0), _LONGEST_GRACE_SECONDS))
    if existing is not None and existing <= deadline + _NOT_WORTH_A_WRITE:
        return []
    patch = Patch(
        sources.NODE_CLAIMS, claim, objects.with_annotation(claim, keys.DEADLINE_ANNOTATION, format_time(deadline))
    )
    if machine.claim_subject.key in fleet.snapshot.progress.done[REPAIRED]:
        # The result is to go on saying that the claim was deleted.
        return [_repair(fleet, machine, fault)._replace(operations=(patch,))]
    return [
        Change(
            machine.claim_subject, DEADLINE_SET, fault.reason, f"Its drain ends at {format_time(deadline)}", (patch,)
        )
    ]


# No lock covers a Node that recovers, so the Nodes are read after the claims, and anew for each batch of deletes.
STEP = Step(name="repair", arguments=ARGUMENTS, parse=Options.parse, reads=(sources.NODE_CLAIMS, NODES), plan=plan)
