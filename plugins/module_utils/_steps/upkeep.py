"""Keep Karpenter off the Nodes that are paused, and end the pauses and holds whose time has run out."""

from __future__ import annotations

from collections.abc import Collection

from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Event, Key, Plan, Then
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import holders, keys, maintenance, pauses, sources
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._kubernetes.sources import NODES
from .._outage.flights import FLIGHTS
from . import selection
from .control import Control, ControlOptions

PROTECTED = Action("protected", "kept Karpenter off {}", "would keep Karpenter off {}")
UNPROTECTED = Action("unprotected", "gave {} back to Karpenter", "would give {} back to Karpenter")
RETURNED = Action("returned", "returned {}", "would return {}")


def plan(snapshot: Snapshot, options: ControlOptions) -> Plan:
    result, fleet = Plan(then=Then.READ_AGAIN), Fleet(snapshot, tolerant=True)
    follow_pauses(result, fleet, options)
    end_holds(result, fleet)
    forget_ended_pauses(fleet)
    if fleet.ledger.problem:
        return Plan(warnings={str(fleet.ledger.problem): []})
    result.add(fleet.ledger.change())
    return result


def follow_pauses(result: Plan, fleet: Fleet, options: ControlOptions) -> None:
    control, on = Control(fleet, result, options), fleet.pauses
    removals = []
    for machine in fleet.machines:
        if (node := machine.node) is None or machine.leaving:
            continue
        result.examined.add(machine.key)
        if machine.managed and on.stop_karpenter_in(machine.node_pool) and control.of_machine(machine):
            operations = differing(Patch(NODES, node, holders.with_holder(node, holders.PAUSE)))
            result.add(
                Change(
                    machine.subject,
                    PROTECTED,
                    "Paused",
                    f"A pause holds its {keys.DO_NOT_DISRUPT_ANNOTATION}",
                    operations,
                )
            )
        elif holders.PAUSE in holders.listed(node) and not on.stop_karpenter_in(machine.node_pool):
            operations = differing(Patch(NODES, node, holders.without_holder(node, holders.PAUSE)))
            removals.append(Change(machine.subject, UNPROTECTED, "Resumed", "No pause holds it any more", operations))
    # The Node may have been marked for a pause that began after the ledger was read.
    if removals and fleet.ledger.has_changed():
        result.then = Then.WAIT
    else:
        result.changes += removals


def end_holds(result: Plan, fleet: Fleet, sparing: Collection[Key] = ()) -> None:
    for machine in fleet.machines:
        has_run_out = machine.hold and machine.hold.until and machine.hold.until <= fleet.now
        flight = fleet.ledger[FLIGHTS].get(machine.node_uid)
        if has_run_out and machine.key not in sparing and (flight is None or flight.has_left):
            result.add(returning(machine, "HoldEnded", "The duration of its hold has passed"))


def returning(machine: Machine, reason: str, message: str) -> Change:
    node = machine.node or {}
    operations = differing(Patch(NODES, node, maintenance.returned(node, stays_closed=machine.leaving)))
    record = machine.record("maintenance_ended", machine.hold.reason if machine.hold else reason)
    return Change(
        machine.subject, RETURNED, reason, message, operations, Event("Normal", "MaintenanceEnded"), record=record
    )


def forget_ended_pauses(fleet: Fleet) -> None:
    """One is kept while a machine that was leaving during it is still here."""
    leaving = [(machine.node_pool, machine.leaving_since) for machine in fleet.machines if machine.leaving_since]
    for section in (pauses.PAUSES, pauses.SEEN_PAUSES):
        for key, pause in list(fleet.ledger.edited(section).items()):
            if section is pauses.PAUSES and pause.is_on(fleet.now):
                continue
            if not any(pause.covers(pool) and since <= (pause.until or fleet.now) for pool, since in leaving):
                fleet.ledger.drop(section, key)


STEP = Step(
    name="upkeep",
    arguments={"controlled_node_classes": selection.NAMES},
    parse=ControlOptions.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
    needs_claims=False,
)
