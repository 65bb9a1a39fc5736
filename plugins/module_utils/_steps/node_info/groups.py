"""Equal verdicts, gathered into one sentence each."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime

from ..._common.clock import format_age, spoken_time
from ..._common.grouping import grouped
from ..._common.prose import counted
from ..._engine.plan import Key
from ..._karpenter import keys
from ..._kubernetes import conditions
from ..._kubernetes.objects import Object
from ..retirement.assessment import Finding
from .fields import Description
from .verdicts import REASONS

_MOST_GROUPS_A_VERDICT = 5
_MOST_NAMES = 5
# Nothing is wrong with these, so they come last.
_CALM = ("Eligible", "ConsolidationDisabled", "InUse", "NotManaged")


def urgency(reason: str) -> int:
    return len(REASONS) + _CALM.index(reason) if reason in _CALM else REASONS.index(reason)


def gather(descriptions: list[Description], findings: Mapping[Key, Finding], now: datetime) -> list[Object]:
    def likeness(one: Description) -> tuple[str, str, str, str]:
        drift = one.drifted["reason"] if one.drifted else ""
        return one.verdict.reason, drift, one.verdict.summary, _retirement(findings.get(one.machine.key), now)

    groups: list[Object] = [
        {
            "reason": reason,
            "count": len(members),
            "message": f"{len(members)} {_drift(drift, members, now)}{summary}{retirement}",
            "nodes": [member.machine.name for member in members[:_MOST_NAMES]],
        }
        for (reason, drift, summary, retirement), members in grouped(descriptions, likeness).items()
    ]
    return _within_limit(
        sorted(groups, key=lambda group: (urgency(group["reason"]), -group["count"], group["message"]))
    )


def _within_limit(groups: list[Object]) -> list[Object]:
    """Each verdict keeps its largest groups, and the rest become one, so that the counts still add up."""
    kept = []
    for reason, alike in grouped(groups, lambda group: group["reason"]).items():
        kept += alike[:_MOST_GROUPS_A_VERDICT]
        if rest := alike[_MOST_GROUPS_A_VERDICT:]:
            count = sum(group["count"] for group in rest)
            names = [name for group in rest for name in group["nodes"]][:_MOST_NAMES]
            message = f"{count} more, for {counted(len(rest), 'other cause')}"
            kept.append({"reason": reason, "count": count, "message": message, "nodes": names})
    return kept


def _drift(reason: str, members: list[Description], now: datetime) -> str:
    if not reason:
        return ""
    ages = [now - conditions.since(member.machine.claim or {}, keys.DRIFTED) for member in members]
    longest = format_age(max(ages))
    length = longest if longest == format_age(min(ages)) else f"up to {longest}"
    return f"drifted ({reason}) for {length}, "


def _retirement(finding: Finding | None, now: datetime) -> str:
    if finding is None:
        return ""
    if not finding.causes:
        return f"; next to retire under rule {finding.rule.name}"
    cause = finding.causes[0]
    wait = f"{cause.reason} until {spoken_time(cause.until, now)}" if cause.until else cause.reason
    return f"; due under rule {finding.rule.name} ({wait})"
