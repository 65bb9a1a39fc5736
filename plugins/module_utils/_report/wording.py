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
    if check_mode and action == "evicted":
        return "would attempt to evict"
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
    alike = grouped(pauses, lambda pause: (pause["cluster"], pause["reason"], pause["until"], pause["by"]))
    for (is_of_cluster, reason, until, by), group in alike.items():
        what = "the whole cluster" if is_of_cluster else f"pool {some([quote(pause['node_pool']) for pause in group])}"
        end = f"until {until}" if until else "with no end"
        lines.append(f"PAUSED: {what}, {end}{f', by {quote(by)}' if by else ''}. Reason: {quote(reason)}")
    return lines


def standing_lines(step: Object, most: int = 10) -> list[str]:
    """What a step says of its rules, flights, pools and files."""
    lines = []
    for rule in step.get("rules", ()):
        line = f"rule {rule['name']}: {rule['due']} due, {rule['in_flight']} in flight"
        if rule["next_window"]:
            state = "is open, and opens again" if rule["window_open"] else "opens"
            line += f"; its window {state} at {rule['next_window']}"
        lines.append(line)
    lines += (f"in flight: {flight_line(flight)}" for flight in step.get("in_flight", ())[:most])
    if len(step.get("in_flight", ())) > most:
        lines.append(f"and {len(step['in_flight']) - most} more in flight")
    for pool in step.get("node_pools", ()):
        if pool["ready"] != pool["replicas"]:
            lines.append(f"pool {pool['name']}: {pool['ready']} of {pool['replicas']} nodes are Ready")
    if step.get("would_attempt"):
        lines.append(f"would attempt the task file for: {some(step['would_attempt'])}")
    return lines


def flight_line(flight: Object) -> str:
    purpose = f"rule {flight['rule']}" if flight["cause"] == "retirement" else flight["cause"]
    return (
        f"{flight['node'] or flight['node_claim']} ({purpose}, "
        f"{flight['stage'].replace('_', ' ')}) - {flight['message']}"
    )


def due_line(entry: Object) -> str:
    wait = f"waits ({entry['waits_for']})" if entry["waits_for"] else "goes first"
    workloads = some(entry["workloads"], 8) or "no workloads"
    return f"{entry['node'] or entry['name']} ({entry['cause']}) {wait}: {workloads}"
