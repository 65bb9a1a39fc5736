"""Delete the claims of nodes that have been broken for too long, unless too many are."""

from __future__ import annotations

from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import NamedTuple

from ..._common.clock import format_duration, format_time
from ..._common.grouping import grouped
from ..._engine.operations import Delete, Patch
from ..._engine.plan import Action, Change, Event, Plan, Subject, Waiting
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import claims, deadlines, keys, sources
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import conditions, objects
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODES
from .. import deletions
from ..ready_condition import NODE_LOST
from .options import ARGUMENTS, Options

REPAIRED = Action("repaired", "deleted {} for repair", "would delete {} for repair")
DEADLINE_SET = Action("deadline_set", "limited the drain of {}", "would limit the drain of {}")

# Close enough to take NotReady for Ready.
_NEAR_MISS = 0.75


class _Fault(NamedTuple):
    reason: str
    description: str
    since: datetime
    ttl: timedelta

    @property
    def due(self) -> datetime:
        return self.since + self.ttl


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    selected = list(filter(_has_served, options.selection.every_claim(fleet, result)))
    result.examined = {claims.subject(claim).key for claim in selected}
    faulty = [(claim, fault) for claim in selected if (fault := _fault(fleet, claim, options))]
    tripped = _tripped_pools(fleet, options)
    _warn_of_misspelt_types(result, fleet, options)

    changes = []
    for claim, fault in sorted(faulty, key=lambda pair: (pair[1].due, objects.name(pair[0]))):
        hold = _hold(fleet, claim, fault, tripped)
        if hold is None and objects.is_deleting(claim):
            changes += _deadline_changes(fleet, claim, fault, options)
        elif hold is None:
            changes.append(_repair(fleet, claim, fault))
        elif not objects.is_deleting(claim):
            result.waiting.append(hold)
    failed = snapshot.progress.failed
    deletions.in_batches(result, [change for change in changes if change.subject.key not in failed[change.action]])
    return result


def _warn_of_misspelt_types(result: Plan, fleet: Fleet, options: Options) -> None:
    """Some types appear only on a broken Node, so one that no Node has is suspect only if it is like another."""
    present = {entry["type"].lower(): entry["type"] for node in fleet.nodes for entry in conditions.listed(node)}
    for absent in sorted({symptom.type for symptom in options.symptoms} - present.keys()):
        if like := get_close_matches(absent, present, n=1, cutoff=_NEAR_MISS):
            result.warn(f"No Node has a condition of the type {absent}. Did you mean {present[like[0]]}?")


def _has_served(claim: Object) -> bool:
    return conditions.is_true(claim, keys.INITIALIZED)


def _fault(fleet: Fleet, claim: Object, options: Options) -> _Fault | None:
    """What the claim is to be deleted for, sooner or later."""
    nodes = fleet.nodes_of(claim)
    if nodes:
        faults = [_node_fault(node, claim, options) for node in nodes]
        # Of several Nodes, one that is well shows that the machine is.
        return max(filter(None, faults), key=lambda fault: fault.due) if all(faults) else None
    if options.missing_node_ttl is None or not _is_reported_lost(claim):
        return None
    since = conditions.since(claim, keys.NODE_READY)
    return _Fault(NODE_LOST.reason, "Its Node has been gone", since, options.missing_node_ttl)


def _node_fault(node: Object, claim: Object, options: Options) -> _Fault | None:
    faults = []
    for entry in conditions.listed(node):
        changed = conditions.transition_time(entry)
        for symptom in options.symptoms:
            if changed and entry["type"].lower() == symptom.type and entry["status"] == symptom.status:
                description = f"Node {objects.name(node)} has had {entry['type']}={entry['status']}"
                faults.append(_Fault("NodeUnhealthy", description, max(changed, objects.created(claim)), symptom.ttl))
    return min(faults, key=lambda fault: fault.due, default=None)


def _is_reported_lost(claim: Object) -> bool:
    return conditions.read(claim, keys.NODE_READY).reason == NODE_LOST.reason


def _tripped_pools(fleet: Fleet, options: Options) -> dict[str, str]:
    """Why each pool's circuit breaker is open. The whole pool counts, whatever is selected."""
    tripped = {}
    for name, members in grouped(filter(_has_served, fleet.claims), claims.pool_name).items():
        unhealthy = [claim for claim in members if _is_unhealthy(fleet, claim, options)]
        most = options.max_unhealthy.of(len(members))
        if len(unhealthy) > most:
            tripped[name] = (
                f"{len(unhealthy)} of the {len(members)} nodes of pool {name or '(none)'} are unhealthy, "
                f"and max_unhealthy ({options.max_unhealthy}) allows {most}"
            )
    return tripped


def _is_unhealthy(fleet: Fleet, claim: Object, options: Options) -> bool:
    nodes = fleet.nodes_of(claim)
    if not nodes:
        # A machine that leaves in good order loses its Node a moment before its claim.
        was_unwell = conditions.find(claim, keys.NODE_READY) and not conditions.is_true(claim, keys.NODE_READY)
        return not objects.is_deleting(claim) or bool(was_unwell)
    # A pool that has gone dark is in trouble even if no rule speaks of Ready.
    return all(_node_fault(node, claim, options) or not conditions.is_true(node, keys.READY) for node in nodes)


def _hold(fleet: Fleet, claim: Object, fault: _Fault, tripped: dict[str, str]) -> Waiting | None:
    subject, nodes = _subject(fleet, claim), fleet.nodes_of(claim)
    if subject.node_pool in tripped:
        warning = f"{tripped[subject.node_pool]}. Look for a common cause. Not repairing"
        return Waiting(subject, "TooManyUnhealthy", tripped[subject.node_pool], warning=warning)
    seen = fleet.snapshot.read_at(NODES)
    if fault.due > seen:
        left = fault.due - seen
        message = f"{fault.description} for {format_duration(fleet.now - fault.since)}; {format_duration(left)} left"
        return Waiting(subject, "WithinTTL", message, {"ttl_left": int(left.total_seconds())})
    if pause := deletions.paused(fleet, subject, claim, *nodes):
        return pause
    if _is_protected(claim, nodes):
        return Waiting(subject, "NodeDoNotDisrupt", f"It is annotated {keys.DO_NOT_DISRUPT_ANNOTATION}")
    if not nodes and (shared := deletions.shared_machine(fleet, claim)):
        return Waiting(subject, shared[0], f"It is spared: {shared[1]}")
    if not nodes and fleet.nodes_with(claims.provider_id(claim)):
        return Waiting(subject, "NodeHasJoined", "It is spared: a Node has its provider ID")
    if not claims.has_finalizer(claim):
        return Waiting(subject, *deletions.NO_FINALIZER)
    return None


def _is_protected(claim: Object, nodes: list[Object]) -> bool:
    return any(Machine(node, claim).is_protected for node in nodes) or (not nodes and Machine(None, claim).is_protected)


def _subject(fleet: Fleet, claim: Object) -> Subject:
    nodes = fleet.nodes_of(claim)
    return claims.subject(claim, objects.name(nodes[0]) if nodes else "")


def _repair(fleet: Fleet, claim: Object, fault: _Fault) -> Change:
    message = f"{fault.description} for {format_duration(fleet.now - fault.since)}"
    operations = (Delete(sources.NODE_CLAIMS, claim),)
    return Change(_subject(fleet, claim), REPAIRED, fault.reason, message, operations, Event("Warning", fault.reason))


def _deadline_changes(fleet: Fleet, claim: Object, fault: _Fault, options: Options) -> list[Change]:
    """Left on a node that recovers, a deadline would make a future drain skip every PDB. So it follows the delete."""
    deleted = objects.deleted(claim)
    if options.drain_timeout is None or deleted is None or not fleet.nodes_of(claim):
        return []
    # A node that breaks in the middle of someone else's drain gets the whole timeout from then.
    deadline = (max(deleted, fault.due) + options.drain_timeout).replace(microsecond=0)
    existing = deadlines.drain_deadline(claim)
    if existing is not None and existing <= deadline:
        return []
    patch = Patch(
        sources.NODE_CLAIMS, claim, objects.with_annotation(claim, keys.DEADLINE_ANNOTATION, format_time(deadline))
    )
    if claims.subject(claim).key in fleet.snapshot.progress.done[REPAIRED]:
        # The result is to go on saying that the claim was deleted.
        return [_repair(fleet, claim, fault)._replace(operations=(patch,), event=None)]
    message = f"Its drain ends at {format_time(deadline)}"
    return [Change(_subject(fleet, claim), DEADLINE_SET, fault.reason, message, (patch,))]


# No lock covers a Node that recovers, so the Nodes are the last list before the deletes.
STEP = Step(name="repair", arguments=ARGUMENTS, parse=Options.parse, reads=(sources.NODE_CLAIMS, NODES), plan=plan)
