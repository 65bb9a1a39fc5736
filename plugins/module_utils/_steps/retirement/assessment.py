"""Which of the due machines may go now, and what each of the others waits for."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._common.clock import spoken_time
from ..._common.prose import counted, some
from ..._engine.plan import Key, Subject
from ..._karpenter import claims, keys
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import conditions
from .. import deletions
from ..control import Control
from ..guard import Guard
from . import matching
from .rules import Rule, refuse_future_dates


class Finding(NamedTuple):
    machine: Machine
    rule: Rule
    # Empty if it may go now.
    causes: list[Blocker]


@dataclass
class Assessment:
    findings: dict[Key, Finding] = field(default_factory=dict)
    # How many machines each rule finds due, by the rule's name.
    due: dict[str, int] = field(default_factory=dict)


class _Headcount(NamedTuple):
    size: int
    # Their names.
    in_flight: list[str]
    serving: int


def is_in_flight(machine: Machine) -> bool:
    is_starting = machine.managed and not machine.claim_has(keys.INITIALIZED)
    return machine.leaving or machine.retiring or is_starting


class Assessor:
    """`retired` are the claims that this run has deleted."""

    def __init__(
        self,
        fleet: Fleet,
        residents: Residents,
        control: Control,
        rules: tuple[Rule, ...],
        retired: Collection[Subject] = (),
    ) -> None:
        self._fleet = fleet
        self._residents = residents
        self._control = control
        self._rules = rules
        self._retired = retired
        self._rules_of: dict[Key, list[Rule]] = {}
        self._chosen: dict[Key, Rule] = {}
        self._contending: set[Key] = set()
        self._headcounts: dict[str, _Headcount] = {}
        self._guard = Guard(fleet, residents, keys.RETIRING_TAINT, self._contending)

    def assess(self, machines: list[Machine], passed_over: Collection[Key], *, may_read_pods: bool) -> Assessment:
        """A retirement that has begun on one of these machines is decided anew, ahead of any that has not."""
        refuse_future_dates(self._rules, self._fleet.now)
        assessment = Assessment()
        in_service = [m for m in machines if m.managed and m.initialized and not m.leaving]
        for rule in self._rules:
            matching.check_selector(self._fleet, rule)
            due = [machine for machine in in_service if matching.is_due(self._fleet, rule, machine)]
            assessment.due[rule.name] = len(due)
            for machine in due:
                self._rules_of.setdefault(machine.key, []).append(rule)

        queue = [m for m in in_service if m.key in self._rules_of and m.claim_subject.key not in passed_over]
        queue.sort(key=lambda machine: (not machine.retiring, machine.created, machine.name))
        self._contending.update(machine.key for machine in queue if machine.retiring)
        decisions = self._guard.admit(queue, self._objections, may_read_pods=may_read_pods)
        for machine in decisions.passed:
            assessment.findings[machine.key] = Finding(machine, self._chosen[machine.key], [])
        for machine, blockers, objections in decisions.refused:
            assessment.findings[machine.key] = Finding(machine, self._chosen[machine.key], objections + blockers)
        return assessment

    def _objections(self, machine: Machine) -> list[Blocker]:
        """Any of its rules may take it. If none may, the first one speaks."""
        answers = [(rule, self._objection(machine, rule)) for rule in self._rules_of[machine.key]]
        rule, objection = min(answers, key=lambda answer: answer[1] is not None)
        self._chosen[machine.key] = rule
        return [objection] if objection else []

    def _objection(self, machine: Machine, rule: Rule) -> Blocker | None:
        now, pool = self._fleet.now, f"NodePool/{machine.node_pool}"
        if pause := self._fleet.pause_over(machine.node, machine.claim):
            return Blocker("Paused", pool, pause.explain(now), pause.until)
        if not matching.spares_the_replacement(self._fleet, self._control, rule, machine):
            message = f"Rule {rule.name} could take a later machine too. Give it older_than or created_before"
            return Blocker("RuleNeedsAnAge", machine.title, message)
        if not claims.has_finalizer(machine.claim or {}):
            return Blocker(deletions.NO_FINALIZER[0], machine.title, deletions.NO_FINALIZER[1])
        if len(self._fleet.live_nodes_of(machine.claim or {})) > 1:
            return Blocker("MultipleNodesFound", machine.title, "Its claim has several Nodes, and would take them all")
        if rule.window and not rule.window.is_open(now):
            opening = rule.window.next_opening(now)
            message = f"The window of rule {rule.name} opens at {spoken_time(opening or now, now)}"
            return Blocker("OutsideWindow", pool, message, opening)
        found = self._unhealthy(machine) or self._too_many(machine, rule) or self._too_few(machine, rule)
        return found or next(iter(self._guard.overspends(machine, rule.reason)), None)

    def _unhealthy(self, machine: Machine) -> Blocker | None:
        for type_ in (keys.READY, keys.NODE_REGISTRATION_HEALTHY):
            condition = conditions.read(self._fleet.pool(machine.node_pool) or {}, type_)
            if condition.status == conditions.FALSE:
                message = f"Pool {machine.node_pool} has {type_}=False ({condition.reason}), so a replacement may fail"
                return Blocker("NodePoolUnhealthy", f"NodePool/{machine.node_pool}", message)
        return None

    def _too_many(self, machine: Machine, rule: Rule) -> Blocker | None:
        name = machine.node_pool
        size, in_flight, _serving = self._headcount(name)
        most, taken = rule.max_in_flight.of(size), self._guard.taken[name]
        if len(in_flight) + taken < most:
            return None
        message = f"Rule {rule.name} allows {counted(most, 'machine')} in flight, and pool {name} has {len(in_flight)}"
        if in_flight:
            message += f" ({some(in_flight, 3)})"
        if taken:
            message += f", with {taken} more about to go"
        return Blocker("MaxInFlight", f"NodePool/{name}", message)

    def _too_few(self, machine: Machine, rule: Rule) -> Blocker | None:
        name = machine.node_pool
        if rule.min_nodes is None:
            if self._control.of_machine(machine):
                return None
            message = f"No controller is known to replace it, so rule {rule.name} needs min_nodes"
            return Blocker("MinNodes", f"NodePool/{name}", message)
        left = self._headcount(name).serving - self._guard.taken[name] - 1
        if left >= rule.min_nodes:
            return None
        remaining = counted(max(0, left), "node")
        message = f"Pool {name} would be left with {remaining}, and rule {rule.name} keeps {rule.min_nodes}"
        return Blocker("MinNodes", f"NodePool/{name}", message)

    def _headcount(self, pool_name: str) -> _Headcount:
        if pool_name not in self._headcounts:
            machines = self._fleet.by_pool[pool_name]
            flying = {m.claim_subject.key for m in machines if is_in_flight(m) and m.key not in self._contending}
            # A machine can be gone before its replacement has a claim. One run must not go on through that gap.
            flying |= {subject.key for subject in self._retired if subject.node_pool == pool_name}
            managed = {m.claim_subject.key for m in machines if m.managed}
            initialized = {m.claim_subject.key for m in machines if m.managed and m.initialized}
            names = sorted(name for _kind, name in flying)
            self._headcounts[pool_name] = _Headcount(len(managed), names, len(initialized - flying))
        return self._headcounts[pool_name]
