"""Mark a registered claim as initialized once its Node is fit for pods."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Plan, Waiting
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, keys, launches, sources
from .._karpenter.fleet import Fleet
from .._karpenter.readiness import initialized_condition
from .._kubernetes import conditions, objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES
from . import claim_status, recreated, selection
from .control import DEFER_ARGUMENTS, Control, ControlOptions
from .selection import Selection

INITIALIZED = Action("initialized", "initialized {}", "would initialize {}")
RESTORED = Action("restored", "restored the Node's label for {}", "would restore the Node's label for {}")


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(Selection.parse(params), ControlOptions.parse(params))


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    selected = options.selection.claims(fleet, result)
    for claim in selected:
        if conditions.read(claim, keys.INITIALIZED).status != conditions.UNKNOWN:
            claim_status.refresh(result, claim, keys.INITIALIZED, fleet.now)
        elif conditions.is_true(claim, keys.REGISTERED):
            _decide(result, fleet, claim)
    initialized = [
        claim
        for claim in selected
        if conditions.is_true(claim, keys.INITIALIZED) and not launches.is_being_handed_back(claim)
    ]
    for claim, node in recreated.lacking(fleet, initialized, keys.INITIALIZED_LABEL):
        _restore(result, claim, node)
    Control(fleet, result, options.control).defer(selected)
    return result


def _decide(result: Plan, fleet: Fleet, claim: Object) -> None:
    nodes = fleet.live_nodes_of(claim)
    condition = initialized_condition(claim, nodes)
    patch = claim_status.condition_patch(claim, condition, fleet.now)
    if condition.status != conditions.TRUE:
        claim_status.keep_waiting(result, patch, condition)
        return
    message = f"Node {objects.name(nodes[0])} passes every check"
    operations = differing(_labelling(nodes[0]), patch)
    result.add(Change(claims.subject(claim), INITIALIZED, condition.reason, message, operations))


def _restore(result: Plan, claim: Object, node: Object) -> None:
    """Initialized is final, so a re-created Node only gets its label back, once it passes the checks again."""
    condition = initialized_condition(claim, [node])
    if condition.status != conditions.TRUE:
        result.waiting.append(Waiting(claims.subject(claim), condition.reason, condition.message))
    elif keys.REGISTERED_LABEL in objects.labels(node):
        message = f"Node {objects.name(node)} was created again, and passes every check"
        result.add(Change(claims.subject(claim), RESTORED, "NodeRecreated", message, (_labelling(node),)))


def _labelling(node: Object) -> Patch:
    return Patch(NODES, node, objects.with_label(node, keys.INITIALIZED_LABEL, "true"))


STEP = Step(
    name="initialization",
    arguments={**selection.ARGUMENTS, **DEFER_ARGUMENTS},
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS,),
    plan=plan,
)
