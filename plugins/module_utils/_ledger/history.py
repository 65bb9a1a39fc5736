"""The latest removals, pauses and maintenances, one to a line. No decision depends on them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from .._common.prose import shortened
from .._engine.plan import Change, Plan, Record, Subject
from .._engine.snapshot import Snapshot
from .._kubernetes.sources import OWN_IDENTITY
from . import codec, store
from .ledger import NOTED

NAME = "nodeops-karpenter-history"
HISTORY = store.source_of(NAME)

_SUBJECT = Subject("ConfigMap", NAME, "")
_MOST_LINES = 1000
_MOST_BYTES = 900_000
_LONGEST_REASON = 200


class Line(NamedTuple):
    time: datetime
    user: str
    action: str
    reason: str
    node_pool: str = ""
    claim: str = ""
    node: str = ""
    provider_id: str = ""


def user(snapshot: Snapshot) -> str:
    """Who the server takes us for."""
    return next(iter(snapshot.read(OWN_IDENTITY)), "") or "unknown"


def read(snapshot: Snapshot) -> list[Line]:
    """The oldest first. Raises store.Unusable."""
    stored = store.Store(snapshot, NAME)
    try:
        return [codec.decode(Line, json.loads(text), "a line") for text in _texts(stored)]
    except (ValueError, RecursionError) as error:
        raise stored.damaged(str(error)) from None


def plan(snapshot: Snapshot, records: Sequence[Record]) -> Plan:
    stored = store.Store(snapshot, NAME)
    texts = _texts(stored)
    for record in records:
        line = Line(snapshot.now, user(snapshot), *record._replace(reason=shortened(record.reason, _LONGEST_REASON)))
        texts.append(json.dumps(codec.encode(line)))
    texts = texts[-_MOST_LINES:]
    size = sum(map(len, texts))
    while size > _MOST_BYTES:
        size -= len(texts.pop(0))
    result = Plan()
    result.add(Change(_SUBJECT, NOTED, "History", "", stored.writing({"history": "\n".join(texts)}), stands_for=()))
    return result


def _texts(stored: store.Store) -> list[str]:
    return [text for text in stored.data.get("history", "").splitlines() if text.strip()]
