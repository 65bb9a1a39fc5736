"""The sentences that every form of a report shares."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._common.grouping import grouped
from .._common.prose import counted, shortened, some
from .._kubernetes.objects import Object

Quote = Callable[[str], str]


def plain(text: str) -> str:
    return shortened(text, 200)


def literal(text: str, length: int = 200) -> str:
    """In a Markdown code span, text from the cluster cannot become markup, a link or a mention."""
    return "`" + (shortened(text, length).replace("`", "'") or " ") + "`"


def label(action: str, *, check_mode: bool) -> str:
    words = action.replace("_", " ")
    return f"would be {words}" if check_mode else words


def whereabouts(result: Mapping[str, Any], quote: Quote = plain) -> str:
    if not result.get("server"):
        return "No server was contacted."
    context = f"context {quote(result['context'])}" if result.get("context") else "no context"
    return f"Server {quote(result['server'])}, {context}."


def headline(summary: Object) -> str:
    counts = summary["counts"]
    changes = counted(counts["changed"], "change") + (" to make (check run)" if summary["check_mode"] else "")
    verdict = "FAILED. " if summary["failed"] else ""
    return f"{verdict}{changes}, {counts['waiting']} waiting, {counted(counts['errors'], 'error')}."


def pause_lines(pauses: Iterable[Object], quote: Quote = plain) -> list[str]:
    lines = []
    alike = grouped(pauses, lambda pause: (pause["cluster"], pause["reason"], pause["until"]))
    for (is_of_cluster, reason, until), group in alike.items():
        what = "the whole cluster" if is_of_cluster else f"pool {some([quote(pause['node_pool']) for pause in group])}"
        end = f"until {until}" if until else "with no end"
        lines.append(f"PAUSED: {what}, {end}. Reason: {quote(reason)}")
    return lines


def rule_lines(step: Object) -> list[str]:
    lines = []
    for rule in step.get("rules", ()):
        line = f"rule {rule['name']}: {rule['due']} due, {rule['in_flight']} in flight"
        if rule["next_window"]:
            state = "is open, and opens again" if rule["window_open"] else "opens"
            line += f"; its window {state} at {rule['next_window']}"
        lines.append(line)
    return lines
