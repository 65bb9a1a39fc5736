"""What passes must remember, as sections of typed records. Each part of the collection declares its own section."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from .._common.parsing import shown
from .._engine.plan import Action, Change, Subject
from .._engine.snapshot import Snapshot
from .._kubernetes import objects
from . import codec, store

NAME = "nodeops-karpenter"
LEDGER = store.source_of(NAME)
_AGAIN = LEDGER._replace(again=True)
SUBJECT = Subject("ConfigMap", NAME, "")
NOTED = Action("noted", "wrote {}", "would write {}")

# A ConfigMap holds 1 MiB. The rest is kept for pauses, and for what has started and must be brought to its end.
_FULL_AT_BYTES = 700_000
FULL = (
    "LedgerFull",
    f"the ledger ({store.NAMESPACE}/{NAME}) is full, so nothing more starts until some of its entries have ended",
)

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Section(Generic[Entry]):
    """One key of the ConfigMap, which holds records by name."""

    name: str
    entry_type: type[Entry]


class Ledger:
    """Opening a section raises store.Unusable. Edits stay here until `change` makes one write of them."""

    def __init__(self, snapshot: Snapshot, *, tolerant: bool = False) -> None:
        """For a reader that decides nothing, `tolerant` makes what is unusable read as empty, and keeps the cause."""
        self.problem: store.Unusable | None = None
        self._snapshot = snapshot
        self._tolerant = tolerant
        self._stored: dict[str, dict[str, Any]] = {}
        self._edited: dict[str, dict[str, Any]] = {}
        self._noted: list[Change] = []
        self._added = 0

    def __getitem__(self, section: Section[Entry]) -> Mapping[str, Entry]:
        """The records as they were read, without this plan's edits."""
        if section.name not in self._stored:
            try:
                self._stored[section.name] = self._parse(section)
            except store.Unusable as problem:
                if not self._tolerant:
                    raise
                self.problem, self._stored[section.name] = problem, {}
        return self._stored[section.name]

    def open(self, *sections: Section[Any]) -> None:
        """Find out now whether these can be read."""
        for section in sections:
            self[section]

    def edited(self, section: Section[Entry]) -> Mapping[str, Entry]:
        return self._edited.get(section.name, self[section])

    def put(self, section: Section[Entry], key: str, entry: Entry) -> None:
        self._editable(section)[key] = entry

    def drop(self, section: Section[Entry], key: str) -> None:
        self._editable(section).pop(key, None)

    def start(self, section: Section[Entry], key: str, entry: Entry) -> bool:
        """Put a record that starts something new. Returns False, and puts nothing, if the ledger is full."""
        size = len(_line(key, entry))
        if not self._tolerant and sum(map(len, self._store.data.values())) + self._added + size > _FULL_AT_BYTES:
            return False
        self._added += size
        self.put(section, key, entry)
        return True

    def note(self, change: Change) -> None:
        """Say what an edit stands for. The result lists that in place of the write."""
        self._noted.append(change)

    def change(self) -> Change:
        """All the edits as one locked write, of which a plan may hold one."""
        texts = {name: _text(entries) for name, entries in self._edited.items() if entries != self._stored[name]}
        operations = self._store.writing(texts) if texts and not self.problem else ()
        return Change(SUBJECT, NOTED, "Ledger", "What passes remember", operations, stands_for=tuple(self._noted))

    def has_changed(self) -> bool:
        """Reads it again. If it has not changed, every list that was read in between goes with this very ledger."""
        self._snapshot.fresh(_AGAIN, after=[source for source in self._snapshot.lists if source != _AGAIN][-1])
        again = self._snapshot.read(_AGAIN)
        first = self._snapshot.read(LEDGER)
        return list(map(objects.version, again)) != list(map(objects.version, first))

    @cached_property
    def _store(self) -> store.Store:
        return store.Store(self._snapshot, NAME)

    def _editable(self, section: Section[Entry]) -> dict[str, Entry]:
        if section.name not in self._edited:
            self._edited[section.name] = dict(self[section])
        return self._edited[section.name]

    def _parse(self, section: Section[Entry]) -> dict[str, Entry]:
        try:
            stored = json.loads(self._store.data.get(section.name, "").strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise self._store.damaged(f"{section.name} is not valid JSON ({error})") from None
        if not isinstance(stored, dict):
            raise self._store.damaged(f"{section.name} is not a mapping")
        try:
            return {
                key: codec.decode(section.entry_type, entry, f"{section.name}[{shown(key)}]")
                for key, entry in stored.items()
            }
        except ValueError as error:
            raise self._store.damaged(str(error)) from None


def _text(entries: Mapping[str, Any]) -> str:
    """One record to a line, for kubectl and for --diff."""
    lines = [_line(key, entry) for key, entry in sorted(entries.items())]
    return "{\n" + ",\n".join(lines) + "\n}" if lines else ""


def _line(key: str, entry: Any) -> str:
    return f"{json.dumps(key)}: {json.dumps(codec.encode(entry))}"
