"""Which of the due machines may go now, and what each of the others waits for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..._common.clock import EARLIEST
from ..._common.prose import counted, some
from ..._engine.plan import Key
from ..._karpenter import keys
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import conditions
from ..._outage import flights, guard, marks, sizes
from ..._outage.flights import FLIGHTS, Flight
from .. import windows
from ..control import Control
from ..removals import terms
from ..removals.pending import left_to_karpenter
from ..removals.queue import Queue
from . import matching
from .options import Options
from .rules import AFTER, Rule, refuse_future_dates

_PASSING = ("MaxInFlight", "CalledOff")
_MOST_EXPLAINED = 10
_OFFER = "To delete it first, give the rule replacement: after"


class Finding(NamedTuple):
    machine: Machine
    rule: Rule
    # Empty if it may go now.
    causes: list[Blocker]


@dataclass
class Assessment:
    # In the order in which the machines are to go.
    findings: dict[Key, Finding] = field(default_factory=dict)
    # How many machines each rule finds due that are not in flight, by the rule's name.
    due: dict[str, int] = field(default_factory=dict)


class Assessor:
    """The limits of the rules, as the guard asks for them."""

    def __init__(self, fleet: Fleet, queue: Queue, control: Control, options: Options) -> None:
        self._fleet = fleet
        self._queue = queue
        self._control = control
        self._options = options
        self._rules_of: dict[Key, list[Rule]] = {}
        self._chosen: dict[Key, Rule] = {}
        self._most: dict[str, int] = {}
        self._taken: Counter[str] = Counter()
        self._surges: Counter[str] = Counter()
        self._shortfalls: dict[str, Blocker | None] = {}

    def assess(self, machines: list[Machine], *, may_read_pods: bool) -> Assessment:
        fleet, queue = self._fleet, self._queue
        refuse_future_dates(self._options.rules, fleet.now)
        assessment = Assessment()
        in_service = [m for m in machines if m.managed and m.initialized and not m.leaving]
        for rule in self._options.rules:
            due = [m for m in in_service if m.uid not in fleet.ledger[FLIGHTS] and matching.is_due(fleet, rule, m)]
            assessment.due[rule.name] = len({machine.uid for machine in due})
            if due:
                self._most[rule.name] = rule.max_in_flight.of(self._claims_in_reach(rule, machines))
            for machine in due:
                self._rules_of.setdefault(machine.key, []).append(rule)

        due = [machine for machine in in_service if machine.key in self._rules_of]
        due.sort(key=lambda machine: (queue.setback(machine) or EARLIEST, machine.created, machine.name))
        decisions = guard.admit(due, self, queue.residents, explained=self._passed_over(due), may_read=may_read_pods)
        # Waiting for its turn is the least of what can hold a node.
        causes = {
            machine.key: sorted(dict.fromkeys(objections + obstacles), key=lambda cause: cause.reason in _PASSING)
            for machine, obstacles, objections in decisions.refused
        }
        for machine in due:
            assessment.findings[machine.key] = Finding(machine, self._chosen[machine.key], causes.get(machine.key, []))
        return assessment

    def flight(self, machine: Machine, rule: Rule) -> Flight:
        now = self._fleet.now
        return flights.new(machine, flights.RETIREMENT, rule.name, self._options.flight_owner, now)._replace(
            timeout=rule.timeout,
            soak=rule.soak,
            method=self._method(machine, rule),
            budget_reason=rule.reason,
            min_nodes=rule.min_nodes,
            window_end=rule.window.closes(now) if rule.window else None,
            waived=matching.waived(rule, machine, self._options.owner),
        )

    def objections(self, machine: Machine) -> list[Blocker]:
        """Any of its rules may take it. If none may, the first one speaks."""
        answers = [(rule, self._objection(machine, rule)) for rule in self._rules_of[machine.key]]
        if len(answers) > 1:
            answers.sort(key=lambda answer: bool(answer[1] or self._obstacles(machine, answer[0])))
        self._chosen[machine.key], objection = answers[0]
        return [objection] if objection else []

    def obstacles(self, machine: Machine) -> list[Blocker]:
        return self._obstacles(machine, self._chosen[machine.key])

    def take(self, machine: Machine) -> None:
        rule, queue = self._chosen[machine.key], self._queue
        flight = self.flight(machine, rule)
        self._taken[rule.name] += 1
        self._surges[machine.node_pool] += flight.method == flights.SURGE
        queue.census.take(machine)
        if queue.residents.knows(machine):
            queue.holds.count(flight, queue.workloads.on(machine))
        if not rule.has_age:
            queue.streaks.take(flight.purpose, machine)

    def _passed_over(self, due: list[Machine]) -> int:
        """How many are older than a machine that this run has chosen. The result is to say what held them."""
        started = self._fleet.snapshot.progress.done[terms.STARTED]
        chosen = [machine.created for machine in self._fleet.machines if machine.claim_subject.key in started]
        return len([machine for machine in due if machine.created < max(chosen, default=EARLIEST)][:_MOST_EXPLAINED])

    def _obstacles(self, machine: Machine, rule: Rule) -> list[Blocker]:
        found = self._queue.holds.against_removal(machine, matching.waived(rule, machine, self._options.owner))
        shared = self._queue.holds.shared_workload(machine, (flights.RETIREMENT, rule.name))
        return [*found, shared] if shared else found

    def _objection(self, machine: Machine, rule: Rule) -> Blocker | None:
        """What will not pass by itself comes first, so that it is not hidden behind a window or a limit."""
        checks: tuple[Callable[[], Blocker | None], ...] = (
            lambda: self._queue.holds.paused(machine),
            lambda: self._endless(machine, rule),
            lambda: self._options.approval.objection(machine),
            lambda: next(
                iter(self._queue.holds.of_node(machine, matching.waived(rule, machine, self._options.owner))), None
            ),
            lambda: self._control.absence(machine),
            lambda: self._unreplaceable(machine, rule),
            lambda: windows.closed(rule.window, f"rule {rule.name}", f"NodePool/{machine.node_pool}", self._fleet.now),
            lambda: self._unhealthy(machine),
            lambda: self._too_many(machine, rule),
            lambda: self._too_few(machine, rule),
            lambda: self._over_budget(machine, rule),
            lambda: self._queue.not_free(machine),
        )
        return next(filter(None, (check() for check in checks)), None)

    def _method(self, machine: Machine, rule: Rule) -> str:
        if rule.replacement == AFTER:
            return flights.DELETE
        if self._control.of_machine(machine):
            return flights.DRIFT
        return flights.SURGE if self._is_scaled(machine) else flights.DELETE

    def _is_scaled(self, machine: Machine) -> bool:
        pool = machine.node_pool
        is_kept = pool in self._fleet.ledger[sizes.KEPT] or pool in self._options.scaled_pools
        return is_kept and self._fleet.pool_state(pool).replicas is not None and not self._control.of_machine(machine)

    def _endless(self, machine: Machine, rule: Rule) -> Blocker | None:
        if rule.has_age:
            return None
        if not matching.spares_the_replacement(self._control, rule, machine):
            message = f"Rule {rule.name} could take a later machine too. Give it older_than or created_before"
            return Blocker("RuleNeedsAnAge", machine.title, message)
        return self._queue.streaks.objection(f"rule {rule.name}", machine, self._fleet.now)

    def _unreplaceable(self, machine: Machine, rule: Rule) -> Blocker | None:
        method, pool = self._method(machine, rule), self._fleet.pool_state(machine.node_pool)
        if machine.is_taken_by_karpenter and self._control.of_machine(machine):
            return left_to_karpenter(machine)
        if method == flights.DELETE or pool.is_missing:
            return None
        if method == flights.DRIFT and marks.has_drifted(machine, pool.pool):
            return left_to_karpenter(machine)
        if method == flights.DRIFT and not marks.can_drift(machine, pool.pool):
            message = f"It has no {keys.NODE_POOL_HASH_ANNOTATION} that Karpenter would compare with its pool's"
            return Blocker("CannotDrift", machine.title, f"{message}. {_OFFER}")
        # Pods may fit on other nodes, so in a pool that is not static only Karpenter can tell that there is no room.
        limit = pool.reached_limit(self._surges[pool.name]) if pool.replicas is not None else None
        if limit and not any(self._queue.census.flight_of(one) or one.leaving for one in pool.machines):
            return Blocker(
                "NoRoomForReplacement",
                f"NodePool/{pool.name}",
                f"Pool {pool.name} has no room for a replacement: {limit}. Raise it. {_OFFER}",
            )
        return None

    def _unhealthy(self, machine: Machine) -> Blocker | None:
        for type_ in (keys.READY, keys.NODE_REGISTRATION_HEALTHY):
            condition = conditions.read(self._fleet.pool(machine.node_pool) or {}, type_)
            if condition.status == conditions.FALSE:
                message = f"Pool {machine.node_pool} has {type_}=False ({condition.reason}), so a replacement may fail"
                return Blocker("NodePoolUnhealthy", f"NodePool/{machine.node_pool}", message)
        return None

    def _too_many(self, machine: Machine, rule: Rule) -> Blocker | None:
        flying = [
            f"{status.flight.name}: {status.message}"
            for status in self._queue.statuses
            if status.flight.limit == (flights.RETIREMENT, rule.name) or self._has_lost_its_rule(status.flight)
        ] + self._leaving_with_no_place
        most, taken = self._most[rule.name], self._taken[rule.name]
        if len(flying) + taken < most:
            return None
        message = f"Rule {rule.name} allows {counted(most, 'node')} in flight"
        if flying:
            message += ". " + some(flying, 2, separator="; ")
        elif taken:
            message += f", and {taken} will go first"
        return Blocker("MaxInFlight", f"NodePool/{machine.node_pool}", message)

    def _has_lost_its_rule(self, flight: Flight) -> bool:
        """The rule may only have been renamed, so it counts against all of its owner's."""
        is_ours = flight.cause == flights.RETIREMENT and flight.owner == self._options.flight_owner
        return is_ours and all(rule.name != flight.rule for rule in self._options.rules)

    @cached_property
    def _leaving_with_no_place(self) -> list[str]:
        """Their retirement began under version 1.1, or under a ledger that has been lost."""
        retired = (machine for machine in self._fleet.machines if machine.retiring and machine.leaving)
        return [f"{one.name}: It is leaving" for one in retired if self._queue.census.flight_of(one) is None]

    def _too_few(self, machine: Machine, rule: Rule) -> Blocker | None:
        method = self._method(machine, rule)
        if self._is_scaled(machine) and (short := self._shortfall(machine.node_pool, method)):
            return short
        if rule.min_nodes is not None:
            coming = self._surges[machine.node_pool] + 1 if method == flights.SURGE else 0
            return self._queue.census.below_floor(machine, rule.min_nodes, rule.name, coming=coming)
        if self._control.of_machine(machine) or self._is_scaled(machine):
            return None
        message = f"Nothing is known to replace it, so rule {rule.name} needs min_nodes"
        return Blocker("MinNodes", f"NodePool/{machine.node_pool}", message)

    def _shortfall(self, name: str, method: str) -> Blocker | None:
        """Otherwise a pool whose new machines never join would lose one empty node after another."""
        pool = self._fleet.pool_state(name)
        if recreated := sizes.recreated(self._fleet, name):
            return recreated
        if method == flights.SURGE and (limit := pool.reached_limit(self._surges[name])):
            return Blocker(
                "NoRoomForReplacement", f"NodePool/{name}", f"Pool {name} has no room for a replacement yet: {limit}"
            )
        if name not in self._shortfalls:
            size = len([machine for machine in sizes.staying(self._fleet, name) if machine.initialized])
            message = f"Pool {name} has {size} of its {pool.replicas} nodes, and is to be at its size first"
            is_short = size < (pool.replicas or 0)
            self._shortfalls[name] = Blocker("PoolBelowSize", f"NodePool/{name}", message) if is_short else None
        return self._shortfalls[name]

    def _over_budget(self, machine: Machine, rule: Rule) -> Blocker | None:
        census = self._queue.census
        spent = census.over_budget(machine, rule.reason)
        if self._method(machine, rule) != flights.DRIFT:
            return spent
        # Karpenter goes by the budgets for drift, whatever the rule's reason is.
        for_drift = census.over_budget(machine, keys.DRIFTED)
        if for_drift and for_drift.reason == "DisruptionBudget":
            other_reason = ", and a reason whose budget has room" if spent else ""
            return for_drift._replace(message=f"{for_drift.message}. {_OFFER}{other_reason}")
        return spent or for_drift

    def _claims_in_reach(self, rule: Rule, machines: list[Machine]) -> int:
        pools = {machine.node_pool for machine in machines if machine.managed and matching.selects(rule, machine)}
        return sum(self._fleet.pool_state(pool).claim_count for pool in pools)
