"""Pause pools, or the whole cluster, and end the pause."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import Failure, InvalidOption
from .._common.parsing import AnyCase
from .._common.prose import shortened, some
from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Plan
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, pauses, sources
from .._karpenter.fleet import Fleet
from .._karpenter.pauses import LONGEST_REASON, Pause, Pauses
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .selection import NAMES, Selection

PAUSED = Action("paused", "paused {}", "would pause {}")
RESUMED = Action("resumed", "resumed {}", "would resume {}")


class Options(NamedTuple):
    selection: Selection
    present: bool
    reason: str
    duration: timedelta | None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        # In an incident, a pause must not fail for want of a reason.
        reason = shortened(params["reason"] or "", LONGEST_REASON) or pauses.NO_REASON
        duration = parsing.optional_duration("duration", params["duration"])
        return cls(Selection.parse(params), params["state"] == "present", reason, duration)

    @property
    def is_for_the_cluster(self) -> bool:
        return self.selection.node_pools is None and self.selection.node_classes is None


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    pools = _selected_pools(fleet, options)
    result.examined = {claims.pool_subject(pool).key for pool in pools}
    if options.present:
        _pause(result, fleet, pools, options)
    else:
        _resume(result, fleet, pools)
    return result


def _selected_pools(fleet: Fleet, options: Options) -> list[Object]:
    selection = options.selection
    if options.present and not fleet.pools:
        raise Failure("Nothing is paused, since there is no NodePool to write the pause to. Stop the schedule instead.")
    if unknown := (selection.node_pools or frozenset()) - set(map(objects.name, fleet.pools)):
        raise InvalidOption("node_pools", f"no NodePool is called {some(sorted(unknown))}. Nothing was changed.")
    pools = [
        pool
        for pool in fleet.pools
        if selection.admits((), objects.name(pool)) and selection.admits_class(claims.pool_class(pool))
    ]
    if options.present and not pools:
        raise Failure("Nothing is paused, since node_pools and node_classes select no NodePool.")
    return pools


def _pause(result: Plan, fleet: Fleet, pools: list[Object], options: Options) -> None:
    until = fleet.snapshot.progress.started + options.duration if options.duration else None
    pause = Pause(options.reason, until.replace(microsecond=0) if until else None, options.is_for_the_cluster)
    message = pause.explain(fleet.now)
    for pool in pools:
        operations = differing(Patch(sources.NODE_POOLS, pool, pauses.with_pause(pool, pause, fleet.now)))
        preview = message.replace(" is paused ", " would be paused ", 1)
        result.add(Change(claims.pool_subject(pool), PAUSED, "Paused", message, operations, preview=preview))


def _resume(result: Plan, fleet: Fleet, pools: list[Object]) -> None:
    message, preview = "Its pause has ended", "Its pause would end"
    others = [pool for pool in fleet.pools if pool not in pools]
    if pools and Pauses(others, fleet.now).of_cluster:
        result.warn("The whole cluster is still paused. To end that, give state=absent without node_pools.")
        message = preview = "The cluster's pause still holds it"
    for pool in pools:
        operations = differing(Patch(sources.NODE_POOLS, pool, pauses.without_pause(pool)))
        result.add(Change(claims.pool_subject(pool), RESUMED, "Resumed", message, operations, preview=preview))


STEP = Step(
    name="pause",
    arguments={
        "node_pools": NAMES,
        "node_classes": NAMES,
        "state": {"type": "str", "choices": AnyCase(["present", "absent"]), "default": "present"},
        "reason": {"type": "str"},
        "duration": {"type": "str"},
    },
    parse=Options.parse,
    reads=(sources.NODE_POOLS,),
    plan=plan,
)
