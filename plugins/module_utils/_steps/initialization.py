"""Mark a registered claim as initialized once its Node is fit for pods."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._model import conditions, keys, objects, sources
from .._model.objects import Object, edited
from .._model.plan import Change, Plan, Subject, Write, differing
from .._model.readiness import initialized_condition
from .._model.snapshot import Snapshot
from . import claim_status, leader
from .selection import Selection


class Options(NamedTuple):
    selection: Selection = Selection()
    defer_to_karpenter: bool = True

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(Selection.parse(params), params["defer_to_karpenter"])


def plan(snapshot: Snapshot, options: Options, now: datetime) -> Plan:
    result = Plan()
    for claim in options.selection.claims(snapshot, result):
        if conditions.read(claim, keys.INITIALIZED).status != conditions.UNKNOWN:
            claim_status.refresh(result, claim, keys.INITIALIZED, now)
        elif conditions.is_true(claim, keys.REGISTERED):
            _decide(result, claim, snapshot.live_nodes_of(claim), now)
    if options.defer_to_karpenter:
        leader.defer(snapshot, result, now)
    return result


def _decide(result: Plan, claim: Object, nodes: list[Object], now: datetime) -> None:
    condition = initialized_condition(claim, nodes)
    if condition.status != conditions.TRUE:
        claim_status.keep_waiting(result, claim, condition, now)
        return
    node = nodes[0]
    labelled = edited(node, "metadata", labels={**objects.labels(node), keys.INITIALIZED_LABEL: "true"})
    writes = differing(Write(sources.NODES, node, labelled), claim_status.condition_write(claim, condition, now))
    message = f"Node {objects.name(node)} passes every check"
    result.add(Change(Subject.of_claim(claim), "initialized", condition.reason, message, writes))
