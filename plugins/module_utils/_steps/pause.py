"""Pause pools, or the whole cluster, and end the pause."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from itertools import count
from typing import Any, NamedTuple

from .._common import parsing
from .._common.clock import LATEST
from .._common.errors import Failure, InvalidOption
from .._common.grouping import grouped
from .._common.parsing import AnyCase
from .._common.prose import shortened, some
from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Plan, Record, Subject, Then
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, pauses, sources
from .._karpenter.fleet import Fleet
from .._karpenter.pauses import LONGEST_REASON, PAUSES, Pause
from .._kubernetes import objects
from .._ledger import history
from . import upkeep
from .control import ControlOptions
from .selection import NAMES, Selection

PAUSED = Action("paused", "paused {}", "would pause {}")
RESUMED = Action("resumed", "resumed {}", "would resume {}")

_CLUSTER = Subject("Cluster", "cluster", "")
_BEYOND_A_PAUSE = "No pause stops Karpenter's expiry, an interruption, or a drain that Karpenter has begun"
# Beyond so many, the pauses of the same reach become one, so that the ledger always has room for another.
_MOST_PAUSES = 200


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    present: bool
    reason: str
    duration: timedelta | None
    stop_karpenter: bool

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        # In an incident, a pause must not fail for want of a reason.
        reason = shortened(params["reason"] or "", LONGEST_REASON) or pauses.NO_REASON
        duration = parsing.optional_duration("duration", params["duration"])
        present = params["state"] == "present"
        return cls(
            Selection.parse(params), ControlOptions.parse(params), present, reason, duration, params["stop_karpenter"]
        )


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(then=Then.READ_AGAIN), Fleet(snapshot)
    pools = _selected_pools(fleet, options)
    result.examined = {subject.key for subject in _subjects(pools)}
    if sources.NODE_CLAIMS.kind in snapshot.missing_kinds:
        result.warn(
            "This cluster has no NodeClaim CRD, so a pause holds only maintenance. Check that it is the right one"
        )
    if not options.present:
        _resume(result, fleet, pools)
    elif not snapshot.progress.done[PAUSED]:
        _pause(fleet, pools, options)
    if options.present:
        unstopped = _BEYOND_A_PAUSE if options.stop_karpenter else "This pause does not stop Karpenter"
        result.returned["not_stopped"] = unstopped
    result.add(fleet.ledger.change())
    # The pause holds from the first write, whatever becomes of the many that follow.
    if not result.changes:
        upkeep.follow_pauses(result, fleet, options.control)
    return result


def _selected_pools(fleet: Fleet, options: Options) -> tuple[str, ...]:
    """None for the cluster."""
    selection = options.selection
    if selection.node_pools is None and selection.node_classes is None:
        return ()
    classes = {claims.pool_name(claim): claims.node_class(claim) for claim in fleet.claims}
    classes |= {objects.name(pool): claims.pool_class(pool) for pool in fleet.pools}
    known = classes.keys() | {pool for pause in fleet.ledger[PAUSES].values() for pool in pause.node_pools}
    was_known = fleet.snapshot.progress.attempted
    if not was_known and (unknown := (selection.node_pools or frozenset()) - set(map(str.lower, known))):
        raise InvalidOption("node_pools", f"no pool is called {some(sorted(unknown))}. Nothing was changed.")
    pools = [
        name
        for name in sorted(known)
        if name and selection.admits((), name) and selection.admits_class(classes.get(name))
    ]
    if not pools and not was_known:
        raise Failure(
            f"Nothing is {'paused' if options.present else 'resumed'}, since "
            "node_pools and node_classes select no pool."
        )
    return tuple(pools or sorted(selection.node_pools or ["(none)"]))


def _pause(fleet: Fleet, pools: tuple[str, ...], options: Options) -> None:
    ledger, started = fleet.ledger, fleet.snapshot.progress.started
    until = (started + options.duration).replace(microsecond=0) if options.duration else None
    pause = Pause(options.reason, pools, started, until, history.user(fleet.snapshot), options.stop_karpenter)
    key = _free_key(fleet)
    for other_key, other in ledger[PAUSES].items():
        if other.is_on(fleet.now) and other._replace(since=started, until=until) == pause:
            if (other.until or LATEST) >= (until or LATEST):
                return
            key, pause = other_key, other._replace(until=until)
    ledger.put(PAUSES, key, pause)
    if len(ledger[PAUSES]) >= _MOST_PAUSES:
        _merge_alike(fleet)
    for subject in _subjects(pools):
        record = Record(PAUSED.name, options.reason, subject.node_pool)
        ledger.note(Change(subject, PAUSED, "Paused", f"A pause {pause.terms(fleet.now)}", (), record=record))


def _merge_alike(fleet: Fleet) -> None:
    stored = dict(fleet.ledger.edited(PAUSES))
    for keys in grouped(stored, lambda key: (stored[key].node_pools, stored[key].stop_karpenter)).values():
        longest = max(keys, key=lambda key: stored[key].until or LATEST)
        for key in set(keys) - {longest}:
            fleet.ledger.drop(PAUSES, key)


def _resume(result: Plan, fleet: Fleet, pools: tuple[str, ...]) -> None:
    ledger, now = fleet.ledger, fleet.now
    resumed: dict[Subject, str] = {}
    for key, pause in ledger[PAUSES].items():
        ending = tuple(pool for pool in pause.node_pools if not pools or pool in pools)
        if not pause.is_on(now) or (pools and not ending):
            continue
        ledger.put(PAUSES, key, pause._replace(node_pools=ending, until=now))
        if rest := tuple(pool for pool in pause.node_pools if pool not in ending):
            ledger.put(PAUSES, _free_key(fleet), pause._replace(node_pools=rest))
        resumed |= dict.fromkeys(_subjects(ending), pause.reason)
    upkeep.forget_ended_pauses(fleet)
    still = ""
    if pools and any(pause.cluster for pause in fleet.pauses.all):
        result.warn("The whole cluster is still paused. To end that, give state=absent without node_pools.")
        still = ". The cluster's pause still holds it"
    for subject, reason in resumed.items():
        record = Record(RESUMED.name, reason, subject.node_pool)
        ledger.note(Change(subject, RESUMED, "Resumed", f"The pause was for: {reason}{still}", (), record=record))
    for pool in fleet.pools:
        if not pools or objects.name(pool) in pools:
            after = pauses.without_annotation(pool, now, keep_the_clusters=bool(pools))
            record = Record(RESUMED.name, "annotation", objects.name(pool))
            operations = differing(Patch(sources.NODE_POOLS, pool, after))
            result.add(
                Change(
                    claims.pool_subject(pool),
                    RESUMED,
                    "Resumed",
                    f"The pause was an annotation{still}",
                    operations,
                    record=record,
                )
            )


def _subjects(pools: tuple[str, ...]) -> list[Subject]:
    return [Subject("NodePool", name, name) for name in pools] or [_CLUSTER]


def _free_key(fleet: Fleet) -> str:
    return next(key for key in map(str, count(1)) if key not in fleet.ledger.edited(PAUSES))


STEP = Step(
    name="pause",
    arguments={
        "node_pools": NAMES,
        "node_classes": NAMES,
        "controlled_node_classes": NAMES,
        "state": {"type": "str", "choices": AnyCase(["present", "absent"]), "default": "present"},
        "reason": {"type": "str"},
        "duration": {"type": "str"},
        "stop_karpenter": {"type": "bool", "default": True},
    },
    parse=Options.parse,
    reads=(),
    plan=plan,
    needs_claims=False,
)
