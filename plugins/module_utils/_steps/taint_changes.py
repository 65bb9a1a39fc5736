"""The writes that add, confirm and remove a taint, in the order that survives a kill."""

from __future__ import annotations

from datetime import datetime

from .._common.prose import some
from .._model import budgets, conditions, keys, ownership, sources, taints
from .._model.conditions import TRUE, Condition
from .._model.fleet import Blocker
from .._model.objects import Object
from .._model.plan import Change, Event, Subject, Write, differing
from .._model.snapshot import Snapshot
from .._model.state_node import StateNode
from .taint_options import Options


def subject_of(state: StateNode) -> Subject:
    return Subject(*state.key, state.node_pool, state.capacity_type)


def taint(snapshot: Snapshot, state: StateNode, options: Options, now: datetime) -> Change:
    node = state.node or {}
    # A condition left from before would make the new taint look rechecked.
    stray = _clearing_if_stray(snapshot, state) if options.has_default_key else ()
    writes = (*stray, Write(sources.NODES, node, ownership.with_our_taint(node, options.owner, options.key, now)))
    event = Event("Normal", "DisruptionTaintAdded")
    return Change(subject_of(state), "tainted", options.reason, _is_on(options), writes, event)


def confirm(state: StateNode, action: str, options: Options, now: datetime) -> Change:
    claim = state.claim or {}
    condition = Condition(keys.DISRUPTION_REASON, TRUE, options.reason, options.reason)
    writes = (Write(sources.NODE_CLAIMS, claim, conditions.with_condition(claim, condition, now)),)
    return Change(subject_of(state), action, options.reason, _is_on(options), writes)


def take_back(state: StateNode, blocker: Blocker) -> Change:
    node = state.node or {}
    writes = (Write(sources.NODES, node, ownership.without_our_taint(node)),)
    message = f"The taint is taken back: {blocker.message}"
    event = Event("Warning", "DisruptionTaintTakenBack")
    return Change(subject_of(state), "rolled_back", blocker.reason, message, writes, event)


def release(state: StateNode, released: Object, options: Options) -> Change:
    """Make the Node into `released`, having first cleared a condition that would be left without its taint."""
    node = state.node or {}
    had_default = options.has_default_key or _has_default_taint(node)
    clearing = _clearing(state) if had_default and not _has_default_taint(released) else ()
    writes = differing(*clearing, Write(sources.NODES, node, released))
    removed = [taints.describe(one) for one in taints.of(node) if one not in taints.of(released)]
    if not removed:
        return _tidying(state, writes)
    reason = "Deselected" if options.present else budgets.REQUESTED
    event = Event("Normal", "DisruptionTaintRemoved")
    return Change(subject_of(state), "released", reason, f"{some(removed)} is off", writes, event)


def clear_stray_condition(snapshot: Snapshot, state: StateNode) -> Change:
    return _tidying(state, _clearing_if_stray(snapshot, state))


def _is_on(options: Options) -> str:
    return f"{options.key}:NoSchedule is on for {options.owner}" + (", past the guard" if options.force else "")


def _has_default_taint(node: Object) -> bool:
    return taints.has_no_schedule(node, keys.DISRUPTED_TAINT)


def _clearing_if_stray(snapshot: Snapshot, state: StateNode) -> tuple[Write, ...]:
    return () if any(map(_has_default_taint, snapshot.nodes_of(state.claim or {}))) else _clearing(state)


def _clearing(state: StateNode) -> tuple[Write, ...]:
    if state.claim is None or not state.initialized:
        return ()
    cleared = conditions.without_condition(state.claim, keys.DISRUPTION_REASON)
    return differing(Write(sources.NODE_CLAIMS, state.claim, cleared))


def _tidying(state: StateNode, writes: tuple[Write, ...]) -> Change:
    return Change(subject_of(state), "tidied", "TaintIsGone", "Removed what a former taint left behind", writes)
