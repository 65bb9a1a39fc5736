"""Describe every machine and pool. It plans no write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from typing import Any, NamedTuple

from ..._common import entries, parsing
from ..._common.clock import format_time, optional_time, speaking_in
from ..._common.errors import InvalidOption
from ..._common.prose import counted, shortened
from ..._engine.plan import Plan
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import budgets, keys, sources
from ..._karpenter.deadlines import Timeouts
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._karpenter.storage import Storage
from ..._kubernetes import conditions, objects
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODES, PDBS
from ..._ledger import history, store
from ..._outage.census import Census
from ..._outage.flights import FLIGHTS
from ..._outage.guard import warn_of_void_protections
from .. import selection, windows
from ..control import Control, ControlOptions
from ..liveness import TTL_ARGUMENTS, parse_timeouts
from ..repair import options as repair
from ..repair.step import Case, Examination
from ..retirement import options as retirement
from ..retirement import rules
from ..retirement.assessment import Finding
from ..retirement.rules import Rule
from ..retirement.step import ROLLS, Round
from ..selection import Selection, warn_of_unknown_pools
from . import groups
from .fields import FIELDS, WITH_PODS, Description, Surroundings
from .verdicts import Judge

_TROUBLED = ("Rejected", "NotReady", "NoNode", "Registering", "Initializing", "Deleting")
_UNTROUBLED = ("Tainted", "Ready", "Unmanaged")


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    timeouts: Timeouts
    rules: tuple[Rule, ...]
    fields: tuple[str, ...]
    limit: int | None
    repair: repair.Options | None
    owner: str | None
    zone: tzinfo

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        wanted = parsing.names(params["fields"])
        # retirement comes with retirement_rules, whatever the fields are.
        if wanted and (unknown := sorted(wanted - {*FIELDS, "retirement", "repair"})):
            raise InvalidOption("fields", f"{parsing.shown(unknown[0])} is none of {', '.join(FIELDS)}.")
        limit = params.get("limit")
        return cls(
            Selection.parse(params),
            ControlOptions.parse(params),
            parse_timeouts(params),
            rules.parse("retirement_rules", params.get("retirement_rules")),
            tuple(name for name in FIELDS if wanted is None or name in wanted or name == "name"),
            None if limit is None else parsing.bounded("limit", limit, 0),
            _parse_repair(params),
            params.get("owner"),
            windows.parse_zone("time_zone", (params.get("time_zone") or "UTC").strip()),
        )


def _parse_repair(params: Mapping[str, Any]) -> repair.Options | None:
    given = params.get("repair")
    if not given:
        return None
    defaults = {name: spec.get("default") for name, spec in repair.ARGUMENTS.items()}
    own = entries.fields("repair", given, list(defaults))
    return repair.Options.parse({**defaults, "controlled_node_classes": params.get("controlled_node_classes"), **own})


def plan(snapshot: Snapshot, options: Options) -> Plan:
    with speaking_in(options.zone):
        return _plan(snapshot, options)


def _plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet, residents = Plan(), Fleet(snapshot, tolerant=True), Residents(snapshot, may_use_cache=True)
    control = Control(fleet, result, options.control, only_reads=True)
    selected = options.selection.machines(fleet, result, read_only=True)
    has_verdicts = "verdict" in options.fields
    if has_verdicts:
        # Asked for together, since each would have a large fleet described again.
        snapshot.need(sources.LEADER_LEASES, history.HISTORY, sources.EVENTS, PDBS)
    if options.rules or not WITH_PODS.keys().isdisjoint(options.fields):
        _need_pods(residents, selected, options.selection)
    # A node's turn depends on the rest of its pool. A node whose pods were not read is taken to have no blocker.
    outlook = None
    if options.rules or (has_verdicts and fleet.ledger[FLIGHTS]):
        outlook = Round(
            fleet,
            retirement.Options(control=options.control, rules=options.rules, owner=options.owner),
            only_reads=True,
        )
    findings = outlook.assessment.findings if outlook else {}
    judge = Judge(fleet, residents, control, options.timeouts, outlook.queue.statuses if outlook else ())
    around = Surroundings(fleet, residents, Storage(snapshot), judge, options.timeouts, Census(fleet))
    cases = _repairs(fleet, options.repair)
    descriptions = [Description(machine, around) for machine in selected]
    if options.limit is not None:
        descriptions.sort(key=lambda description: _urgency(description, options.fields))

    nodes = [
        _entry(one, options.fields, findings.get(one.machine.key), cases.get(one.machine.uid))
        for one in descriptions[: options.limit]
    ]
    pools = [_describe_pool(fleet, around.census, name) for name in _pool_names(fleet, options.selection, selected)]
    cut = f"; listing the first {len(nodes)}" if len(nodes) < len(selected) else ""
    result.returned = {
        "msg": f"Found {counted(len(selected), 'node')} and {counted(len(pools), 'pool')}{cut}.",
        "time": format_time(fleet.now),
        "nodes": nodes,
        "node_pools": pools,
        "total": len(selected),
        "states": dict(Counter(description.state for description in descriptions)),
    }
    if has_verdicts:
        flying = outlook.describe() if outlook else {"rules": [], "in_flight": []}
        result.returned |= {
            "verdicts": groups.gather(descriptions, findings, fleet.now),
            "karpenter": control.karpenter,
            "rules": flying["rules"],
            "in_flight": [entry for entry in flying["in_flight"] if _is_about(options.selection, entry)],
            "rolls": _rolls(fleet),
            "history": _history(result, snapshot, options.selection)[: options.limit],
        }
    _warn(result, around, selected, options)
    return result


def _need_pods(residents: Residents, selected: list[Machine], chosen: Selection) -> None:
    if chosen == Selection():
        residents.need_all()
    else:
        residents.need(selected)


def _repairs(fleet: Fleet, options: repair.Options | None) -> dict[str, Case]:
    if options is None:
        return {}
    selected = [claim for claim in options.selection.every_claim(fleet, Plan()) if not objects.is_deleting(claim)]
    return {case.machine.uid: case for case in Examination(fleet, Plan(), options, only_reads=True).cases(selected)}


def _is_about(chosen: Selection, entry: Object) -> bool:
    return chosen.admits((entry["node"], entry["node_claim"]), entry["node_pool"] or "")


def _rolls(fleet: Fleet) -> list[Object]:
    rolls = [(owner, roll) for owner, roll in fleet.ledger[ROLLS].items() if not roll.is_forgotten(fleet.now)]
    return [
        {"owner": owner, "began": format_time(roll.began), "done": roll.done, "total": roll.total}
        for owner, roll in rolls
    ]


def _history(result: Plan, snapshot: Snapshot, chosen: Selection) -> list[Object]:
    """The newest first."""
    try:
        lines = history.read(snapshot)
    except store.Unusable as problem:
        result.warn(str(problem))
        return []
    listed = [
        {
            "time": format_time(line.time),
            "user": line.user,
            "action": line.action,
            "reason": line.reason,
            "node_pool": line.node_pool or None,
            "node_claim": line.claim or None,
            "node": line.node or None,
            "provider_id": line.provider_id or None,
        }
        for line in reversed(lines)
    ]
    # A pause of the cluster is about every pool.
    return [
        entry
        for entry in listed
        if _is_about(chosen, entry) or not (entry["node_pool"] or entry["node"] or chosen.names)
    ]


def _entry(description: Description, fields: tuple[str, ...], finding: Finding | None, case: Case | None) -> Object:
    entry = {name: FIELDS[name](description) for name in fields}
    if case:
        reason, message = (
            (case.hold.reason, case.hold.message) if case.hold else (None, "The next pass deletes its claim")
        )
        entry["repair"] = {"fault": case.fault.reason, "reason": reason, "message": shortened(message, 600)}
    if finding is None:
        return entry
    entry["retirement"] = {"rule": finding.rule.name, "reason": None, "message": "It is next", "until": None}
    if finding.causes:
        reason, _object, message, until, _pods = finding.causes[0]
        entry["retirement"] |= {"reason": reason, "message": shortened(message, 600), "until": optional_time(until)}
    return entry


def _knows_blockers(fields: tuple[str, ...]) -> bool:
    return not {"blockers", "disruptable"}.isdisjoint(fields)


def _urgency(description: Description, fields: tuple[str, ...]) -> tuple[int, int, int]:
    if description.state in _TROUBLED:
        return _TROUBLED.index(description.state), 0, 0
    by_verdict = groups.urgency(description.verdict.reason) if "verdict" in fields else 0
    if _knows_blockers(fields) and description.machine.managed and description.blockers:
        return len(_TROUBLED), 0, by_verdict
    return len(_TROUBLED) + 1, _UNTROUBLED.index(description.state), by_verdict


def _warn(result: Plan, around: Surroundings, selected: list[Machine], options: Options) -> None:
    if _knows_blockers(options.fields):
        warn_of_void_protections(result, around.residents, selected)
    warn_of_unknown_pools(around.fleet, result, "pool_ttls", options.timeouts.pool_ttls, read_only=True)
    if around.fleet.ledger.problem:
        result.warn(f"Pauses and nodes in flight are not shown. {around.fleet.ledger.problem}")
    if sources.NODE_CLAIMS.kind in around.fleet.snapshot.missing_kinds:
        result.warn("This cluster has no NodeClaim CRD, so no Node is managed. Check that it is the right one")
    if missing := around.storage.claims_missing_their_volume:
        result.warn("Not counting PersistentVolumeClaims whose volume does not exist", *sorted(missing))
    if refused := sorted(source.plural for source in around.judge.refused):
        result.warn(
            f"The verdicts are made without {' and '.join(refused)}, which this account may not list. "
            "Grant the verb 'list' on them, as deploy/kubernetes/rbac and deploy/kubernetes/verdicts do."
        )


def _pool_names(fleet: Fleet, chosen: Selection, selected: list[Machine]) -> Iterable[str]:
    names = {objects.name(pool) for pool in fleet.pools}
    names |= {machine.node_pool for machine in fleet.machines if machine.managed and machine.node_pool}
    if chosen._replace(node_pools=None) != Selection():
        names &= {machine.node_pool for machine in selected}
    return sorted(name for name in names if chosen.node_pools is None or name.lower() in chosen.node_pools)


def _describe_pool(fleet: Fleet, census: Census, name: str) -> Object:
    pool, out = fleet.pool_state(name), census.out(name)
    managed = [machine for machine in pool.machines if machine.managed]
    health = conditions.read(pool.pool or {}, keys.NODE_REGISTRATION_HEALTHY)
    return {
        "name": name,
        "exists": pool.pool is not None,
        "health": health.status,
        "health_reason": health.reason,
        "nodes": len(managed),
        "ready": len([machine for machine in managed if machine.ready]),
        "initialized": len(pool.members),
        "disrupting": out,
        "allowed": {reason: census.allowed(name, reason) for reason in budgets.REASONS},
        "message": pool.explain(budgets.REQUESTED, out),
        "budgets": [
            {
                **budget.spec,
                "active": budget.active,
                "allowed": max(0, budget.limit - out) if budget.active else None,
                "message": budget.describe(),
            }
            for budget in pool.budgets
        ],
    }


STEP = Step(
    name="node_info",
    arguments={
        **selection.ARGUMENTS,
        **TTL_ARGUMENTS,
        "fields": selection.NAMES,
        "limit": {"type": "int"},
        "retirement_rules": {"type": "raw"},
        "repair": {"type": "dict"},
        "owner": {"type": "str"},
        "time_zone": {"type": "str"},
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
    read_only=True,
    needs_claims=False,
)
