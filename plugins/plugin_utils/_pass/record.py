"""What one run knows of one cluster. Each task is a new process, so it is kept in files.

They are in the folder that Ansible makes for each run, which only this user can read and which goes when the run ends.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import shutil
import time
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

from ansible import constants

from ...module_utils._engine.snapshot import Reading
from ...module_utils._kubernetes.sources import Source

# A list that is older than this says little about what there is to do now.
_REMEMBERED_FOR_SECONDS = 60


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


class Shelf:
    """Values by name. Tasks that run side by side each write names of their own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @classmethod
    def of_run(cls) -> Shelf:
        return cls(Path(constants.DEFAULT_LOCAL_TMP) / "nodeops.karpenter")

    def under(self, *parts: object) -> Shelf:
        return Shelf(self._folder / _digest(parts))

    def get(self, name: object, default: Any = None) -> Any:
        try:
            return pickle.loads(self._path(name).read_bytes())
        except FileNotFoundError:
            return default

    def put(self, name: object, value: object) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        unfinished = self._folder / f"{os.getpid()}.part"
        unfinished.write_bytes(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        unfinished.replace(self._path(name))

    def remove(self, name: object) -> None:
        self._path(name).unlink(missing_ok=True)

    def age(self, name: object) -> float:
        """In seconds. That of a value which is not there is infinite."""
        try:
            return time.time() - self._path(name).stat().st_mtime
        except FileNotFoundError:
            return float("inf")

    def values(self) -> list[Any]:
        """In the order in which they were written."""
        paths = sorted(self._folder.glob("*.pickle"), key=lambda path: path.stat().st_mtime_ns)
        return [pickle.loads(path.read_bytes()) for path in paths]

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, name: object) -> Path:
        return self._folder / f"{_digest(name)}.pickle"


class Readings(MutableMapping[Source, Reading]):
    """The lists that the pass has read. Each is loaded only by a step that asks for it."""

    def __init__(self, shelf: Shelf, *, expires: bool) -> None:
        self._shelf = shelf
        self._longest = _REMEMBERED_FOR_SECONDS if expires else float("inf")
        self._loaded: dict[Source, Reading] = {}

    def __contains__(self, source: object) -> bool:
        return source in self._loaded or (isinstance(source, Source) and self._shelf.age(_name(source)) < self._longest)

    def __getitem__(self, source: Source) -> Reading:
        if source not in self:
            raise KeyError(source)
        if source not in self._loaded:
            self._loaded[source] = self._shelf.get(_name(source))
        return self._loaded[source]

    def __setitem__(self, source: Source, reading: Reading) -> None:
        self._loaded[source] = reading
        # Pods are many, and no two steps want the same ones.
        if source.kind != "Pod" and isinstance(reading.items, list):
            self._shelf.put(_name(source), reading)

    def __delitem__(self, source: Source) -> None:
        del self._loaded[source]
        self._shelf.remove(_name(source))

    def __iter__(self) -> Iterator[Source]:
        return iter(self._loaded)

    def __len__(self) -> int:
        return len(self._loaded)

    def clear(self) -> None:
        self._loaded.clear()
        self._shelf.clear()


def _name(source: Source) -> tuple[object, ...]:
    """A function's address differs between processes, so a view is known by the fields that it keeps."""
    return (*source._replace(trim=str), getattr(source.trim, "kept", None))
