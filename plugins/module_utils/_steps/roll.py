"""One look at a roll: retirement, under rules that last as long as the roll does, and how far it has come."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from .._common import parsing
from .._common.clock import format_time, parse_time
from .._common.errors import Failure, InvalidOption
from .._common.prose import shortened, some
from .._engine.plan import Plan, Then
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import claims, sources
from .._karpenter.fleet import Fleet
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES
from .._ledger import ledger
from .._outage import flights
from . import deletions, selection
from .retirement import matching, rules
from .retirement import options as retirement
from .retirement.step import ROLLS, Roll, Round

COMPLETE, INTERRUPTED = "complete", "interrupted"

RULE_KEYS = ("max_in_flight", "min_nodes", "replacement", "soak", "timeout")
_SEEN_EVERY = timedelta(hours=1)


class Options(NamedTuple):
    retirement: retirement.Options
    # The pools to replace whole. With none, the rules are the user's.
    pools: frozenset[str]
    # With either, it starts nothing, and takes back what has not left.
    ending: str | None
    # As this run first saw it. A second run of the same roll may end it, and this one must not begin another.
    began: datetime | None

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        pools = parsing.names(params["pools"]) or frozenset()
        keys = {key: params[key] for key in RULE_KEYS if params[key] is not None}
        given = rules.parse("rules", params["rules"])
        if not (pools or given):
            raise Failure("There is nothing to roll. Give roll_node_pools, or retirement_rules.")
        if keys and not pools:
            raise InvalidOption(
                min(keys), f"it goes with roll_node_pools. Give each of your rules the key {min(keys)}."
            )
        if pools:
            given = (_rule_for(pools, keys),)
        owner = shortened("roll " + ",".join(sorted(rule.name.removeprefix("roll-") for rule in given)), 200)
        of_retirement = retirement.Options.parse({**params, "rules": [], "owner": None, "list_due": False})
        return cls(
            of_retirement._replace(rules=given, owner=owner, list_due=params["list_due"]),
            pools,
            params["ending"],
            parse_time(params["began"] or ""),
        )


def _rule_for(pools: frozenset[str], keys: Object) -> rules.Rule:
    """Its date is set once the roll's beginning is known."""
    name = "roll-" + "+".join(sorted(pools))
    try:
        (rule,) = rules.parse(
            "", [{"name": "roll", "node_pools": sorted(pools), "created_before": "2000-01-01", **keys}]
        )
    except InvalidOption as error:
        raise InvalidOption(error.option.rpartition(".")[2], error.problem) from None
    if not rule.max_in_flight.amount:
        raise InvalidOption("max_in_flight", "with 0, no node could be taken.")
    return rule._replace(name=shortened(name, 200), label="roll")


def plan(snapshot: Snapshot, options: Options) -> Plan:
    fleet, own = Fleet(snapshot), options.retirement
    _refuse_unknown_pools(fleet, options)
    roll = fleet.ledger[ROLLS].get(own.flight_owner)
    if options.ending:
        look = Round(fleet, own._replace(rules=()))
        has_taken_any = any(
            one.owner == own.flight_owner and one.has_left for one in fleet.ledger.edited(flights.FLIGHTS).values()
        )
        # One that has replaced nothing leaves nothing to go on with, and its date would spare later nodes.
        if options.ending == COMPLETE or not (has_taken_any or (roll and roll.done)):
            fleet.ledger.drop(ROLLS, own.flight_owner)
        return look.finish()
    if roll is None or roll.is_forgotten(fleet.now):
        # Times are whole seconds. With the next one, every claim is from before the roll or from during it.
        began = options.began or fleet.now + timedelta(seconds=1)
        if not fleet.ledger.start(ROLLS, own.flight_owner, Roll(began, fleet.now)):
            raise Failure(f"The roll cannot begin: {ledger.FULL[1]}.")
        return Plan(then=Then.READ_AGAIN, changes=[fleet.ledger.change()])
    if roll.began > fleet.now:
        return Plan(then=Then.WAIT)
    if options.pools:
        own = own._replace(rules=(own.rules[0]._replace(created_before=roll.began),))

    look = Round(fleet, own)
    left = _left(fleet, look, own)
    total = max(roll.total, left)
    seen = fleet.now if fleet.now - roll.seen > _SEEN_EVERY or total - left != roll.done else roll.seen
    fleet.ledger.put(ROLLS, own.flight_owner, Roll(roll.began, seen, total, total - left))
    result = look.finish()
    result.returned["roll"] = {
        "began": format_time(roll.began),
        "is_resumed": roll.began < snapshot.progress.started,
        "total": total,
        "done": total - left,
        "now": format_time(fleet.now),
        "timeout": int(max(rule.timeout for rule in own.rules).total_seconds()),
    }
    return result


def _left(fleet: Fleet, look: Round, own: retirement.Options) -> int:
    """The nodes that are due, those that will be once they have started, and those in flight."""
    names = {rule.name for rule in own.rules}
    flying = {
        uid
        for uid, flight in fleet.ledger[flights.FLIGHTS].items()
        if flight.cause == flights.RETIREMENT and flight.rule in names
    }
    staying = (machine for machine in look.selected if machine.managed and not machine.leaving)
    approved = (machine for machine in staying if not own.approval.objection(machine))
    return len(flying | {one.uid for one in approved if any(matching.is_due(fleet, rule, one) for rule in own.rules)})


def _refuse_unknown_pools(fleet: Fleet, options: Options) -> None:
    known = {claims.pool_name(claim).lower() for claim in fleet.claims} | set(map(objects.name, fleet.pools))
    if unknown := options.pools - known:
        raise InvalidOption(
            "pools", f"no pool is called {some(sorted(unknown))}. The pools are {some(sorted(known), 10)}."
        )
    bound = options.retirement.selection.node_pools
    if bound is not None and (outside := options.pools - bound):
        raise InvalidOption("pools", f"{some(sorted(outside))} is outside karpenter_node_pools.")


STEP = Step(
    name="roll",
    arguments={
        **selection.ARGUMENTS,
        **deletions.APPROVAL_ARGUMENTS,
        **{key: {"type": "str"} for key in RULE_KEYS},
        "pools": selection.NAMES,
        "rules": {"type": "raw"},
        "accept": selection.NAMES,
        "scaled_pools": selection.NAMES,
        "list_due": {"type": "bool", "default": False},
        "ending": {"type": "str"},
        "began": {"type": "str"},
    },
    parse=Options.parse,
    reads=(sources.NODE_CLAIMS, NODES),
    plan=plan,
)
