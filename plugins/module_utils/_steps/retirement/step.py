"""Retire due nodes: mark them, look again, and delete their claims.

The mark is on the claim as well as on the Node. A delete is locked on the claim, so a pass that takes a mark off also
stops any other pass that was about to act on it. That is why overlapping passes cannot exceed a limit between them.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._common.clock import format_age, format_time, optional_time
from ..._engine.operations import Delete, Patch, differing
from ..._engine.plan import Action, Change, Event, Key, Plan, Then, Waiting
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import keys, ownership, sources
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import objects
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODES
from .. import selection
from ..control import Control, ControlOptions
from ..guard import held, warn_of_void_protections
from ..selection import Selection, warn_of_unknown_pools
from . import rules
from .assessment import Assessment, Assessor, Finding, is_in_flight
from .rules import Rule

MARKED = Action("tainted", "tainted the Node of {}", "would taint the Node of {}")
RETIRED = Action("retired", "retired {}", "would retire {}")
WITHDRAWN = Action("rolled_back", "called off the retirement of {}", "would call off the retirement of {}")
# The same write, for a machine whose mark someone else has begun to take off.
ABANDONED = Action("rolled_back", "gave up the retirement of {}", "would give up the retirement of {}")

_DUE = "Due"
_CALLED_OFF = ("CalledOff", "This run has called its retirement off. The next one tries again")
_TAINT_REMOVED = "TaintRemoved", "Someone removed the taint during this run. The next one tries again"
# No user's disruption_taint is likely to have this owner, and so to release our taint as its own.
_OWNER = "nodeops.karpenter/retirement"


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    rules: tuple[Rule, ...]

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(Selection.parse(params), ControlOptions.parse(params), rules.parse("rules", params["rules"]))


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet, residents = Plan(then=Then.READ_AGAIN), Fleet(snapshot), Residents(snapshot, may_use_cache=True)
    progress = snapshot.progress
    selected = options.selection.machines(fleet, result)
    result.examined = {machine.claim_subject.key for machine in selected if machine.managed}
    for rule in options.rules:
        warn_of_unknown_pools(fleet, result, f"{rule.label}.node_pools", rule.selection.node_pools or ())

    unmarked = _unmarked_by_others(result, snapshot, selected)
    retired = [progress.subjects[key] for key in progress.done[RETIRED]]
    assessor = Assessor(fleet, residents, Control(fleet, result, options.control), options.rules, retired)
    assessment = assessor.assess(selected, unmarked | progress.failed.everything(), may_read_pods=True)
    result.returned = {"rules": [_describe(fleet, rule, assessment, selected) for rule in options.rules]}
    warn_of_void_protections(result, residents, (finding.machine for finding in assessment.findings.values()))

    # Passes that stand back for each other would otherwise mark and withdraw in step, for ever.
    called_off = progress.attempted[MARKED] & progress.done[WITHDRAWN]
    for finding in assessment.findings.values():
        if finding.causes:
            until = optional_time(finding.causes[0].until)
            result.waiting.append(
                held(finding.machine.claim_subject, finding.causes, rule=finding.rule.name, until=until)
            )
        elif _is_marked(finding.machine):
            result.add(_retirement(fleet, finding))
        elif finding.machine.claim_subject.key in called_off:
            result.waiting.append(Waiting(finding.machine.claim_subject, *_CALLED_OFF))
        else:
            result.add(_marking(fleet, finding))
            result.later.append(_retirement(fleet, finding))
    # Until these have landed, another pass may still act on their marks.
    if withdrawals := _withdrawals(snapshot, selected, assessment, unmarked):
        result.changes, result.later = withdrawals, result.changes + result.later
    return result


def _unmarked_by_others(result: Plan, snapshot: Snapshot, selected: list[Machine]) -> set[Key]:
    """Marking these again would start a fight with a pass that has other rules."""
    marked = snapshot.progress.done[MARKED] - snapshot.progress.attempted[WITHDRAWN] - snapshot.progress.done[RETIRED]
    lost = [m for m in selected if m.claim_subject.key in marked and not _is_marked(m) and not m.leaving]
    result.waiting += [Waiting(machine.claim_subject, *_TAINT_REMOVED) for machine in lost]
    return {machine.claim_subject.key for machine in lost}


def _is_marked(machine: Machine) -> bool:
    is_announced = machine.claim is not None and keys.RETIRING_ANNOTATION in objects.annotations_of(machine.claim)
    return is_announced and machine.is_tainted_by_us


def _marking(fleet: Fleet, finding: Finding) -> Change:
    machine = finding.machine
    node, claim = machine.node or {}, machine.claim or {}
    tainted = node
    if not machine.is_tainted_by_us:
        tainted = ownership.with_our_taint(node, _OWNER, keys.RETIRING_TAINT, fleet.now)
    note = json.dumps({"rule": finding.rule.name, "time": format_time(fleet.now)})
    operations = differing(
        Patch(NODES, node, tainted),
        Patch(sources.NODE_CLAIMS, claim, objects.with_annotation(claim, keys.RETIRING_ANNOTATION, note)),
    )
    return Change(machine.claim_subject, MARKED, _DUE, _why(fleet, finding), operations)


def _retirement(fleet: Fleet, finding: Finding) -> Change:
    operations = (Delete(sources.NODE_CLAIMS, finding.machine.claim or {}),)
    event = Event("Normal", "Retired")
    return Change(finding.machine.claim_subject, RETIRED, _DUE, _why(fleet, finding), operations, event)


def _why(fleet: Fleet, finding: Finding) -> str:
    age = format_age(fleet.now - finding.machine.created)
    return f"Node {finding.machine.node_name} is due under rule {finding.rule.name}, at an age of {age}"


def _withdrawals(
    snapshot: Snapshot, selected: list[Machine], assessment: Assessment, unmarked: set[Key]
) -> list[Change]:
    withdrawals = []
    for machine in selected:
        if not machine.retiring or machine.leaving:
            continue
        finding = assessment.findings.get(machine.key)
        if machine.claim_subject.key in unmarked:
            withdrawals.append(_withdrawal(machine, *_TAINT_REMOVED)._replace(action=ABANDONED))
        elif machine.claim_subject.key in snapshot.progress.failed.everything():
            withdrawals.append(_withdrawal(machine, "WriteFailed", "A write to it failed"))
        elif finding is None:
            withdrawals.append(_withdrawal(machine, "NotDue", "No rule finds it due"))
        elif finding.causes:
            withdrawals.append(_withdrawal(machine, finding.causes[0].reason, finding.causes[0].message))
    return [change for change in withdrawals if change.subject.key not in snapshot.progress.failed[change.action]]


def _withdrawal(machine: Machine, reason: str, message: str) -> Change:
    patches = []
    if machine.claim:
        unannounced = objects.without_annotation(machine.claim, keys.RETIRING_ANNOTATION)
        patches.append(Patch(sources.NODE_CLAIMS, machine.claim, unannounced))
    if machine.node:
        mark = ownership.read(machine.node)
        is_our_mark = mark is not None and mark.key == keys.RETIRING_TAINT
        node = ownership.without_our_taint(machine.node) if is_our_mark else machine.node
        patches.append(Patch(NODES, machine.node, ownership.without_taint(node, keys.RETIRING_TAINT)))
    event = Event("Warning", "RetirementCalledOff")
    return Change(machine.claim_subject, WITHDRAWN, reason, message, differing(*patches), event)


def _describe(fleet: Fleet, rule: Rule, assessment: Assessment, selected: list[Machine]) -> Object:
    pools = {machine.node_pool for machine in selected if machine.node_pool}
    if rule.selection.node_pools is not None:
        pools = {pool for pool in pools if pool.lower() in rule.selection.node_pools}
    return {
        "name": rule.name,
        "due": assessment.due[rule.name],
        "in_flight": len([machine for pool in pools for machine in fleet.by_pool[pool] if is_in_flight(machine)]),
        "window_open": rule.window is None or rule.window.is_open(fleet.now),
        "next_window": optional_time(rule.window.next_opening(fleet.now)) if rule.window else None,
    }


STEP = Step(
    name="retirement",
    arguments={**selection.ARGUMENTS, "rules": {"type": "raw", "required": True}},
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
)
