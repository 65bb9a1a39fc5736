"""The writes that add, confirm and remove a taint, in the order that survives a kill."""

from __future__ import annotations

from datetime import datetime

from ..._common.prose import some
from ..._engine.operations import Operation, Patch, differing
from ..._engine.plan import Action, Change, Event
from ..._karpenter import budgets, keys, ownership, sources, status
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import taints
from ..._kubernetes.conditions import TRUE, Condition
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODES
from .options import Options

TAINTED = Action("tainted", "tainted {}", "would taint {}")
CONFIRMED = Action("confirmed", "confirmed the taint on {}", "would confirm the taint on {}")
ROLLED_BACK = Action("rolled_back", "took the taint back from {}", "would take the taint back from {}")
RELEASED = Action("released", "released {}", "would release {}")
TIDIED = Action("tidied", "tidied {}", "would tidy {}")


def taint(fleet: Fleet, machine: Machine, options: Options) -> Change:
    node = machine.node or {}
    # A condition left from before would make the new taint look rechecked.
    stray = _clearing_if_stray(fleet, machine) if options.has_default_key else ()
    operations = (*stray, Patch(NODES, node, ownership.with_our_taint(node, options.owner, options.key, fleet.now)))
    event = Event("Normal", "DisruptionTaintAdded")
    return Change(machine.subject, TAINTED, options.reason, _about_the_taint(options), operations, event)


def mend_mark(machine: Machine, options: Options) -> Change:
    node = machine.node or {}
    operations = differing(Patch(NODES, node, ownership.with_mark_as_stored(node)))
    return Change(machine.subject, TAINTED, options.reason, _about_the_taint(options), operations)


def confirm(machine: Machine, action: Action, options: Options, now: datetime) -> Change:
    claim = machine.claim or {}
    condition = Condition(keys.DISRUPTION_REASON, TRUE, options.reason, options.reason)
    operations = (Patch(sources.NODE_CLAIMS, claim, status.with_condition(claim, condition, now)),)
    return Change(machine.subject, action, options.reason, _about_the_taint(options), operations)


def take_back(machine: Machine, reason: str, cause: str) -> Change:
    node = machine.node or {}
    operations = (Patch(NODES, node, ownership.without_our_taint(node)),)
    event = Event("Warning", "DisruptionTaintTakenBack")
    return Change(machine.subject, ROLLED_BACK, reason, f"The taint may not stay: {cause}", operations, event)


def release(machine: Machine, released: Object, options: Options) -> Change:
    """Make the Node into `released`, having first cleared a condition that would be left without its taint."""
    node = machine.node or {}
    had_default = options.has_default_key or _has_default_taint(node)
    clearing = _clearing(machine) if had_default and not _has_default_taint(released) else ()
    operations = clearing + differing(Patch(NODES, node, released))
    removed = some([taints.describe(one) for one in taints.of(node) if one not in taints.of(released)])
    if not removed:
        return _tidying(machine, operations)
    reason = "Deselected" if options.present else budgets.REQUESTED
    event = Event("Normal", "DisruptionTaintRemoved")
    return Change(machine.subject, RELEASED, reason, f"{removed} is no longer asked for", operations, event)


def clear_stray_condition(fleet: Fleet, machine: Machine) -> Change:
    return _tidying(machine, _clearing_if_stray(fleet, machine))


def _about_the_taint(options: Options) -> str:
    text = f"{options.key}:NoSchedule for {options.owner}"
    return f"{text}, past the guard" if options.force else text


def _has_default_taint(node: Object) -> bool:
    return taints.has_no_schedule(node, keys.DISRUPTED_TAINT)


def _clearing_if_stray(fleet: Fleet, machine: Machine) -> tuple[Operation, ...]:
    if machine.claim is None or any(map(_has_default_taint, fleet.nodes_of(machine.claim))):
        return ()
    return _clearing(machine)


def _clearing(machine: Machine) -> tuple[Operation, ...]:
    if machine.claim is None or not machine.initialized:
        return ()
    cleared = status.without_condition(machine.claim, keys.DISRUPTION_REASON)
    return differing(Patch(sources.NODE_CLAIMS, machine.claim, cleared))


def _tidying(machine: Machine, operations: tuple[Operation, ...]) -> Change:
    return Change(machine.subject, TIDIED, "TaintIsGone", "A former taint left something behind", operations)
