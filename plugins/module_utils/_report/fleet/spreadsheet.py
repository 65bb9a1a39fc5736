"""The fleet as CSV, with one row for each node."""

from __future__ import annotations

import csv
import io
import re

from ..._common.prose import shortened
from ..._kubernetes.objects import Object, field

# Each column, and where a node has its value.
_OF_NODE = {
    "name": ("name",),
    "node": ("node",),
    "node_claim": ("node_claim",),
    "node_pool": ("node_pool",),
    "state": ("state",),
    "cordoned": ("cordoned",),
    "capacity_type": ("capacity_type",),
    "instance_type": ("instance_type",),
    "zone": ("zone",),
    "created": ("created",),
    "expires": ("expires",),
    "verdict": ("verdict", "reason"),
    "message": ("verdict", "message"),
    "objects": ("verdict", "objects"),
    "since": ("verdict", "since"),
    "until": ("verdict", "until"),
    "drifted": ("drifted", "reason"),
    "drifted_since": ("drifted", "since"),
    "retirement_rule": ("retirement", "rule"),
    "retirement_reason": ("retirement", "reason"),
    "retirement_until": ("retirement", "until"),
    "paused": ("paused", "reason"),
    "paused_until": ("paused", "until"),
    "repair": ("repair", "fault"),
    "repair_reason": ("repair", "reason"),
}
_OF_FLEET = ("cluster", "server", "context", "time")
# Excel holds no more in a cell.
_LONGEST_CELL = 32_000
# Where the comma is the decimal mark, a spreadsheet starts a new cell at a semicolon. Full-width signs count too.
_FORMULA = re.compile(r'(^|;)(?=[ "]*[-+=@\uff0d\uff0b\uff1d\uff20])')


def render(fleet: Object) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*_OF_NODE, *_OF_FLEET])
    shared = [_cell(fleet[name]) for name in _OF_FLEET]
    for node in fleet["nodes"]:
        writer.writerow([*(_cell(field(node, *path)) for path in _OF_NODE.values()), *shared])
    return text.getvalue()


def texts(node: Object) -> list[str]:
    """All that a node's row says."""
    values = (field(node, *path) for path in _OF_NODE.values())
    return [
        text for value in values for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)
    ]


def _cell(value: str | bool | list[str] | None) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    text = " ".join(value) if isinstance(value, list) else value or ""
    return _FORMULA.sub(r"\1'", shortened(text, _LONGEST_CELL))
