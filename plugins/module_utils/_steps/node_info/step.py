"""Describe every machine and pool. It plans no write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..._common import parsing
from ..._common.clock import format_time, optional_time
from ..._common.errors import InvalidOption
from ..._common.prose import counted, shortened
from ..._engine.plan import Key, Plan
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
from ..._kubernetes.sources import NODES
from .. import selection
from ..control import Control, ControlOptions
from ..guard import warn_of_void_protections
from ..liveness import TTL_ARGUMENTS, parse_timeouts
from ..retirement import rules
from ..retirement.assessment import Assessor, Finding
from ..retirement.rules import Rule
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

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        wanted = parsing.names(params["fields"])
        # retirement comes with retirement_rules, whatever the fields are.
        if wanted and (unknown := sorted(wanted - {*FIELDS, "retirement"})):
            raise InvalidOption("fields", f"{parsing.shown(unknown[0])} is none of {', '.join(FIELDS)}.")
        limit = params.get("limit")
        return cls(
            Selection.parse(params),
            ControlOptions.parse(params),
            parse_timeouts(params),
            rules.parse("retirement_rules", params.get("retirement_rules")),
            tuple(name for name in FIELDS if wanted is None or name in wanted or name == "name"),
            None if limit is None else parsing.bounded("limit", limit, 0),
        )


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet, residents = Plan(), Fleet(snapshot), Residents(snapshot, may_use_cache=True)
    selected = options.selection.machines(fleet, result)
    if options.rules or not WITH_PODS.keys().isdisjoint(options.fields):
        _need_pods(residents, selected, options.selection)
    findings = _retirements(result, fleet, residents, options)
    around = Surroundings(
        fleet, residents, Storage(snapshot), Judge(fleet, residents, options.timeouts), options.timeouts
    )
    descriptions = [Description(machine, around) for machine in selected]
    if options.limit is not None:
        descriptions.sort(key=lambda description: _urgency(description, options.fields))

    nodes = [_entry(one, options.fields, findings.get(one.machine.key)) for one in descriptions[: options.limit]]
    pools = [_describe_pool(fleet, name) for name in _pool_names(fleet, options.selection, selected)]
    cut = f"; listing the first {len(nodes)}" if len(nodes) < len(selected) else ""
    result.returned = {
        "msg": f"Found {counted(len(selected), 'node')} and {counted(len(pools), 'pool')}{cut}.",
        "time": format_time(fleet.now),
        "nodes": nodes,
        "node_pools": pools,
        "total": len(selected),
        "states": dict(Counter(description.state for description in descriptions)),
    }
    if "verdict" in options.fields:
        result.returned["verdicts"] = groups.gather(descriptions, findings, fleet.now)
    _warn(result, around, selected, options)
    return result


def _need_pods(residents: Residents, selected: list[Machine], chosen: Selection) -> None:
    if chosen == Selection():
        residents.need_all()
    else:
        residents.need(selected)


def _retirements(result: Plan, fleet: Fleet, residents: Residents, options: Options) -> dict[Key, Finding]:
    """A node's turn depends on the rest of its pool. A node whose pods were not read is taken to have no blocker."""
    if not options.rules:
        return {}
    assessor = Assessor(fleet, residents, Control(fleet, result, options.control), options.rules)
    return assessor.assess(fleet.machines, (), may_read_pods=False).findings


def _entry(description: Description, fields: tuple[str, ...], finding: Finding | None) -> Object:
    entry = {name: FIELDS[name](description) for name in fields}
    if finding is None:
        return entry
    entry["retirement"] = {"rule": finding.rule.name, "reason": None, "message": "It is next", "until": None}
    if finding.causes:
        reason, _object, message, until = finding.causes[0]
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
    warn_of_unknown_pools(around.fleet, result, "pool_ttls", options.timeouts.pool_ttls)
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


def _describe_pool(fleet: Fleet, name: str) -> Object:
    pool = fleet.pool_state(name)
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
        "disrupting": pool.disrupting,
        "allowed": {reason: pool.allowed(reason) for reason in budgets.REASONS},
        "message": pool.explain(budgets.REQUESTED, pool.disrupting),
        "budgets": [
            {
                **budget.spec,
                "active": budget.active,
                "allowed": max(0, budget.limit - pool.disrupting) if budget.active else None,
                "message": budget.explain(len(pool.members), pool.disrupting),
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
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
    read_only=True,
)
