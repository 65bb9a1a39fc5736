"""Choose the due nodes that may go now, and see every node in flight through."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from ..._common.clock import format_age, optional_time
from ..._engine.plan import Plan
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import sources
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODES
from ..._ledger.ledger import Section
from ..._outage import flights, marks
from ..._outage.flights import Flight
from ..._outage.guard import held, warn_of_void_protections
from .. import windows
from ..control import Control
from ..removals.pending import SETBACKS, Authority
from ..removals.queue import ROLL_STALLED, Queue
from ..selection import warn_of_unknown_pools
from . import matching
from .assessment import Assessment, Assessor, Finding
from .options import ARGUMENTS, Options
from .rules import AFTER, Rule

_CAUSES = (flights.RETIREMENT, flights.SCALE_DOWN, flights.MAINTENANCE)
_ROLL_IS_KEPT_FOR = timedelta(days=1)


class Roll(NamedTuple):
    began: datetime
    seen: datetime
    total: int = 0
    done: int = 0

    def is_forgotten(self, now: datetime) -> bool:
        return now - self.seen > _ROLL_IS_KEPT_FOR


# By the roll's owner.
ROLLS = Section("rolls", Roll)


class Round:
    """One plan. It is open to further edits of the ledger until `finish`."""

    def __init__(self, fleet: Fleet, options: Options, *, only_reads: bool = False) -> None:
        self.plan = plan = Plan()
        self._fleet = fleet
        self._options = options
        self.selected = options.selection.machines(fleet, plan, read_only=only_reads)
        for rule in options.rules:
            warn_of_unknown_pools(
                fleet, plan, f"{rule.label}.node_pools", rule.selection.node_pools or (), read_only=only_reads
            )
        _warn_of_unknown_names(fleet, plan, options.accept)
        plan.examined = {machine.claim_subject.key for machine in self.selected}
        control = Control(fleet, plan, options.control, only_reads=only_reads)
        authority = Authority(plan.examined, self._owns, partial(_veto, fleet, options), options.accept)
        self.queue = Queue(fleet, plan, control, authority)
        self.queue.follow(_CAUSES)
        self._assessor = Assessor(fleet, self.queue, control, options)
        self.assessment = self._assessor.assess(self.selected, may_read_pods=not only_reads)

    def finish(self) -> Plan:
        fleet, queue, plan = self._fleet, self.queue, self.plan
        findings = list(self.assessment.findings.values())
        for machine, rule, causes in findings:
            if causes:
                plan.waiting.append(
                    held(machine.claim_subject, causes, rule=rule.name, until=optional_time(causes[0].until))
                )
        for status in queue.statuses:
            if status.stage == flights.STALLED and status.flight.cause != flights.MAINTENANCE:
                plan.errors[status.flight.subject] = ROLL_STALLED, status.message
        warn_of_void_protections(plan, queue.residents, (finding.machine for finding in findings))
        plan.returned = self.describe()
        if self._options.list_due:
            plan.returned["due"] = self._list_due(findings)
        for name, roll in list(fleet.ledger.edited(ROLLS).items()):
            if roll.is_forgotten(fleet.now):
                fleet.ledger.drop(ROLLS, name)
        queue.take_off_stray_marks(self.selected)
        chosen = [finding for finding in findings if not finding.causes]
        queue.start([(one.machine, self._assessor.flight(one.machine, one.rule), _why(fleet, one)) for one in chosen])
        queue.finish()
        plan.examined = {machine.claim_subject.key for machine in self.selected if machine.managed}
        return plan

    def describe(self) -> Object:
        flying = [status for status in self.queue.statuses if status.stage != flights.DONE]
        rules = [
            _describe(self._fleet, rule, self.assessment, [one.flight for one in flying])
            for rule in self._options.rules
        ]
        return {"rules": rules, "in_flight": [status.as_json() for status in flying]}

    def _owns(self, flight: Flight) -> bool:
        """A run with no rules may be a schedule, beside which someone rolls a pool by hand."""
        options = self._options
        return options.has_rules and flight.cause == flights.RETIREMENT and flight.owner == options.flight_owner

    def _list_due(self, findings: list[Finding]) -> list[Object]:
        """Those that are in flight under these rules come first."""
        names = {rule.name for rule in self._options.rules}
        flying = self.queue.in_flight_as_due(lambda flight: flight.cause == flights.RETIREMENT and flight.rule in names)
        self.queue.residents.need(finding.machine for finding in findings)
        return flying + [self.queue.as_due(machine, f"rule {rule.name}", causes) for machine, rule, causes in findings]


def plan(snapshot: Snapshot, options: Options) -> Plan:
    # With no rules, nothing of this run's depends on the ledger, so one that cannot be used is only a warning.
    fleet = Fleet(snapshot, tolerant=not options.has_rules)
    has_entries = any((fleet.ledger[flights.FLIGHTS], fleet.ledger[ROLLS], fleet.ledger[SETBACKS]))
    is_in_use = options.has_rules or has_entries or any(map(marks.has_any, fleet.machines))
    result = Round(fleet, options).finish() if is_in_use else Plan(returned={"rules": [], "in_flight": []})
    if fleet.ledger.problem:
        return Plan(warnings={str(fleet.ledger.problem): []}, returned={"rules": [], "in_flight": []})
    return result


def _warn_of_unknown_names(fleet: Fleet, plan: Plan, accept: frozenset[str]) -> None:
    if accept and not fleet.snapshot.progress.attempted:
        known = {name for machine in fleet.machines for name in (machine.node_name, machine.claim_name)}
        known |= {name for flight in fleet.ledger[flights.FLIGHTS].values() for name in (flight.node, flight.claim)}
        if unknown := accept - known:
            plan.warn("accept: nothing that is here or in flight is called", *sorted(unknown))


def _veto(fleet: Fleet, options: Options, machine: Machine, flight: Flight) -> Blocker | None:
    rule = next((rule for rule in options.rules if rule.name == flight.rule), None)
    if rule is None or not matching.is_due(fleet, rule, machine):
        return Blocker("NotDue", machine.title, f"Rule {flight.rule} is gone, or no longer finds it due")
    is_stricter = rule.min_nodes != flight.min_nodes or not {*flight.waived} <= {
        *matching.waived(rule, machine, options.owner)
    }
    if is_stricter or (rule.replacement == AFTER and flight.method != flights.DELETE):
        return Blocker("NotDue", machine.title, f"Rule {flight.rule} has changed since it took this node")
    return windows.closed(rule.window, f"rule {rule.name}", machine.title, fleet.now)


def _why(fleet: Fleet, finding: Finding) -> str:
    age = format_age(fleet.now - finding.machine.created)
    return f"Node {finding.machine.node_name} is due under rule {finding.rule.name}, at an age of {age}"


def _describe(fleet: Fleet, rule: Rule, assessment: Assessment, flying: list[Flight]) -> Object:
    return {
        "name": rule.name,
        "due": assessment.due[rule.name],
        "in_flight": len([flight for flight in flying if flight.limit == (flights.RETIREMENT, rule.name)]),
        "window_open": rule.window is None or rule.window.is_open(fleet.now),
        "next_window": optional_time(rule.window.next_opening(fleet.now)) if rule.window else None,
    }


STEP = Step(name="retirement", arguments=ARGUMENTS, parse=Options.parse, reads=(sources.NODE_CLAIMS, NODES), plan=plan)
