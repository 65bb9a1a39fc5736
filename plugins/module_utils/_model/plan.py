"""What a planner hands to the cluster layer."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from . import keys, objects
from .objects import Object
from .snapshot import Key
from .sources import Source


class Subject(NamedTuple):
    """The object that an entry in the result is about."""

    kind: str
    name: str
    node_pool: str
    capacity_type: str = ""

    @classmethod
    def of_claim(cls, claim: Object) -> Subject:
        capacity_type = objects.labels(claim).get(keys.CAPACITY_TYPE_LABEL, "")
        return cls("NodeClaim", objects.name(claim), objects.pool_name(claim), capacity_type)

    @property
    def key(self) -> Key:
        return self.kind, self.name


class Write(NamedTuple):
    """An object as it was read and as it should be, or None to delete it. It differs in status or outside it."""

    source: Source
    before: Object
    after: Object | None


class Event(NamedTuple):
    """A Kubernetes Event, left on the object of a change's last write."""

    type: str
    reason: str


class Change(NamedTuple):
    """Writes that are sent in order. The last marks the step as done, so a killed run is finished by the next."""

    subject: Subject
    action: str
    reason: str
    message: str
    writes: tuple[Write, ...]
    event: Event | None = None
    # Shared between claims. It is sent once, ahead of their last write, and its failure holds none of them back.
    pool_change: Change | None = None


class Waiting(NamedTuple):
    subject: Subject
    reason: str
    message: str
    details: Object | None = None


@dataclass
class Plan:
    examined: set[Key] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)
    # Each text with the names it is about, so that a thousand nodes make one warning.
    warnings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    returned: Object = field(default_factory=dict)
    # Send only so many changes, then plan again.
    batch: int | None = None
    # A list that no lock covers: it is read once more, and the plan made again, just before the writes.
    verify: Source | None = None
    # After the writes, read everything afresh and plan again.
    recheck: bool = False
    # Another pass is about to act: give it a moment, then read afresh and plan again.
    pause: bool = False

    def warn(self, text: str, *names: str) -> None:
        self.warnings[text].extend(names)

    def add(self, change: Change) -> None:
        """Add a change, unless there is nothing in it to write."""
        if change.writes:
            self.changes.append(change)


def differing(*writes: Write) -> tuple[Write, ...]:
    """No difference, no write."""
    return tuple(write for write in writes if write.after != write.before)
