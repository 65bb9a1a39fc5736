"""The options of maintenance."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from ..._common import entries, parsing
from ..._common.errors import Failure, InvalidOption
from ..._common.parsing import AnyCase, Share
from ..._common.prose import shortened
from ..._karpenter.schedules import Window
from ..._kubernetes.objects import Object
from .. import deletions, selection, windows
from ..selection import Selection

HELD, DRAINED, RETURNED = "held", "drained", "returned"

ARGUMENTS: dict[str, Object] = {
    **dict.fromkeys(("names", "label_selectors", "node_pools", "node_classes", "accept"), selection.NAMES),
    "state": {"type": "str", "choices": AnyCase([HELD, DRAINED, RETURNED]), "required": True},
    "reason": {"type": "str"},
    "max_in_flight": {"type": "str", "default": "1"},
    "window": {"type": "raw"},
    "timeout": {"type": "str", "default": "30m"},
    "duration": {"type": "str"},
    "force": {"type": "bool", "default": False},
    "owner": {"type": "str", "default": "manual"},
}
_LONGEST_REASON = 200


class Options(NamedTuple):
    selection: Selection
    state: str
    reason: str
    max_in_flight: Share
    window: Window | None
    timeout: timedelta
    duration: timedelta | None
    force: bool
    owner: str
    accept: frozenset[str]
    # For the role, which goes on with the nodes that have a place, and comes back for the others.
    is_round: bool = False
    # Whether a round also waits for a node that something of its own holds.
    is_patient: bool = True
    may_have_gone: bool = False
    # For the role: the Nodes whose tasks have failed, each with why.
    failures: Mapping[str, str] = {}

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        if params["names"] is None and params["label_selectors"] is None:
            raise Failure("Refusing to run with no selection. Give names or label_selectors.")
        text = params["window"]
        given = (
            entries.parse("window", text, "maintenance_window") if not isinstance(text, str) or ":" in text else None
        )
        if given is None or len(given) > 1:
            raise InvalidOption("window", 'give one window, such as {schedule: "0 2 * * sat", duration: 4h}.')
        options = cls(
            Selection.parse(params),
            params["state"],
            shortened(params["reason"] or "", _LONGEST_REASON) or "no reason given",
            parsing.share("max_in_flight", params["max_in_flight"]),
            windows.parse("window", given[0]) if given else None,
            parsing.duration("timeout", params["timeout"]),
            parsing.optional_duration("duration", params["duration"]),
            params["force"],
            deletions.parse_owner(params["owner"]) or "",
            parsing.names(params["accept"]) or frozenset(),
            params.get("is_round", False),
            params.get("is_patient", True),
            params.get("may_have_gone", False),
            params.get("failures", {}),
        )
        if options.duration and options.state != HELD:
            raise InvalidOption("duration", "it goes with state=held. A drained node stays so until it is returned.")
        if not options.max_in_flight.amount:
            raise InvalidOption("max_in_flight", "with 0, no node could be taken.")
        return options
