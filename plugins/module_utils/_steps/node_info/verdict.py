"""One answer to "why is this node still here?"."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ..._common.clock import optional_time
from ..._common.prose import shortened
from ..._kubernetes.objects import Object

# From what matters most.
REASONS = (
    "Draining",
    "AwaitingVolumeDetachment",
    "AwaitingTermination",
    "Overdue",
    "NodeLost",
    "NotReady",
    "InMaintenance",
    "Retiring",
    "Starting",
    "Blocked",
    "HeldByBudget",
    "NoRoomForReplacement",
    "Eligible",
    "ConsolidationDisabled",
    "InUse",
    "NotManaged",
)
_LONGEST_MESSAGE = 600


class Verdict(NamedTuple):
    reason: str
    # What it has in common with the verdicts of other nodes, to follow a count of them.
    cause: str
    message: str
    objects: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None

    def as_json(self) -> Object:
        return {
            "reason": self.reason,
            "cause": self.cause,
            "message": shortened(self.message, _LONGEST_MESSAGE),
            "objects": list(self.objects),
            "since": optional_time(self.since),
            "until": optional_time(self.until),
        }
