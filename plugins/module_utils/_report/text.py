"""The summary as a few lines for a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from .._common.prose import shortened, some
from .._kubernetes.objects import Object
from .wording import headline, label, pause_lines, standing_lines, whereabouts

_MOST_EXPLAINED = 3
_WIDEST = 400
_ABOUT_A_SERVER = ("Launched", "Terminated")
_SELF_EXPLANATORY = ("marked_healthy", "noted_timeout", "started", "finalizer_added", "handed_over", "evicted")


def lines(summary: Object) -> list[str]:
    found = [f"{whereabouts(summary)} Cluster {shortened(summary['cluster'], _WIDEST)}: {headline(summary)}"]
    found += pause_lines(summary.get("paused", ()))
    found += (f"warning: {shortened(warning, _WIDEST)}" for warning in summary.get("warnings", ()))
    first_to_fail: dict[str, str] = {}
    quiet = [name for name, step in summary["steps"].items() if _is_quiet(step)]
    for name, step in summary["steps"].items():
        if name in quiet:
            continue
        message = shortened(step["msg"], 2 * _WIDEST)
        if step["failed"]:
            first = first_to_fail.setdefault(message, name)
            message = f"FAILED. {message}" if first == name else f"FAILED, as {first} did."
        found.append(f"{name}: {message}")
        details = (
            *_changes(step, check_mode=summary["check_mode"]),
            *_waiting(step),
            *_errors(step),
            *standing_lines(step),
        )
        warnings = [f"warning: {warning}" for warning in step["warnings"][:_MOST_EXPLAINED]]
        found += (f"    {shortened(line, _WIDEST)}" for line in (*details, *warnings))
    if quiet:
        found.append(f"Nothing to change in {', '.join(quiet)}.")
    return found


def _is_quiet(step: Object) -> bool:
    return not (step["changed"] or step["failed"] or step["waiting"] or step["warnings"] or standing_lines(step))


def _changes(step: Object, *, check_mode: bool) -> Iterator[str]:
    for (action, reason), count in _summed(step["totals"], "action", "reason").items():
        entries = [entry for entry in step["changes"] if (entry["action"], entry["reason"]) == (action, reason)]
        lead = label(action, check_mode=check_mode)
        if reason in _ABOUT_A_SERVER and entries:
            told = [f"{_name(entry)} - {entry['message']}" for entry in entries]
            yield f"{lead}: {some(told, _MOST_EXPLAINED, total=count, separator='; ')}"
        # Those that were marked are all among the waiting ones, which say why.
        elif action != "marked_waiting":
            why = "" if reason.lower() == action or action in _SELF_EXPLANATORY else f" ({reason})"
            yield f"{lead}{why}: {some(list(map(_name, entries)), total=count) if entries else count}"


def _waiting(step: Object) -> Iterator[str]:
    for (reason,), count in _summed(step["waiting_totals"], "reason").items():
        entries = [entry for entry in step["waiting"] if entry["reason"] == reason]
        names = some([_name(entry) for entry in entries], total=count) if entries else count
        messages = {entry["message"] for entry in entries}
        if len(messages) == 1:
            yield f"waiting ({reason}): {names} - {messages.pop()}"
        elif len(entries) == count <= _MOST_EXPLAINED:
            yield from (f"waiting ({reason}): {_name(entry)} - {entry['message']}" for entry in entries)
        else:
            yield f"waiting ({reason}): {names}"
            if entries and "node" in entries[0]:
                yield f"such as {_name(entries[0])} - {entries[0]['message']}"


def _errors(step: Object) -> Iterator[str]:
    # The step's own message gives the first cause.
    for entry in step["errors"][:_MOST_EXPLAINED]:
        if entry["message"] not in step["msg"]:
            yield f"error: {_name(entry)} - {entry['message']}"


def _name(entry: Object) -> str:
    """Operators know a machine by its Node."""
    is_other = entry.get("kind") == "NodeClaim" and entry.get("node", entry["name"]) != entry["name"]
    return f"{entry['name']} ({entry['node']})" if is_other else str(entry["name"])


def _summed(totals: list[Object], *columns: str) -> Counter[tuple[str, ...]]:
    counts: Counter[tuple[str, ...]] = Counter()
    for total in totals:
        counts[tuple(total[column] for column in columns)] += total["count"]
    return counts
