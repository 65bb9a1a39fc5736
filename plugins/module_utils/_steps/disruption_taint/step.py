"""Decide which nodes get the disruption taint, and which lose it.

Tainting takes two rounds: one writes the taint, and the next, on a fresh read, confirms it or takes it back.
"""

from __future__ import annotations

from enum import Enum, auto

from ..._common.errors import Failure
from ..._common.grouping import grouped
from ..._engine.plan import Change, Plan, Then, Waiting
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import blockers, keys, ownership
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import taints
from ..._outage.census import Census
from ..._outage.guard import Decisions, Refusal, admit, held, warn_of_void_protections
from .. import deletions
from ..control import Control
from ..selection import warn_of_unknown_pools
from . import changes
from .changes import CONFIRMED, RELEASED, ROLLED_BACK, TAINTED
from .limits import Budgets
from .options import ARGUMENTS, Options
from .recheck import Rechecked, is_confirmed, recheck

# For so many nodes that a budget holds back, the pods are read even so, to say what else would.
_MOST_EXPLAINED = 10


class _State(Enum):
    """Where a selected node stands with the taint."""

    UNTAINTED = auto()
    # Our taint is on, and awaits its recheck.
    PENDING = auto()
    SETTLED = auto()
    FOREIGN = auto()
    # This run wrote the taint, and the server stored it without the time that our annotation knows it by.
    ALTERED = auto()
    UNDER_OTHER_KEY = auto()
    REMOVED_MEANWHILE = auto()
    # A write to it was refused in this run, so it gives its place to the next.
    UNWRITABLE = auto()
    # Our taint is on, unconfirmed, and the node has since lost its claim or begun to leave.
    PAST_CONFIRMING = auto()


def plan(snapshot: Snapshot, options: Options) -> Plan:
    if options.selection.is_nothing and not _has_anything_to_release(snapshot, options):
        return Plan(returned={"tainted": []})
    return _Round(snapshot, options).plan()


def _has_anything_to_release(snapshot: Snapshot, options: Options) -> bool:
    if not options.exclusive:
        return False
    return bool(snapshot.progress.attempted) or any(map(options.owns, Fleet(snapshot).nodes))


class _Round:
    def __init__(self, snapshot: Snapshot, options: Options) -> None:
        self._options = options
        self._fleet = Fleet(snapshot)
        self._residents = Residents(snapshot, may_use_cache=True)
        self._progress = snapshot.progress
        self._plan = Plan(then=Then.READ_AGAIN, returned={"tainted": []})
        # Changes that give budget back, or precede a taint. They land before anything is tainted or confirmed.
        self._first: list[Change] = []

    def plan(self) -> Plan:
        options, fleet = self._options, self._fleet
        selected = list(filter(self._is_in_reach, options.selection.machines(fleet, self._plan)))
        warn_of_unknown_pools(fleet, self._plan, "within_pools", options.within_pools or ())
        chosen = self._plan.examined = {machine.key for machine in selected}
        touched = self._progress.attempted.everything()

        for machine in filter(self._is_in_reach, fleet.machines):
            if machine.key in chosen and not options.present:
                self._release(machine, force=options.force)
            elif machine.key not in chosen and options.exclusive and options.owns(machine.node):
                self._release(machine, force=False)
            elif machine.key in touched and options.has_default_key and not machine.leaving:
                # One pass can confirm a taint just as another removes it. Both look again, and the later tidies up.
                self._first.append(changes.clear_stray_condition(fleet, machine))
        if options.present:
            self._bring_under_taint(selected)

        failed = self._progress.failed
        if first := [c for c in self._first if c.operations and c.subject.key not in failed[c.action]]:
            self._plan.changes = first
        return self._plan

    def _is_in_reach(self, machine: Machine) -> bool:
        pools = self._options.within_pools
        in_pool = pools is None or machine.node_pool.lower() in pools
        return in_pool and self._options.selection.reaches(self._fleet, machine)

    def _bring_under_taint(self, selected: list[Machine]) -> None:
        options = self._options
        by_state = grouped(selected, self._state_of)
        self._report(by_state)
        pending = []
        for machine in by_state.get(_State.PENDING, []):
            if self._is_unpaused(machine):
                pending.append(machine)
            else:
                self._first.append(changes.take_back(machine, "Paused", "a pause began before it was confirmed"))
        candidates = list(filter(self._is_unpaused, by_state.get(_State.UNTAINTED, [])))
        if options.force:
            rechecked, admitted = Rechecked(passed=pending), _forced(candidates)
        else:
            rechecked, admitted = self._ask_the_guard(pending, candidates)

        if rechecked.undecided:
            self._plan.then = Then.WAIT
        for machine, own, objections in rechecked.refused:
            cause = (own + objections)[0]
            self._first.append(changes.take_back(machine, cause.reason, cause.message))
        for machine, own, objections in rechecked.refused + admitted.refused:
            self._plan.waiting.append(held(machine.subject, own + objections))
        for machine in rechecked.passed:
            if options.has_default_key:
                action = TAINTED if machine.key in self._progress.attempted[TAINTED] else CONFIRMED
                self._plan.add(changes.confirm(machine, action, options, self._fleet.now))
            else:
                self._plan.returned["tainted"].append(machine.node_name)
        self._refuse_beside_karpenter(admitted.passed)
        self._plan.changes += (changes.taint(self._fleet, machine, options) for machine in admitted.passed)

    def _ask_the_guard(self, pending: list[Machine], candidates: list[Machine]) -> tuple[Rechecked, Decisions]:
        reason = self._options.reason
        releasing = {change.subject.key for change in self._first if change.action == RELEASED}
        census = Census(self._fleet, taint_key=self._options.key, excused=releasing - self._progress.failed[RELEASED])
        limits = Budgets(self._fleet, self._residents, census, reason)
        self._residents.need(pending)
        rechecked = recheck(self._fleet, limits, pending)
        # Nodes that are already out go last, so that the choice does not depend on which writes have landed.
        queue = sorted(candidates, key=lambda machine: machine.unavailable)
        admitted = admit(queue, limits, self._residents, explained=_MOST_EXPLAINED)
        # Another key leaves no record of its recheck, so other passes trust that taint from the moment it is on.
        if not self._options.has_default_key:
            self._residents.need_current(admitted.passed)
        warn_of_void_protections(self._plan, self._residents, candidates)
        return rechecked, admitted

    def _state_of(self, machine: Machine) -> _State:
        options, progress, mark = self._options, self._progress, machine.our_taint
        if mark is None and machine.has_taint(options.key):
            is_ours = machine.key in progress.done[TAINTED] and options.owns(machine.node)
            return _State.ALTERED if is_ours else _State.FOREIGN
        if mark is not None and mark.key != options.key:
            return _State.UNDER_OTHER_KEY
        if is_confirmed(machine):
            return _State.SETTLED
        if machine.key in progress.failed[TAINTED] or machine.key in progress.failed[CONFIRMED]:
            return _State.UNWRITABLE
        if mark is None:
            # Putting it back would start a fight, with a pass that selects other nodes for the same owner.
            was_ours = machine.key in progress.done[TAINTED] and machine.key not in progress.attempted[ROLLED_BACK]
            return _State.REMOVED_MEANWHILE if was_ours else _State.UNTAINTED
        # Another key leaves no record of its recheck, so only the run that wrote it makes one.
        if not options.has_default_key and machine.key not in progress.attempted[TAINTED]:
            return _State.SETTLED
        return _State.PAST_CONFIRMING if machine.leaving or not machine.managed else _State.PENDING

    def _report(self, by_state: dict[_State, list[Machine]]) -> None:
        """Deal with the nodes that the guard has no say on."""
        self._plan.returned["tainted"] += [machine.node_name for machine in by_state.get(_State.SETTLED, [])]
        for machine in by_state.get(_State.FOREIGN, []):
            self._wait_for_foreign_taint(machine)
        self._first += (changes.mend_mark(machine, self._options) for machine in by_state.get(_State.ALTERED, []))
        for machine in by_state.get(_State.UNDER_OTHER_KEY, []):
            key = machine.our_taint.key if machine.our_taint else ""
            self._wait(machine, "TaintedWithOtherKey", f"It holds our taint {key}. Release that one first")
        for machine in by_state.get(_State.REMOVED_MEANWHILE, []):
            self._wait(machine, "TaintRemoved", "Someone removed the taint during this run. The next one tries again")
            self._plan.warn("Another pass or a controller removed the new taint from", machine.node_name)
        for machine in by_state.get(_State.PAST_CONFIRMING, []):
            self._plan.waiting.append(held(machine.subject, list(blockers.structural(machine))))
        for machine in by_state.get(_State.UNWRITABLE, []):
            if machine.our_taint and not machine.leaving:
                self._first.append(changes.take_back(machine, "WriteFailed", "it could not be confirmed"))

    def _is_unpaused(self, machine: Machine) -> bool:
        if pause := deletions.paused(self._fleet, machine.subject, machine.node, machine.claim):
            self._plan.waiting.append(pause)
        return pause is None

    def _refuse_beside_karpenter(self, machines: list[Machine]) -> None:
        if not self._options.has_default_key:
            return
        control = Control(self._fleet, self._plan, self._options.control)
        for machine in machines:
            if controller := control.of_machine(machine):
                raise Failure(
                    f"Karpenter is running: {machine.name} is left to {controller}, which would strip "
                    f"{keys.DISRUPTED_TAINT} within seconds. Set key (in the role, disruption_key) to one of your "
                    "own, such as example.com/drain."
                )

    def _release(self, machine: Machine, *, force: bool) -> None:
        key = self._options.key
        if machine.leaving and (machine.our_taint or machine.has_taint(key)):
            self._wait(machine, "Deleting", "It is being deleted, so its taint stays on")
        if machine.node is None or machine.leaving:
            return
        released = ownership.without_our_taint(machine.node)
        if force and machine.managed:
            released = ownership.without_taint(released, key)
        if not self._options.present and taints.has_no_schedule(released, key):
            self._wait_for_foreign_taint(machine)
        self._first.append(changes.release(machine, released, self._options))

    def _wait_for_foreign_taint(self, machine: Machine) -> None:
        message = f"Its {self._options.key} taint is someone else's. Only force removes it, from a managed node"
        self._wait(machine, "TaintedByOther", message)

    def _wait(self, machine: Machine, reason: str, message: str) -> None:
        self._plan.waiting.append(Waiting(machine.subject, reason, message))


def _forced(candidates: list[Machine]) -> Decisions:
    """Even force needs a Node that has a claim and is not being deleted."""
    decisions = Decisions()
    for machine in candidates:
        if found := [blocker for blocker in blockers.structural(machine) if blocker.reason != "NotInitialized"]:
            decisions.refused.append(Refusal(machine, found, []))
        else:
            decisions.passed.append(machine)
    return decisions


STEP = Step(name="disruption_taint", arguments=ARGUMENTS, parse=Options.parse, reads=(), plan=plan)
