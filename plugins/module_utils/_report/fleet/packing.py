"""The nodes as the page's script reads them, small enough that a page of 5,000 can be attached to a ticket."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from ..._common.prose import shortened
from ..._kubernetes.objects import Object
from . import phrases, spreadsheet
from .charts import NO_POOL

_COLUMNS = ("name", "pool", "state", "verdict", "capacity", "age", "created", "why", "cause", "details", "index")
# Pairs of the most entries under a heading and the longest text, from the fullest page to the smallest.
# A search finds the same at every level.
LEVELS_OF_DETAIL = ((50, 1000), (3, 300), (0, 120))


def pack(nodes: list[Object], now: datetime, most_entries: int, longest_text: int) -> Object:
    """Each text is stored once, and a row holds its number."""
    numbers: dict[str, int] = {}

    def numbered(value: Any) -> Any:
        if isinstance(value, str):
            return numbers.setdefault(value, len(numbers))
        return [numbered(item) for item in value]

    rows = [numbered(_row(node, now, most_entries, longest_text)) for node in nodes]
    return {"columns": _COLUMNS, "rows": rows, "texts": list(numbers)}


def _row(node: Object, now: datetime, most_entries: int, longest_text: int) -> list[Any]:
    details = []
    for heading, texts in (phrases.explanation(node, now) | _facts(node)).items():
        shown = [shortened(text, longest_text) for text in phrases.first(texts, most_entries)]
        if shown:
            details.append([heading, *shown])
    return [
        phrases.title(node),
        node["node_pool"] or NO_POOL,
        phrases.state(node),
        node["verdict"]["reason"],
        node["capacity_type"] or "",
        phrases.age(node, now),
        node["created"],
        shortened(node["verdict"]["message"], longest_text),
        node["verdict"]["cause"],
        details,
        spreadsheet.texts(node),
    ]


def _facts(node: Object) -> dict[str, list[str]]:
    requests = [f"{resource} {used}" for resource in ("cpu", "memory") if (used := phrases.usage(node, resource))]
    facts = {
        "Created": phrases.stamp(node["created"]),
        "NodeClaim": node["node_claim"],
        "Machine": ", ".join(filter(None, (node["instance_type"], node["capacity_type"], node["zone"]))),
        "Requested": ", ".join(requests),
    }
    return {heading: [text] for heading, text in facts.items() if text}
