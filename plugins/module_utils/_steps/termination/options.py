"""The options of termination."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from ..._common import parsing
from ..._kubernetes.objects import Object
from .. import hosts, selection
from ..control import ControlOptions
from ..selection import Selection

ARGUMENTS: dict[str, Object] = {
    **selection.ARGUMENTS,
    **hosts.ARGUMENTS,
    "uids": selection.NAMES,
    "terminated": selection.NAMES,
    "wait": {"type": "str"},
    "run": {"type": "str"},
    "run_has_ended": {"type": "bool", "default": False},
}


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    uids: frozenset[str] | None
    terminated: frozenset[str]
    wait: timedelta
    launch_timeout: timedelta
    servers: hosts.Servers | None
    run: str
    run_has_ended: bool

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        return cls(
            Selection.required(params),
            ControlOptions.parse(params),
            parsing.names(params["uids"]),
            parsing.names(params["terminated"]) or frozenset(),
            parsing.duration_or_zero("wait", params["wait"]),
            parsing.duration("launch_timeout", params["launch_timeout"]),
            hosts.parse(params["hosts"]),
            (params["run"] or "")[:63],
            params["run_has_ended"],
        )

    def has_uid(self, *uids: str) -> bool:
        return self.uids is None or not self.uids.isdisjoint(uids)
