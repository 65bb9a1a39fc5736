"""What a pool's settings would do to the rules that cover it."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from ..._common.clock import format_age, parse_duration
from ..._karpenter import budgets, deadlines, keys, schedules
from ..._karpenter.fleet import Fleet
from ..._karpenter.pools import PoolState
from ..._kubernetes.objects import field
from ..retirement import matching
from ..retirement.rules import BEFORE, Rule
from .finding import Finding

_HORIZON = timedelta(days=366)


def covers(rule: Rule, pool: PoolState) -> bool:
    chosen = rule.selection
    if chosen.names is None and chosen.label_selector is None:
        return chosen.admits((), pool.name)
    # A label that people put on a Node by hand can be put on any.
    may_be_labelled = chosen.names is None and not rule.has_age and chosen.admits((), pool.name)
    return may_be_labelled or any(matching.selects(rule, machine) for machine in pool.machines)


def examine(fleet: Fleet, pool: PoolState, rules: list[Rule], *, is_controlled: bool) -> Iterator[Finding]:
    named = [f"NodePool/{pool.name}"]
    template = field(pool.pool or {}, "spec", "template") or {}
    if all(_never_opens(pool, reason, None, fleet.now) for reason in budgets.REASONS[1:]):
        yield Finding(
            "BudgetNeverOpens",
            named,
            f"The budgets of pool {pool.name} never allow a node to go",
            "Raise a budget, or give it a schedule",
        )
    else:
        for rule in rules:
            reasons = {rule.reason, keys.DRIFTED} if is_controlled and rule.replacement == BEFORE else {rule.reason}
            if any(_never_opens(pool, reason, rule, fleet.now) for reason in reasons):
                message = (
                    f"The budgets of pool {pool.name} allow no node to go at any time at "
                    f"which rule {rule.name} may take one"
                )
                yield Finding("BudgetNeverOpens", named, message, "Move the rule's window, or change the budget")
    if not rules:
        return
    claims = [machine.claim for machine in pool.machines if machine.claim and not machine.leaving]
    if any(deadlines.grace_period(obj) is not None for obj in (template, *claims)):
        message = (
            f"Pool {pool.name} has a terminationGracePeriod, after which the drain of a retired node goes past PDBs"
        )
        yield Finding("DeadlineBeatsPDB", named, message, "Remove it, or make it longer than your slowest drain")
    if limit := pool.reached_limit():
        message = f"Pool {pool.name} has no room for a replacement: {limit}"
        yield Finding("NoRoomToReplace", named, message, "Raise the limit by one node, or use replacement: after")
    for rule in rules if is_controlled else ():
        if cause := _beaten_by_expiry(fleet, pool, rule):
            message = f"Karpenter would delete nodes of pool {pool.name} before rule {rule.name} reaches them: {cause}"
            yield Finding(
                "ExpiryBeatsRule", named, message, "Raise expireAfter, lower older_than, or open the window more often"
            )


def _never_opens(pool: PoolState, reason: str, rule: Rule | None, now: datetime) -> bool:
    sized = budgets.evaluate(pool.pool or {}, max(1, len(pool.members)), now)
    frozen = [budget for budget in sized if budget.covers(reason) and budget.limit == 0]
    freezes = [budget.window for budget in frozen if budget.window]
    if not frozen or len(freezes) < len(frozen):
        return bool(frozen)
    if rule is None or rule.window is None:
        return schedules.all_closed(freezes, now) is None
    for start, end in rule.window.spans(now, now + _HORIZON):
        thaw = schedules.all_closed(freezes, start)
        if thaw and thaw < end:
            return False
    return True


def _beaten_by_expiry(fleet: Fleet, pool: PoolState, rule: Rule) -> str | None:
    spans = rule.window.spans(fleet.now, fleet.now + _HORIZON) if rule.window else []
    longest_wait = max((later[0] - earlier[1] for earlier, later in pairwise(spans)), default=timedelta(0))
    lifetime = parse_duration(field(pool.pool or {}, "spec", "template", "spec", "expireAfter") or "")
    if lifetime and rule.older_than and lifetime <= rule.older_than + longest_wait:
        reached = format_age(rule.older_than + longest_wait)
        return f"expireAfter is {format_age(lifetime)}, and a node can be {reached} old before the rule may take it"
    for machine in pool.machines:
        expiry = deadlines.expiry(machine.claim) if machine.claim and not machine.leaving else None
        due = max(fleet.now, machine.created + (rule.older_than or timedelta(0)))
        if expiry is None or not matching.is_due(fleet, rule._replace(older_than=None), machine):
            continue
        opening = rule.window.next_opening(due) if rule.window and not rule.window.is_open(due) else due
        if opening and fleet.now < expiry <= opening:
            return f"NodeClaim {machine.claim_name} expires first"
    return None
