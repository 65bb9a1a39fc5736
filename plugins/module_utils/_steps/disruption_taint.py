"""Decide which nodes get the disruption taint, and which lose it.

Tainting takes two rounds: one writes the taint, and the next, on a fresh read, confirms it or takes it back.
"""

from __future__ import annotations

from datetime import datetime

from .._common.errors import Failure
from .._common.prose import some
from .._model import keys, ownership, sources, taints
from .._model.fleet import Blocker, Fleet, structural_blockers
from .._model.plan import Change, Plan, Waiting
from .._model.snapshot import Snapshot
from .._model.state_node import StateNode
from . import leader, taint_changes
from .guard import Guard, Verdicts, forced, is_confirmed, warn_of_void_protections
from .selection import warn_of_unknown_pools
from .taint_changes import subject_of
from .taint_options import Options

_MOST_BLOCKERS = 5
_MOST_PAUSES = 3


def plan(snapshot: Snapshot, options: Options, now: datetime) -> Plan:
    if options.selection.is_nothing and not _has_anything_to_release(snapshot, options):
        return Plan(returned={"tainted": []})
    return _Round(snapshot, options, now).plan()


def _has_anything_to_release(snapshot: Snapshot, options: Options) -> bool:
    if not options.exclusive:
        return False
    return bool(snapshot.progress.attempted) or any(map(options.owns, snapshot.read(sources.NODE_METADATA)))


class _Round:
    def __init__(self, snapshot: Snapshot, options: Options, now: datetime) -> None:
        self._snapshot = snapshot
        self._options = options
        self._now = now
        self._fleet = Fleet(snapshot, now)
        self._progress = snapshot.progress
        self._fresh = snapshot.progress.attempted.get("tainted", set())
        self._plan = Plan(recheck=True, returned={"tainted": []})
        # Changes that give budget back, or precede a taint. They land before anything is tainted or confirmed.
        self._first: list[Change] = []

    def plan(self) -> Plan:
        options = self._options
        in_reach = list(filter(options.reaches, self._fleet.nodes))
        selected = options.selection.machines(self._snapshot, self._plan, in_reach)
        warn_of_unknown_pools(self._snapshot, self._plan, "within_pools", options.within_pools or ())
        chosen = self._plan.examined = {state.key for state in selected}
        touched = set().union(*self._progress.attempted.values())

        for state in in_reach:
            if state.key in chosen and not options.present:
                self._release(state, force=options.force)
            elif state.key not in chosen and options.exclusive and options.owns(state.node):
                self._release(state, force=False)
            elif state.key in touched and options.has_default_key and not state.going_away:
                # One pass can confirm a taint just as another removes it. Both look again, and the later tidies up.
                self._first.append(taint_changes.clear_stray_condition(self._snapshot, state))
        if options.present:
            self._bring_under_taint(selected)

        first = [change for change in self._first if change.writes]
        self._plan.changes[:0] = first
        self._plan.batch = sum(change.subject.key not in self._progress.failed for change in first) or None
        return self._plan

    def _bring_under_taint(self, selected: list[StateNode]) -> None:
        options = self._options
        candidates, pending = self._sort(selected)
        if options.force:
            rechecked, admitted = Verdicts(passed=pending), forced(candidates)
        else:
            releasing = {change.subject.key for change in self._first if change.action == "released"}
            guard = Guard(self._fleet, options.reason, options.key, releasing - self._progress.failed)
            rechecked = guard.recheck(pending, self._fresh, patient=self._progress.pauses < _MOST_PAUSES)
            admitted = guard.admit(candidates)
            warn_of_void_protections(self._fleet, self._plan, candidates)

        self._plan.pause = bool(rechecked.undecided)
        self._first += (taint_changes.take_back(state, blockers[0]) for state, blockers in rechecked.refused)
        for state, blockers in rechecked.refused + admitted.refused:
            self._hold(state, blockers)
        for state in rechecked.passed:
            if options.has_default_key:
                action = "tainted" if state.key in self._fresh else "confirmed"
                self._plan.add(taint_changes.confirm(state, action, options, self._now))
            else:
                self._plan.returned["tainted"].append(state.node_name)
        if admitted.passed:
            self._refuse_beside_karpenter()
        self._plan.changes += (taint_changes.taint(self._snapshot, s, options, self._now) for s in admitted.passed)

    def _sort(self, selected: list[StateNode]) -> tuple[list[StateNode], list[StateNode]]:
        """The nodes that have no taint, and those whose taint awaits its recheck. The rest are only reported."""
        options = self._options
        candidates, pending = [], []
        for state in selected:
            mark = state.our_taint
            if mark is None and state.has_taint(options.key):
                self._wait_for_foreign_taint(state)
            elif mark is None and self._has_lost_our_taint(state):
                self._wait(state, "TaintRemoved", "Someone removed the taint during this run. The next one tries again")
                self._plan.warn("Another pass or a controller removed the new taint from", state.node_name)
            elif mark is None:
                candidates.append(state)
            elif mark.key != options.key:
                self._wait(state, "TaintedWithOtherKey", f"It holds our taint {mark.key}. Release that one first")
            elif is_confirmed(state) or not (options.has_default_key or state.key in self._fresh):
                self._plan.returned["tainted"].append(state.node_name)
            elif state.going_away or not state.managed:
                self._hold(state, list(structural_blockers(state)))
            else:
                pending.append(state)
        return candidates, pending

    def _has_lost_our_taint(self, state: StateNode) -> bool:
        """Putting it back would start a fight, with a pass that selects other nodes for the same owner."""
        taken_back = self._progress.attempted.get("rolled_back", ())
        return state.key in self._progress.done.get("tainted", ()) and state.key not in taken_back

    def _refuse_beside_karpenter(self) -> None:
        if not (self._options.has_default_key and self._options.defer_to_karpenter):
            return
        if lease := leader.live_lease(self._snapshot, self._plan, self._now):
            raise Failure(
                f"Karpenter is running (it holds the Lease {lease}) and would strip {keys.DISRUPTED_TAINT} within "
                "seconds. Set key (in the role, disruption_key) to one of your own, such as example.com/drain."
            )

    def _release(self, state: StateNode, *, force: bool) -> None:
        key = self._options.key
        if state.going_away and (state.our_taint or state.has_taint(key)):
            self._wait(state, "Deleting", "It is being deleted, so its taint stays on")
        if state.node is None or state.going_away:
            return
        released = ownership.without_our_taint(state.node)
        if force and state.managed:
            released = ownership.without_taint(released, key)
        if not self._options.present and taints.has_no_schedule(released, key):
            self._wait_for_foreign_taint(state)
        self._first.append(taint_changes.release(state, released, self._options))

    def _wait_for_foreign_taint(self, state: StateNode) -> None:
        message = f"Its {self._options.key} taint is someone else's. Only force removes it, from a managed node"
        self._wait(state, "TaintedByOther", message)

    def _hold(self, state: StateNode, blockers: list[Blocker]) -> None:
        message = some([blocker.message for blocker in blockers], 2, separator="; ")
        details = {"blockers": [blocker._asdict() for blocker in blockers[:_MOST_BLOCKERS]]}
        self._plan.waiting.append(Waiting(subject_of(state), blockers[0].reason, message, details))

    def _wait(self, state: StateNode, reason: str, message: str) -> None:
        self._plan.waiting.append(Waiting(subject_of(state), reason, message))
