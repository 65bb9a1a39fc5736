"""Put the disruption taint on nodes, and take it off.

Tainting takes two rounds: one writes the taint, and the next, on a fresh read, confirms it or takes it back.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .. import _parsing
from .._errors import Failure, InvalidOption
from .._model import budgets, conditions, keys, ownership, sources, taints
from .._model.conditions import TRUE, Condition
from .._model.fleet import Blocker, Fleet, structural_blockers
from .._model.objects import Object
from .._model.plan import Change, Event, Plan, Subject, Waiting, Write, differing
from .._model.prose import some
from .._model.snapshot import Snapshot
from .._model.state_node import StateNode
from . import leader
from .guard import Guard, Verdicts, is_confirmed
from .selection import Selection, warn_of_unknown_pools

_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_TAINT_KEY = re.compile(
    rf"((?=[^/]{{1,253}}/){_DNS_LABEL}(\.{_DNS_LABEL})*/)?[A-Za-z0-9]([-\w.]{{0,61}}[A-Za-z0-9])?", re.ASCII
)
_LONGEST_OWNER = 63
_MOST_BLOCKERS = 5
_MOST_PAUSES = 3


class Options(NamedTuple):
    selection: Selection
    present: bool = True
    key: str = keys.DISRUPTED_TAINT
    reason: str = budgets.REQUESTED
    owner: str = "manual"
    exclusive: bool = False
    within_pools: frozenset[str] | None = None
    force: bool = False
    defer_to_karpenter: bool = True

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        options = cls(
            Selection.parse(params),
            params["state"] == "present",
            params["key"].strip(),
            params["reason"],
            params["owner"].strip(),
            params["exclusive"],
            _parsing.names(params["within_pools"]),
            params["force"],
            params["defer_to_karpenter"],
        )
        if options.selection.is_everything:
            raise Failure("Refusing to run with no selection. Give names, node_pools or label_selectors.")
        if not _TAINT_KEY.fullmatch(options.key):
            raise InvalidOption("key", f"{_parsing.shown(options.key)} is not a taint key, such as example.com/drain.")
        if not 0 < len(options.owner) <= _LONGEST_OWNER:
            raise InvalidOption("owner", f"it needs 1 to {_LONGEST_OWNER} characters.")
        if options.exclusive and not options.present:
            raise InvalidOption("exclusive", "it goes with state=present. To release everything, select nothing.")
        return options

    def reaches(self, state: StateNode) -> bool:
        return self.within_pools is None or state.node_pool.lower() in self.within_pools

    def owns(self, node: Object | None) -> bool:
        mark = ownership.read(node) if node else None
        return mark is not None and mark.owner.lower() == self.owner.lower()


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
            elif state.key in touched and not state.disrupted:
                self._clear_stray_condition(state)
        if options.present:
            self._bring_under_taint(selected)

        first = [change for change in self._first if change.writes]
        self._plan.changes[:0] = first
        self._plan.batch = sum(change.subject.key not in self._progress.failed for change in first) or None
        return self._plan

    def _bring_under_taint(self, selected: list[StateNode]) -> None:
        options = self._options
        fresh = self._progress.attempted.get("tainted", set())
        candidates, pending = [], []
        for state in selected:
            mark = state.our_taint
            if mark is None and not state.has_taint(options.key):
                candidates.append(state)
            elif mark is None:
                self._wait_for_foreign_taint(state)
            elif mark.key != options.key:
                self._wait(state, "TaintedWithOtherKey", f"It holds our taint {mark.key}. Release that one first")
            elif state.going_away or is_confirmed(state) or not (self._is_default or state.key in fresh):
                self._plan.returned["tainted"].append(state.node_name)
            elif not state.managed:
                self._hold(state, list(structural_blockers(state)))
            else:
                pending.append(state)

        if options.force:
            rechecked, admitted = Verdicts(passed=pending), _forced(candidates)
        else:
            releasing = {change.subject.key for change in self._first if change.action == "released"}
            guard = Guard(self._fleet, options.reason, options.key, releasing - self._progress.failed)
            rechecked = guard.recheck(pending, fresh, patient=self._progress.pauses < _MOST_PAUSES)
            admitted = guard.admit(candidates)

        self._plan.pause = bool(rechecked.undecided)
        for state, blockers in rechecked.refused:
            self._take_back(state, blockers)
        for state in rechecked.passed:
            self._confirm(state, "tainted" if state.key in fresh else "confirmed")
        for state, blockers in admitted.refused:
            self._hold(state, blockers)
        if admitted.passed:
            self._refuse_beside_karpenter()
        for state in admitted.passed:
            self._taint(state)

    @property
    def _is_default(self) -> bool:
        return self._options.key == keys.DISRUPTED_TAINT

    @property
    def _message(self) -> str:
        forced = ", past the guard" if self._options.force else ""
        return f"{self._options.key}:NoSchedule is on for {self._options.owner}{forced}"

    def _refuse_beside_karpenter(self) -> None:
        if not (self._is_default and self._options.defer_to_karpenter):
            return
        if lease := leader.live_lease(self._snapshot, self._plan, self._now):
            raise Failure(
                f"Karpenter is running (it holds the Lease {lease}) and would strip {keys.DISRUPTED_TAINT} within "
                "seconds. Set key to a taint key of your own, such as example.com/drain."
            )

    def _taint(self, state: StateNode) -> None:
        node = state.node or {}
        tainted = ownership.with_our_taint(node, self._options.owner, self._options.key, self._now)
        # A condition left from before would make the new taint look rechecked.
        writes = (*(self._stray_condition(state) if self._is_default else ()), Write(sources.NODES, node, tainted))
        event = Event("Normal", "DisruptionTaintAdded")
        self._plan.add(Change(_subject(state), "tainted", self._options.reason, self._message, writes, event))

    def _confirm(self, state: StateNode, action: str) -> None:
        if not self._is_default:
            self._plan.returned["tainted"].append(state.node_name)
            return
        claim, reason = state.claim or {}, self._options.reason
        confirmed = conditions.with_condition(claim, Condition(keys.DISRUPTION_REASON, TRUE, reason, reason), self._now)
        writes = (Write(sources.NODE_CLAIMS, claim, confirmed),)
        self._plan.add(Change(_subject(state), action, reason, self._message, writes))

    def _take_back(self, state: StateNode, blockers: list[Blocker]) -> None:
        node = state.node or {}
        writes = (Write(sources.NODES, node, ownership.without_our_taint(node)),)
        message = f"The taint is taken back: {blockers[0].message}"
        event = Event("Warning", "DisruptionTaintTakenBack")
        self._first.append(Change(_subject(state), "rolled_back", blockers[0].reason, message, writes, event))
        self._hold(state, blockers)

    def _release(self, state: StateNode, *, force: bool) -> None:
        if state.node is None:
            return
        key = self._options.key
        if state.going_away:
            if state.our_taint or state.has_taint(key):
                self._wait(state, "Deleting", "It is being deleted, so its taint stays on")
            return
        released = ownership.without_our_taint(state.node)
        if force and state.managed:
            released = ownership.without_taint(released, key)
        removed = [taint for taint in taints.of(state.node) if taint not in taints.of(released)]
        if not self._options.present and taints.find(taints.of(released), taints.no_schedule(key)):
            self._wait_for_foreign_taint(state)

        # The condition belongs to the default taint: it goes with it, and stays while someone else's is on.
        default = taints.no_schedule(keys.DISRUPTED_TAINT)
        clears = taints.find(removed, default) or (self._is_default and not taints.find(taints.of(released), default))
        writes = differing(*(self._clearing(state) if clears else ()), Write(sources.NODES, state.node, released))
        if not removed:
            self._first.append(_tidying(state, writes))
            return
        reason = "Deselected" if self._options.present else budgets.REQUESTED
        message = f"{some([taints.describe(taint) for taint in removed])} is off"
        event = Event("Normal", "DisruptionTaintRemoved")
        self._first.append(Change(_subject(state), "released", reason, message, writes, event))

    def _clear_stray_condition(self, state: StateNode) -> None:
        """One pass can confirm a taint just as another removes it. Both look again, and the later one tidies up."""
        if self._is_default and not state.going_away:
            self._first.append(_tidying(state, self._stray_condition(state)))

    def _stray_condition(self, state: StateNode) -> tuple[Write, ...]:
        siblings = self._snapshot.nodes_of(state.claim) if state.claim else []
        default = taints.no_schedule(keys.DISRUPTED_TAINT)
        return () if any(taints.find(taints.of(node), default) for node in siblings) else self._clearing(state)

    @staticmethod
    def _clearing(state: StateNode) -> tuple[Write, ...]:
        if state.claim is None or not state.initialized:
            return ()
        cleared = conditions.without_condition(state.claim, keys.DISRUPTION_REASON)
        return differing(Write(sources.NODE_CLAIMS, state.claim, cleared))

    def _wait_for_foreign_taint(self, state: StateNode) -> None:
        message = f"Its {self._options.key} taint is someone else's. Only force removes it, from a managed node"
        self._wait(state, "TaintedByOther", message)

    def _hold(self, state: StateNode, blockers: list[Blocker]) -> None:
        message = some([blocker.message for blocker in blockers], 2, separator="; ")
        details = {"blockers": [blocker._asdict() for blocker in blockers[:_MOST_BLOCKERS]]}
        self._plan.waiting.append(Waiting(_subject(state), blockers[0].reason, message, details))

    def _wait(self, state: StateNode, reason: str, message: str) -> None:
        self._plan.waiting.append(Waiting(_subject(state), reason, message))


def _forced(candidates: list[StateNode]) -> Verdicts:
    """Even force needs a Node that has a claim and is not being deleted."""
    verdicts = Verdicts()
    for state in candidates:
        if blockers := [blocker for blocker in structural_blockers(state) if blocker.reason != "NotInitialized"]:
            verdicts.refused.append((state, blockers))
        else:
            verdicts.passed.append(state)
    return verdicts


def _tidying(state: StateNode, writes: tuple[Write, ...]) -> Change:
    return Change(_subject(state), "tidied", "TaintIsGone", "Removed what a former taint left behind", writes)


def _subject(state: StateNode) -> Subject:
    return Subject(*state.key, state.node_pool, state.capacity_type)
