"""What a run has tried so far, for a planner that is asked again."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from .plan import Action, Key, Subject


class Tally:
    """Objects by action."""

    def __init__(self) -> None:
        self._keys: dict[Action, set[Key]] = {}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def __getitem__(self, action: Action) -> set[Key]:
        return self._keys.get(action, set())

    def everything(self) -> set[Key]:
        return set().union(*self._keys.values())

    def add(self, action: Action, key: Key) -> None:
        self._keys.setdefault(action, set()).add(key)


class Refusal(NamedTuple):
    time: datetime
    explanation: str


@dataclass
class Progress:
    started: datetime
    attempted: Tally = field(default_factory=Tally)
    done: Tally = field(default_factory=Tally)
    # These are not tried again in this run, and so must not use up a limit.
    failed: Tally = field(default_factory=Tally)
    # The failed ones that may have landed even so.
    uncertain: Tally = field(default_factory=Tally)
    declined: dict[Key, Refusal] = field(default_factory=dict)
    # What each attempted object was, which no list says once it is gone.
    subjects: dict[Key, Subject] = field(default_factory=dict)
    waits: int = 0
    # What the run saw first of an object, for a later plan that waits for that to change.
    first_seen: dict[Key, str] = field(default_factory=dict)
