"""Hand out the claims that need a machine, and record what became of each launch."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import InvalidOption
from .._common.parsing import shown
from .._common.prose import shortened
from .._engine.operations import Patch, differing
from .._engine.plan import Action, Change, Event, Plan, Subject, Then, Waiting
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, keys, launches, status
from .._karpenter.fleet import Fleet
from .._karpenter.sources import CLAIM_REQUIREMENTS, NODE_CLAIMS
from .._kubernetes import conditions, objects, taints
from .._kubernetes.conditions import UNKNOWN, Condition
from .._kubernetes.objects import Object, edited, field
from .._kubernetes.sources import NODES
from .._ledger import ledger
from . import claim_status, hosts, selection
from .control import Control, ControlOptions, left_to
from .hosts import HOSTS, Host, Rack
from .selection import Selection

STARTED = Action("started", "started the launch of {}", "would start the launch of {}")
LAUNCHED = Action("launched", "recorded the launch of {}", "would record the launch of {}")
LAUNCH_FAILED = Action("launch_failed", "recorded a failed launch on {}", "would record a failed launch on {}")
RETRIED = Action("host_retried", "gave {} another chance", "would give {} another chance")

NO_FREE_HOST = "NoFreeHost"

# termination counts launch_timeout from the attempt's start, so a claim that was queued this long is marked anew.
_ATTEMPT_IS_FRESH_FOR = timedelta(minutes=1)
_LONGEST_PROVIDER_ID = 1024
_LONGEST_ERROR = 600
_MOST_ONE_BY_ONE = 20


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    uids: frozenset[str] | None
    launched: Mapping[str, str]
    errors: Mapping[str, str]
    servers: hosts.Servers | None
    retry_hosts: frozenset[str]
    launch_timeout: timedelta

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        servers = hosts.parse(params["hosts"])
        launched = {
            _uid(uid): "" if servers is not None and parsing.is_blank(value) else parse_provider_id(uid, value)
            for uid, value in (params["launched"] or {}).items()
        }
        errors = {
            _uid(uid): shortened(str(message or ""), _LONGEST_ERROR) or "The launch failed"
            for uid, message in (params["launch_errors"] or {}).items()
        }
        if both := launched.keys() & errors.keys():
            raise InvalidOption("launch_errors", f"{shown(min(both))} is in launched too.")
        return cls(
            Selection.required(params),
            ControlOptions.parse(params),
            parsing.names(params["uids"]),
            launched,
            errors,
            servers,
            parsing.names(params["retry_hosts"]) or frozenset(),
            parsing.duration("launch_timeout", params["launch_timeout"]),
        )


def _uid(value: object) -> str:
    return str(value).strip().lower()


def parse_provider_id(uid: object, value: object) -> str:
    text = value.strip() if isinstance(value, str) else ""
    if len(text.split()) != 1 or not text.isprintable() or len(text) > _LONGEST_PROVIDER_ID:
        problem = f"{shown(value)}, given for {shown(uid)}, is not a provider ID, such as metal://rack-1/server-7."
        raise InvalidOption("launched", problem)
    return text


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(then=Then.READ_AGAIN), Fleet(snapshot)
    control = Control(fleet, result, options.control)
    rack = None if options.servers is None else Rack(fleet, options.servers, options.launch_timeout)
    if rack and options.uids is None:
        _review_hosts(result, fleet, rack, options.retry_hosts)
    ready = []
    # A call about some uids follows up an earlier one, which has warned of any slip in the selection.
    selected = options.selection.every_claim(fleet, result if options.uids is None else Plan())
    given_out: dict[str, Object] = {}
    for claim in selected:
        uid = objects.uid(claim)
        if options.uids is not None and uid not in options.uids:
            continue
        result.examined.add(claims.subject(claim).key)
        if not _has_work(claim, options):
            continue
        if controller := control.of_claim(claim):
            result.waiting.append(Waiting(claims.subject(claim), *left_to(controller)))
        elif uid in options.launched:
            _record(result, fleet, claim, _named_machine(rack, options, uid), given_out)
        elif claims.provider_id(claim):
            # A run was killed between its two writes, or another pass succeeded where this one failed.
            result.add(_success(fleet, claim, claims.provider_id(claim)))
        elif uid in options.errors:
            result.add(_failure(fleet, claim, options.errors[uid], launches.contested_id(claim)))
        elif (
            rack is None or _has_a_host(result, fleet, rack, claim, may_reserve=options.uids is None)
        ) and _is_started(result, fleet, claim):
            ready.append(claim)
    result.returned |= {"to_launch": _entries(fleet, rack, ready), "to_terminate": _orphans(fleet, rack, options)}
    result.hands_out = bool(ready or result.returned["to_terminate"])
    result.add(fleet.ledger.change())
    for orphan in result.returned["to_terminate"]:
        text = "These machines lost their claim while they were launched, and are to be terminated"
        result.warn(text, orphan["provider_id"] or orphan["uid"])
    reported = options.launched.keys() | options.errors.keys()
    if unselected := [uid for uid in reported - set(map(objects.uid, selected)) if fleet.claim_by_uid(uid)]:
        result.warn("Nothing was recorded for these uids, since their NodeClaims are not selected", *sorted(unselected))
    return result


def _has_work(claim: Object, options: Options) -> bool:
    if objects.uid(claim) in options.launched:
        return True
    if claims.provider_id(claim):
        return launches.attempt_started(claim) is not None
    return objects.uid(claim) in options.errors or not (objects.is_deleting(claim) or launches.is_adopted(claim))


def _review_hosts(result: Plan, fleet: Fleet, rack: Rack, retry: frozenset[str]) -> None:
    for host, record in fleet.ledger[HOSTS].items():
        if host.lower() in retry and record.failures:
            rack[host] = record._replace(failures=0)
            fleet.ledger.note(Change(Subject("Host", host, ""), RETRIED, "Requested", "Its failures are forgotten", ()))
        elif host not in rack.servers and rack.servers and not record.uid:
            rack[host] = Host(attempts=rack.open_attempts(host))
    if unknown := retry - set(map(str.lower, rack.servers)):
        result.warn("retry_hosts: there is no host", *sorted(unknown))
    out_of_use = list(filter(rack.is_out_of_use, rack.servers))
    if out_of_use:
        result.warn(
            "These hosts failed twice in a row, and are not used until they are in machines_retry_hosts", *out_of_use
        )
    result.returned["hosts_out_of_use"] = out_of_use


def _has_a_host(result: Plan, fleet: Fleet, rack: Rack, claim: Object, *, may_reserve: bool) -> bool:
    uid, subject = objects.uid(claim), claims.subject(claim)
    if host := rack.reserved_for(uid):
        if host not in rack.servers:
            result.errors[subject] = "UnknownHost", f"Its host {host} is no longer in the inventory. Put it back"
        return host in rack.servers
    if not may_reserve:
        return False
    host = rack.free_for(subject.node_pool)
    if host is None:
        condition = Condition(keys.LAUNCHED, UNKNOWN, NO_FREE_HOST, rack.why_none_is_free(subject.node_pool))
        claim_status.keep_waiting(result, claim_status.condition_patch(claim, condition, fleet.now), condition)
    elif not fleet.ledger.start(HOSTS, host, Host(uid, subject.node_pool, failures=rack[host].failures)):
        result.waiting.append(Waiting(subject, *ledger.FULL, warning=ledger.FULL[1]))
    return False


def _named_machine(rack: Rack | None, options: Options, uid: str) -> str:
    host = rack.reserved_for(uid) if rack else None
    return options.launched.get(uid) or (hosts.provider_id(host) if host else "")


def _is_started(result: Plan, fleet: Fleet, claim: Object) -> bool:
    subject, progress = claims.subject(claim), fleet.snapshot.progress
    started = launches.attempt_started(claim)
    is_fresh = started is not None and progress.started - started < _ATTEMPT_IS_FRESH_FOR
    marked = claim if is_fresh else launches.with_attempt_started(claim, fleet.now)
    operations = differing(Patch(NODE_CLAIMS, claim, objects.with_finalizer(marked, keys.TERMINATION_FINALIZER)))
    result.add(Change(subject, STARTED, "NotLaunched", "It has no machine", operations))
    # A machine may be made only once the claim can no longer go without a trace.
    return not operations


def _entries(fleet: Fleet, rack: Rack | None, ready: list[Object]) -> list[Object]:
    views = [CLAIM_REQUIREMENTS.called(objects.name(claim)) for claim in ready]
    views = [CLAIM_REQUIREMENTS] if len(views) > _MOST_ONE_BY_ONE else views
    fleet.snapshot.need(*views)
    whole = {objects.uid(claim): claim for view in views for claim in fleet.snapshot.read(view)}
    return [_entry(claim, whole[objects.uid(claim)], rack) for claim in ready if objects.uid(claim) in whole]


def _entry(claim: Object, whole: Object, rack: Rack | None) -> Object:
    return {
        "node_claim": objects.name(claim),
        "uid": objects.uid(claim),
        "node_pool": claims.pool_name(claim) or None,
        "labels": objects.labels(claim),
        "requirements": field(whole, "spec", "requirements") or [],
        "resources": field(claim, "spec", "resources") or {},
        "taints": taints.of(claim),
        "host": rack.reserved_for(objects.uid(claim)) if rack else None,
    }


def _record(result: Plan, fleet: Fleet, claim: Object, provider_id: str, given_out: dict[str, Object]) -> None:
    subject, recorded = claims.subject(claim), claims.provider_id(claim)
    if not provider_id:
        result.errors[subject] = "UnknownHost", "No host is reserved for it, so its launch must name a provider ID"
        return
    if recorded not in ("", provider_id):
        message = f"It already has the provider ID {recorded}, so {provider_id} is not recorded. Release that machine"
        result.errors[subject] = "ProviderIDAlreadySet", message
        return
    holders = [*fleet.claims_with(provider_id), given_out.setdefault(provider_id, claim)]
    rival = next((other for other in holders if other is not claim), None)
    # No lock spans two claims. If another pass has just given out the same ID, this run takes its own write back.
    is_our_write = subject.key in fleet.snapshot.progress.done[LAUNCHED]
    may_change = not recorded or (is_our_write and not conditions.is_true(claim, keys.REGISTERED))
    if rival is None or not may_change:
        given_out[provider_id] = claim
        result.add(_success(fleet, claim, provider_id))
    elif provider_id == claims.provider_id(rival):
        message = f"The provider ID {provider_id} is that of NodeClaim {objects.name(rival)}"
        result.errors[subject] = "ProviderIDInUse", message
        result.add(_failure(fleet, claim, message, provider_id))


def _success(fleet: Fleet, claim: Object, provider_id: str) -> Change:
    launched = claim_status.with_condition(claim, conditions.true(keys.LAUNCHED), fleet.now)
    operations = differing(
        Patch(NODE_CLAIMS, claim, edited(launched, "status", providerID=provider_id)),
        Patch(NODE_CLAIMS, claim, launches.with_attempt_ended(claim, fleet.now)),
    )
    return Change(
        claims.subject(claim),
        LAUNCHED,
        keys.LAUNCHED,
        f"Its machine is {provider_id}",
        operations,
        Event("Normal", keys.LAUNCHED),
    )


def _failure(fleet: Fleet, claim: Object, message: str, contested: str) -> Change:
    condition = Condition(keys.LAUNCHED, UNKNOWN, "LaunchFailed", message)
    failed = status.with_message(claim_status.with_condition(claim, condition, fleet.now), condition)
    if conditions.read(claim, keys.LAUNCHED).reason == NO_FREE_HOST:
        failed = status.with_clock_restarted(failed, keys.LAUNCHED, fleet.now)
    operations = differing(
        Patch(NODE_CLAIMS, claim, edited(failed, "status", providerID=None)),
        Patch(NODE_CLAIMS, claim, launches.with_attempt_ended(claim, fleet.now, contested)),
    )
    event = Event("Warning", condition.reason)
    return Change(claims.subject(claim), LAUNCH_FAILED, condition.reason, message, operations, event)


def _orphans(fleet: Fleet, rack: Rack | None, options: Options) -> list[Object]:
    """The launches whose claim went, or was handed over, while they ran. Nothing else will clean up after them."""
    orphans = []
    for uid in (*options.launched, *options.errors):
        claim, provider_id = fleet.claim_by_uid(uid), options.launched.get(uid, "")
        if claim is not None and not conditions.is_true(claim, keys.INSTANCE_TERMINATING):
            continue
        # termination hands it over again once the pause has ended.
        if claim is not None and claims.has_finalizer(claim) and fleet.pause_over(claim):
            continue
        is_another_claims = any(other is not claim for other in fleet.claims_with(provider_id))
        if is_another_claims or _has_registered(fleet, uid, provider_id):
            continue
        if rack is None:
            orphans.append({"uid": uid, "provider_id": provider_id or None})
        elif host := rack.reserved_for(uid):
            # termination switches off the host of a claim that has gone, once it knows that no launch is running.
            rack[host] = rack[host]._replace(reason=rack[host].reason or hosts.CLAIM_GONE)
        elif (host := rack.named(provider_id, "")) and rack.is_free(host):
            # Another pass has freed the host while this launch was still switching it on.
            rack[host] = rack[host]._replace(uid=uid, reason=hosts.CLAIM_GONE)
    return orphans


def _has_registered(fleet: Fleet, uid: str, provider_id: str) -> bool:
    """Another pass was faster, so pods may be running there. termination drains that Node, and hands it over."""
    own = [node for node in fleet.nodes if uid in claims.owner_uids(node)]
    serving = fleet.live_nodes_with(provider_id)
    return any(map(claims.has_finalizer, own + serving))


STEP = Step(
    name="launch",
    arguments={
        **selection.ARGUMENTS,
        "uids": selection.NAMES,
        "launched": {"type": "dict"},
        "launch_errors": {"type": "dict"},
        "retry_hosts": selection.NAMES,
        **hosts.ARGUMENTS,
    },
    parse=Options.parse,
    reads=(NODE_CLAIMS, NODES),
    plan=plan,
)
