"""A preview as a file, and the bounds that such a file sets on a later run. Nothing in it is ever replayed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from .._common.clock import format_age, format_time, parse_time
from .._common.parsing import is_integer, shown
from .._engine.journal import json_patch
from .._engine.loop import Outcome
from .._engine.operations import Create, Patch
from .._kubernetes import objects
from .._kubernetes.objects import Object

FORMAT = 1
_TAKING_AWAY = ("deleted", "repaired", "retired", "scaled_down")
_CLOCKS_DIFFER_BY = timedelta(minutes=5)


def changes_of(step: str, outcome: Outcome) -> Iterator[Object]:
    """One for each write. The ledger's are bookkeeping, which nobody reviews."""
    for change, operation in outcome.writes:
        if change.stands_for is not None:
            continue
        obj = operation.before
        entry = {
            "step": step,
            "action": change.action.name,
            "kind": operation.source.kind,
            "name": objects.namespaced_name(obj) if "namespace" in obj["metadata"] else objects.name(obj),
            "uid": None if isinstance(operation, Create) else objects.uid(obj),
        }
        yield {**entry, "patch": json_patch(obj, operation.after)} if isinstance(operation, Patch) else entry


def document(server: str, created: datetime, changes: list[Object], due: list[Object]) -> Object:
    return {"version": FORMAT, "server": server, "created": format_time(created), "changes": changes, "due": due}


class Approved(NamedTuple):
    server: str
    created: datetime
    uids: list[str]
    has_rules: bool

    @classmethod
    def parse(cls, content: bytes) -> Approved:
        """Raises ValueError, with the cause."""
        try:
            stored = json.loads(content)
        except (ValueError, RecursionError):
            raise ValueError("it is not valid JSON, and may have been cut short") from None
        version = stored.get("version") if isinstance(stored, dict) else None
        if is_integer(version) and version > FORMAT:
            raise ValueError(f"it has format {version}, and this version of nodeops.karpenter knows only {FORMAT}")
        if not is_integer(version) or version != FORMAT:
            raise ValueError("it has no version, so it is not a plan that report_plan_path saved")
        created = parse_time(str(stored.get("created")))
        if created is None or not isinstance(stored.get("server"), str):
            raise ValueError("it is damaged: it does not say when and for which server it was made")
        taken = [one for one in _entries(stored, "changes") if one.get("action") in _TAKING_AWAY] + _entries(
            stored, "due"
        )
        if not all(isinstance(one.get("uid"), str) and len(one["uid"].split()) == 1 for one in taken):
            raise ValueError("it is damaged: a machine in it has no uid")
        has_rules = any(str(one.get("cause")).startswith("rule ") for one in taken)
        return cls(stored["server"], created, sorted({one["uid"] for one in taken}), has_rules)

    def check(self, server: str, now: datetime, max_age: timedelta) -> None:
        """Raises ValueError, with the cause."""
        if server.rstrip("/") != self.server.rstrip("/"):
            raise ValueError(f"it is for the server {shown(self.server)}, and this run is aimed at {server}")
        if self.created > now + _CLOCKS_DIFFER_BY:
            raise ValueError("it is damaged: its date is in the future")
        if now - self.created > max_age:
            raise ValueError(
                f"it is {format_age(now - self.created)} old, and karpenter_plan_max_age is {format_age(max_age)}"
            )


def _entries(stored: Object, key: str) -> list[Object]:
    entries = stored.get(key)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError(f"it is damaged: {key} is not a list of mappings")
    return entries
