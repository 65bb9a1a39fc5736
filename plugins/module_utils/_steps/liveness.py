"""Delete claims that ran out of time to launch, register or initialize."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._common import parsing
from .._common.clock import format_duration
from .._common.grouping import grouped
from .._engine.plan import Action, Change, Event, Plan, Waiting
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, keys, launches, leaving, sources
from .._karpenter.deadlines import KARPENTER_TTL, Deadline, Timeouts
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._karpenter.readiness import initialized_condition
from .._kubernetes import conditions, objects
from .._kubernetes.conditions import FALSE, TRUE
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES
from . import deletions, pool_health, selection
from .control import DEFER_ARGUMENTS, Control, ControlOptions, left_to
from .selection import Selection, warn_of_unknown_pools

DELETED = Action("deleted", "deleted {}", "would delete {}")

TTL_ARGUMENTS: dict[str, Object] = {"ttl": {"type": "str"}, "pool_ttls": {"type": "dict"}}
_TIME_IS_UP = {"ttl_left": 0}
_UNTRIED = "AwaitingLaunch", "The role machines has not run the launch file for it yet"


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    timeouts: Timeouts
    max_deletions: int
    approval: deletions.Approval
    # The claims that the role machines launches.
    machines: Selection | None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        max_deletions = parsing.bounded("max_deletions", params["max_deletions"], 0)
        return cls(
            Selection.parse(params),
            ControlOptions.parse(params),
            parse_timeouts(params),
            max_deletions,
            deletions.Approval.parse(params),
            Selection.parse(params["machines"]) if params["machines"] else None,
        )


class _Expired(NamedTuple):
    claim: Object
    deadline: Deadline


def parse_timeouts(params: Mapping[str, Any]) -> Timeouts:
    return Timeouts(
        parsing.optional_duration("ttl", params["ttl"]),
        parsing.durations_by_pool("pool_ttls", params["pool_ttls"]),
        parsing.optional_duration("launch_ttl", params.get("launch_ttl")),
        parsing.optional_duration("initialization_ttl", params.get("initialization_ttl")),
        parsing.durations_by_pool("pool_initialization_ttls", params.get("pool_initialization_ttls")),
    )


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot)
    control = Control(fleet, result, options.control)
    running = _running_clocks(result, fleet, control, options)
    if not snapshot.progress.attempted:
        _warn_of_idle_options(result, fleet, control, options.timeouts)
    now = fleet.now
    if any(not deadline.left(now) for _claim, deadlines in running for deadline in deadlines):
        # No lock covers a Node that joins late, so the Nodes are the last list before the deletes.
        control.need(after=sources.NODE_CLAIMS)
        snapshot.fresh(NODES, after=sources.NODE_CLAIMS)
        now = snapshot.read_at(NODES)

    expired = []
    for claim, deadlines in running:
        judgement = _judge(fleet, claim, deadlines, now, options.approval)
        if isinstance(judgement, Deadline):
            expired.append(_Expired(claim, judgement))
        elif judgement is not None:
            result.waiting.append(judgement)

    progress = snapshot.progress
    room = max(0, options.max_deletions - len(progress.done[DELETED]) - len(progress.uncertain[DELETED]))
    queue = _in_order(expired, snapshot)
    deletions.in_batches(result, _deletions(fleet, control, queue[:room]))
    limit = f"max_deletions ({options.max_deletions})"
    for claim, _deadline in queue[room:]:
        message = f"Its time is up, but this pass has reached {limit}"
        warning = f"{limit} is reached, so these expired NodeClaims wait for a later pass"
        result.waiting.append(Waiting(claims.subject(claim), "MaxDeletionsReached", message, _TIME_IS_UP, warning))
    return result


def _running_clocks(
    result: Plan, fleet: Fleet, control: Control, options: Options
) -> list[tuple[Object, list[Deadline]]]:
    """Each claim that has deadlines of ours to meet. One that is excused from them is noted as waiting."""
    timed = [(claim, options.timeouts.running(claim)) for claim in options.selection.claims(fleet, result)]
    timed = [(claim, deadlines) for claim, deadlines in timed if deadlines]
    to_launch = options.machines.every_claim(fleet, Plan()) if options.machines and timed else []
    queued = set(map(objects.uid, to_launch))
    running = []
    for claim, deadlines in timed:
        binding, excuse = _binding(claim, deadlines, control.of_claim(claim), is_queued=objects.uid(claim) in queued)
        if binding:
            running.append((claim, binding))
        else:
            result.waiting.append(Waiting(claims.subject(claim), *excuse))
    return running


def _binding(
    claim: Object, deadlines: list[Deadline], controller: str | None, *, is_queued: bool
) -> tuple[list[Deadline], tuple[str, str]]:
    """The deadlines that hold for it, and why the others do not."""
    chosen = [deadline for deadline in deadlines if not deadline.is_default]
    if controller:
        return chosen, left_to(controller)
    if _is_untried(claim) and is_queued:
        return [], _UNTRIED
    # The finalizer of a claim that has no controller is from the role machines, in some other run.
    return chosen if _is_untried(claim) and claims.has_finalizer(claim) else deadlines, _UNTRIED


def _is_untried(claim: Object) -> bool:
    return not (launches.is_taken_on(claim) or claims.provider_id(claim) or conditions.is_true(claim, keys.LAUNCHED))


def _in_order(expired: list[_Expired], snapshot: Snapshot) -> list[_Expired]:
    """The oldest first. A pool in which deletes are being refused goes last, so that it starves no other."""
    failed = snapshot.progress.failed[DELETED]
    refusing = {claims.pool_name(one.claim) for one in expired if claims.subject(one.claim).key in failed}
    return sorted(
        (one for one in expired if claims.subject(one.claim).key not in failed),
        key=lambda one: (
            claims.pool_name(one.claim) in refusing,
            one.deadline.since,
            objects.created(one.claim),
            objects.name(one.claim),
        ),
    )


def _judge(
    fleet: Fleet, claim: Object, deadlines: list[Deadline], now: datetime, approval: deletions.Approval
) -> Deadline | Waiting | None:
    """The deadline that the claim is to be deleted for, or why it waits, or None if no clock is running."""
    subject = claims.subject(claim)
    spared = None
    for deadline in deadlines:
        if deadline.left(now):
            continue
        if reprieve := _reprieve(fleet, claim, deadline):
            spared = Waiting(subject, reprieve[0], f"Its time is up, but it is spared: {reprieve[1]}", _TIME_IS_UP)
        elif pause := deletions.paused(fleet, subject, claim, *fleet.nodes_of(claim)):
            return pause._replace(details=_TIME_IS_UP)
        elif unplanned := approval.objection(Machine(None, claim)):
            return Waiting(subject, unplanned.reason, f"Its time is up, but {unplanned.message}", _TIME_IS_UP)
        else:
            return deadline
    upcoming = [deadline for deadline in deadlines if deadline.left(now)]
    if not upcoming:
        return spared
    first = min(upcoming, key=lambda deadline: deadline.end)
    left = first.left(now)
    message = f"{format_duration(left)} left to become {first.condition}"
    return Waiting(subject, "WithinTTL", message, {"ttl_left": int(left.total_seconds())})


def _reprieve(fleet: Fleet, claim: Object, deadline: Deadline) -> tuple[str, str] | None:
    """Why a claim is spared, as one that may only be waiting for our next pass is."""
    if shared := deletions.shared_machine(fleet, claim):
        return shared
    registered = conditions.read(claim, keys.REGISTERED)
    if registered.reason == "ProviderIDInUse":
        return registered.reason, "it has been waiting for another claim's machine"
    if deadline.condition == keys.INITIALIZED:
        passes = initialized_condition(claim, fleet.live_nodes_of(claim)).status == TRUE
        return ("NodeIsReady", "it passes the initialization checks") if passes else None
    nodes = fleet.nodes_joined_for(claim)
    if deadline.condition == keys.REGISTERED and registered.status == FALSE:
        nodes = [node for node in nodes if deletions.is_namesake(node, claim)]
    return ("NodeHasJoined", f"Node {objects.name(nodes[0])} has joined") if nodes else None


def _deletions(fleet: Fleet, control: Control, expired: list[_Expired]) -> list[Change]:
    # A claim that timed out initializing did register, so it says nothing against its pool.
    blaming = [one for one in expired if one.deadline.condition != keys.INITIALIZED and fleet.pool_of(one.claim)]
    pool_changes: dict[str, Change | None] = {}
    for name, of_pool in grouped(blaming, lambda one: claims.pool_name(one.claim)).items():
        timeouts = [
            pool_health.Timeout(claim, deadline.end, bool(control.of_claim(claim))) for claim, deadline in of_pool
        ]
        change = pool_health.after_timeouts(fleet, fleet.pool(name) or {}, timeouts)
        pool_changes |= {objects.uid(one.claim): change for one in of_pool}
    return [_deletion(fleet, control, one, pool_changes.get(objects.uid(one.claim))) for one in expired]


def _deletion(fleet: Fleet, control: Control, expired: _Expired, pool_change: Change | None) -> Change:
    claim, deadline = expired
    cause = conditions.read(claim, deadline.condition).reason
    message = f"Not {deadline.condition} within {format_duration(deadline.ttl)}" + (f" ({cause})" if cause else "")
    operations = leaving.deleting(claim, deadline.reason, fleet.now, is_controlled=bool(control.of_claim(claim)))
    record = Machine(None, claim).record(DELETED.name, deadline.reason)
    event = Event("Warning", deadline.reason)
    return Change(claims.subject(claim), DELETED, deadline.reason, message, operations, event, pool_change, record)


def _warn_of_idle_options(result: Plan, fleet: Fleet, control: Control, timeouts: Timeouts) -> None:
    warn_of_unknown_pools(fleet, result, "pool_ttls", timeouts.pool_ttls)
    warn_of_unknown_pools(fleet, result, "pool_initialization_ttls", timeouts.pool_initialization_ttls)
    ttls = {"ttl": timeouts.ttl, **{f"pool_ttls[{pool}]": ttl for pool, ttl in timeouts.pool_ttls.items()}}
    too_long = [option for option, ttl in ttls.items() if ttl and ttl > KARPENTER_TTL]
    if too_long and control.covers_every_claim:
        result.warn("Karpenter is running and deletes at 15m itself, so these longer TTLs have no effect", *too_long)


STEP = Step(
    name="liveness",
    arguments={
        **selection.ARGUMENTS,
        **DEFER_ARGUMENTS,
        **TTL_ARGUMENTS,
        **deletions.APPROVAL_ARGUMENTS,
        "machines": {
            "type": "dict",
            "options": dict.fromkeys(("names", "node_pools", "label_selectors"), selection.NAMES),
        },
        "launch_ttl": {"type": "str"},
        "initialization_ttl": {"type": "str"},
        "pool_initialization_ttls": {"type": "dict"},
        "max_deletions": {"type": "int", "default": 100},
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS,),
    plan=plan,
)
