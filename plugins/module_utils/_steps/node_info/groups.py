"""Equal verdicts, gathered into one sentence each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from datetime import datetime

from ..._common.clock import format_age, spoken_time
from ..._common.grouping import grouped
from ..._common.prose import counted, some
from ..._engine.plan import Key
from ..._karpenter import keys
from ..._kubernetes import conditions
from ..._kubernetes.objects import Object
from ..retirement.assessment import Finding
from .fields import Description
from .verdict import REASONS

_MOST_GROUPS_A_VERDICT = 5
_MOST_NAMES = 5


def urgency(reason: str) -> int:
    return REASONS.index(reason)


def gather(descriptions: list[Description], findings: Mapping[Key, Finding], now: datetime) -> list[Object]:
    """One cause is one sentence, whatever else its nodes differ in."""
    groups: list[Object] = [
        {
            "reason": reason,
            "cause": cause,
            "count": len(members),
            "message": _sentence(cause, members, findings, now),
            "nodes": [member.machine.name for member in members[:_MOST_NAMES]],
        }
        for (reason, cause), members in grouped(descriptions, lambda one: one.verdict[:2]).items()
    ]
    return _within_limit(
        sorted(groups, key=lambda group: (urgency(group["reason"]), -group["count"], group["message"]))
    )


def _sentence(cause: str, members: list[Description], findings: Mapping[Key, Finding], now: datetime) -> str:
    drifted = [member for member in members if member.drifted]
    if len(drifted) == len(members):
        text = f"{len(members)} {_drift(drifted, now)}, {cause}"
    else:
        text = f"{len(members)} {cause}" + (f"; {len(drifted)} of them {_drift(drifted, now)}" if drifted else "")
    fates = Counter(_retirement(findings[one.machine.key], now) for one in members if one.machine.key in findings)
    told = [fate if count == len(members) else f"{count} of them {fate}" for fate, count in fates.most_common()]
    return f"{text}; {some(told, 2, separator='; ')}" if told else text


def _within_limit(groups: list[Object]) -> list[Object]:
    """Each verdict keeps its largest groups, and the rest become one, so that the counts still add up."""
    kept = []
    for reason, alike in grouped(groups, lambda group: group["reason"]).items():
        kept += alike[:_MOST_GROUPS_A_VERDICT]
        if rest := alike[_MOST_GROUPS_A_VERDICT:]:
            count = sum(group["count"] for group in rest)
            names = [name for group in rest for name in group["nodes"]][:_MOST_NAMES]
            message = f"{count} more, for {counted(len(rest), 'other cause')}"
            kept.append({"reason": reason, "cause": None, "count": count, "message": message, "nodes": names})
    return kept


def _drift(members: list[Description], now: datetime) -> str:
    claims = [member.machine.claim or {} for member in members]
    reasons = sorted({conditions.read(claim, keys.DRIFTED).reason for claim in claims})
    ages = [now - conditions.since(claim, keys.DRIFTED) for claim in claims]
    longest = format_age(max(ages))
    return f"drifted ({some(reasons, 2)}) for {longest if longest == format_age(min(ages)) else f'up to {longest}'}"


def _retirement(finding: Finding, now: datetime) -> str:
    if not finding.causes:
        return f"next to retire under rule {finding.rule.name}"
    cause = finding.causes[0]
    wait = f"{cause.reason} until {spoken_time(cause.until, now)}" if cause.until else cause.reason
    return f"due under rule {finding.rule.name} ({wait})"
