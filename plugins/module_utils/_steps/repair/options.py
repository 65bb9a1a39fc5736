"""The options of repair."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from ..._common import entries, parsing
from ..._common.errors import Failure, InvalidOption
from ..._common.parsing import AnyCase, Share, shown
from ..._kubernetes.conditions import FALSE, TRUE, UNKNOWN
from ..._kubernetes.objects import Object
from .. import deletions, selection
from ..control import ControlOptions
from ..selection import Selection

ARGUMENTS: dict[str, Object] = {
    **selection.ARGUMENTS,
    **deletions.APPROVAL_ARGUMENTS,
    **deletions.RUN_ARGUMENTS,
    "conditions": {"type": "raw"},
    "missing_node_ttl": {"type": "str"},
    "max_unhealthy": {"type": "str", "default": "20%"},
    "drain_timeout": {"type": "str"},
}
_KEYS = ("type", "status", "ttl")
# The circuit breaker cannot save a pool of one node from a condition that every Node has.
_HEALTHY = {
    "ready": TRUE,
    "memorypressure": FALSE,
    "diskpressure": FALSE,
    "pidpressure": FALSE,
    "networkunavailable": FALSE,
}


class Symptom(NamedTuple):
    """A condition of a Node, and how long it may last. The type is in lower case."""

    type: str
    status: str
    ttl: timedelta


class Options(NamedTuple):
    selection: Selection
    symptoms: tuple[Symptom, ...]
    missing_node_ttl: timedelta | None
    max_unhealthy: Share
    drain_timeout: timedelta | None
    control: ControlOptions
    approval: deletions.Approval
    owner: str | None
    accept: frozenset[str]

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        options = cls(
            Selection.parse(params),
            parse_symptoms("conditions", params["conditions"]),
            parsing.optional_duration("missing_node_ttl", params["missing_node_ttl"]),
            parsing.share("max_unhealthy", params["max_unhealthy"]),
            parsing.optional_duration("drain_timeout", params["drain_timeout"]),
            ControlOptions.parse(params),
            deletions.Approval.parse(params),
            deletions.parse_owner(params["owner"]),
            parsing.names(params["accept"]) or frozenset(),
        )
        if params["conditions"] is None and options.missing_node_ttl is None:
            raise Failure("There is nothing to repair by. Give conditions or missing_node_ttl.")
        return options


def parse_symptoms(option: str, value: object) -> tuple[Symptom, ...]:
    listed = entries.parse(option, value, "repair_conditions")
    return tuple(_symptom(f"{option}[{number}]", entry) for number, entry in enumerate(listed, start=1))


def _symptom(label: str, entry: object) -> Symptom:
    given = entries.fields(label, entry, _KEYS)
    entries.require(label, given, *_KEYS)
    # YAML makes a boolean of an unquoted True, which spells the same.
    status = AnyCase([TRUE, FALSE, UNKNOWN]).spelling(given["status"])
    if status is None:
        raise InvalidOption(f"{label}.status", f"{shown(given['status'])} is none of True, False and Unknown.")
    type_ = str(given["type"]).strip()
    if not re.fullmatch(r"[\w./-]+", type_):
        raise InvalidOption(f"{label}.type", f"{shown(type_)} is not the name of one condition, such as Ready.")
    if _HEALTHY.get(type_.lower()) == status:
        raise InvalidOption(f"{label}.status", f"{type_}={status} is what a healthy Node says.")
    return Symptom(type_.lower(), status, parsing.duration(f"{label}.ttl", given["ttl"]))
