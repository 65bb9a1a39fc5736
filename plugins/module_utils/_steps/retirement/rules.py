"""Retirement rules as people write them. Anything wrong is refused here, by the rule's name and the key."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ..._common import entries, parsing
from ..._common.clock import parse_time
from ..._common.errors import InvalidOption
from ..._common.parsing import Share, shown
from ..._common.prose import shortened
from ..._karpenter import budgets
from ..._karpenter.schedules import Window
from ..._outage.flights import DEFAULT_TIMEOUT
from .. import windows
from ..selection import Selection, parse_selectors

_MATCHING_KEYS = ("names", "label_selectors", "older_than", "created_before", "drifted")
_KEYS = (
    *("name", "node_pools", *_MATCHING_KEYS, "window", "max_in_flight", "min_nodes", "reason"),
    *("replacement", "soak", "timeout", "take_held", "lose_local_volumes"),
)
BEFORE, AFTER = "before", "after"
_LONGEST_NAME = 63


class Rule(NamedTuple):
    name: str
    # How an error names the rule.
    label: str
    selection: Selection
    older_than: timedelta | None
    created_before: datetime | None
    window: Window | None
    max_in_flight: Share
    min_nodes: int | None
    reason: str
    drifted: bool
    replacement: str
    soak: timedelta
    timeout: timedelta
    take_held: bool
    lose_local_volumes: bool

    @property
    def has_age(self) -> bool:
        return self.older_than is not None or self.created_before is not None or self.drifted

    def finds_old(self, created: datetime, now: datetime) -> bool:
        if self.older_than is not None and now - created < self.older_than:
            return False
        return self.created_before is None or created < self.created_before


def parse(option: str, value: object) -> tuple[Rule, ...]:
    listed = entries.parse(option, value, "retirement_rules")
    rules = tuple(_rule(option, number, entry) for number, entry in enumerate(listed, start=1))
    seen = set()
    for rule in rules:
        if rule.name in seen:
            raise InvalidOption(f"{rule.label}.name", "another rule has the same name.")
        seen.add(rule.name)
    return rules


def refuse_future_dates(rules: tuple[Rule, ...], now: datetime) -> None:
    for rule in rules:
        if rule.created_before and rule.created_before > now:
            raise InvalidOption(
                f"{rule.label}.created_before", "it is in the future, and would take the replacements too."
            )


def _rule(option: str, number: int, entry: object) -> Rule:
    name = _name_of(entry) or f"rule-{number}"
    label = f"{option}[{name}]"
    given = entries.fields(label, entry, _KEYS)
    flags = {
        key: parsing.flag(f"{label}.{key}", given.get(key, False))
        for key in ("drifted", "take_held", "lose_local_volumes")
    }
    if not flags["drifted"] and (given.keys() - {"drifted"}).isdisjoint(_MATCHING_KEYS):
        raise InvalidOption(
            label, f"it needs one of {', '.join(_MATCHING_KEYS)}, or it would take every node for ever."
        )
    return Rule(
        name=name,
        label=label,
        selection=_selection(label, given),
        older_than=parsing.optional_duration(f"{label}.older_than", given.get("older_than")),
        created_before=_moment(f"{label}.created_before", given["created_before"])
        if "created_before" in given
        else None,
        window=windows.parse(f"{label}.window", given["window"]) if "window" in given else None,
        max_in_flight=parsing.share(f"{label}.max_in_flight", given.get("max_in_flight", 1)),
        min_nodes=parsing.count(f"{label}.min_nodes", given["min_nodes"]) if "min_nodes" in given else None,
        reason=parsing.choice(f"{label}.reason", given.get("reason", "Drifted"), budgets.REASONS),
        replacement=parsing.choice(f"{label}.replacement", given.get("replacement", BEFORE), (BEFORE, AFTER)),
        soak=parsing.duration_or_zero(f"{label}.soak", given.get("soak")),
        timeout=parsing.optional_duration(f"{label}.timeout", given.get("timeout")) or DEFAULT_TIMEOUT,
        **flags,
    )


def _name_of(entry: object) -> str:
    if not isinstance(entry, Mapping):
        return ""
    names = [value for key, value in entry.items() if str(key).strip().lower() == "name"]
    return shortened(str(names[0] or ""), _LONGEST_NAME) if names else ""


def _selection(label: str, given: Mapping[str, Any]) -> Selection:
    lists = {
        key: entries.texts(f"{label}.{key}", given[key])
        for key in ("names", "node_pools", "label_selectors")
        if key in given
    }
    return Selection(
        parsing.names(lists.get("names")),
        parsing.names(lists.get("node_pools")),
        parse_selectors(f"{label}.label_selectors", lists.get("label_selectors")),
    )


def _moment(label: str, value: object) -> datetime:
    # Our own messages write times with UTC after them.
    text = str(value).strip().upper().replace(" UTC", "Z")
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        text += "T00:00:00Z"
    moment = parse_time(text)
    if moment is None:
        problem = (
            f"{shown(value)} is neither a date nor a time with its zone, such as 2026-12-20 or 2026-12-20T09:00:00Z."
        )
        raise InvalidOption(label, problem)
    return moment
