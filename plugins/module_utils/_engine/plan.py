"""What a planner hands to the engine."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from .._kubernetes.objects import Object
from .operations import Operation

# A kind and a name.
Key = tuple[str, str]


class Subject(NamedTuple):
    """The object that an entry in the result is about."""

    kind: str
    name: str
    node_pool: str
    capacity_type: str = ""
    # The Node of a claim or a pod, where the entry should name that too.
    node: str = ""
    # The claim of a Node, by which the steps agree on which machine this is.
    claim: str = ""

    @property
    def key(self) -> Key:
        return self.kind, self.name


class Action(NamedTuple):
    """A kind of change: its name in results, and its wording, in which {} stands for "2 Nodes" or the like."""

    name: str
    did: str
    would: str


class Event(NamedTuple):
    """A Kubernetes Event, left on the object of a change's last operation. By default it has the change's message."""

    type: str
    reason: str
    message: str = ""


class Record(NamedTuple):
    """A line for the history, which gets its time and its user when it is written."""

    action: str
    reason: str
    node_pool: str = ""
    claim: str = ""
    node: str = ""
    provider_id: str = ""


class Change(NamedTuple):
    """Operations that are sent in order. The last marks the step as done, so a killed run is finished by the next.

    A check run shows the same message, which therefore gives the cause, and does not say that anything has happened.
    """

    subject: Subject
    action: Action
    reason: str
    message: str
    operations: tuple[Operation, ...]
    event: Event | None = None
    # Shared between claims. It is sent once, ahead of their last write, and its failure holds none of them back.
    pool_change: Change | None = None
    record: Record | None = None
    # What the result lists in place of this change, where one write is made for many subjects, or for none.
    stands_for: tuple[Change, ...] | None = None

    @property
    def entries(self) -> tuple[Change, ...]:
        return (self,) if self.stands_for is None else self.stands_for


class Waiting(NamedTuple):
    subject: Subject
    reason: str
    message: str
    details: Object | None = None
    # A warning, given only if the subject still waits when the run ends.
    warning: str = ""


class Then(Enum):
    """The engine's next move, once it has sent a plan's changes. A plan with none ends the run, unless it waits."""

    # Stop, unless a change did not land. Then plan again on what the writes have shown.
    FINISH = auto()
    # Plan again on what the writes have shown, or on a fresh read if one of them did not land.
    PLAN_AGAIN = auto()
    # Read everything afresh, and plan again.
    READ_AGAIN = auto()
    # Something else is about to act: give it a moment, then read afresh and plan again.
    WAIT = auto()


@dataclass
class Plan:
    then: Then = Then.FINISH
    examined: set[Key] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)
    # Objects that the step cannot do its work on, each with a reason and a message. They fail the task.
    errors: dict[Subject, tuple[str, str]] = field(default_factory=dict)
    # Each text with the names it is about, so that a thousand nodes make one warning.
    warnings: dict[str, list[str]] = field(default_factory=dict)
    returned: Object = field(default_factory=dict)
    # Whether the caller will act on what is returned, as when a machine is handed over.
    hands_out: bool = False

    @property
    def is_idle(self) -> bool:
        return not (self.changes or self.hands_out or self.then is Then.WAIT)

    def warn(self, text: str, *names: str) -> None:
        self.warnings.setdefault(text, []).extend(names)

    def add(self, change: Change) -> None:
        """Add a change, unless there is nothing in it to write."""
        if change.operations:
            self.changes.append(change)
