"""The fleet as Markdown, for a ticket or a job summary."""

from __future__ import annotations

from ..._common.prose import counted
from ..._kubernetes.objects import Object
from ..wording import literal, pause_lines, whereabouts
from . import phrases

# GitHub refuses a comment of more than 65,536 characters. The rest is room for headings.
_MOST_CHARACTERS = 64_000
_MOST_PAUSES = 20
_MOST_LINES = 20


def render(fleet: Object, limit: int) -> str:
    of_cluster = f" of {literal(fleet['cluster'])}" if fleet["cluster"] else ""
    lines = [f"## Karpenter nodes{of_cluster}. {whereabouts(fleet, literal)}", ""]
    pauses = pause_lines(phrases.pauses(fleet), literal)
    for pause in pauses[:_MOST_PAUSES]:
        lines += [f"**{pause}**", ""]
    if pauses[_MOST_PAUSES:]:
        lines += [f"**And {counted(len(pauses) - _MOST_PAUSES, 'more pause')}.**", ""]
    states = f" ({phrases.states(fleet)})" if fleet["states"] else ""
    lines += [f"{counted(fleet['total'], 'node')}{states}, read at {phrases.stamp(fleet['time'])}.", ""]
    lines += [literal(" ".join(phrases.standing(fleet)), 600), ""]
    lines += (f"- **warning** {literal(warning, 400)}" for warning in fleet["warnings"])
    lines += (f"- **{group['reason']}** {literal(group['message'], 300)}" for group in fleet["verdicts"])

    pools = [
        [pool["name"], phrases.health(pool), str(pool["nodes"]), str(pool["ready"]), phrases.allowance(pool)]
        for pool in fleet["node_pools"]
    ]
    _add_table(lines, ["Pool", "Health", "Nodes", "Ready", "Budgets allow"], pools, len(pools))
    lines += (f"\n{literal(phrases.roll(roll))}" for roll in fleet["rolls"])
    flights = [
        [one["node"] or one["node_claim"], one["rule"], one["stage"], one["message"]] for one in fleet["in_flight"]
    ]
    _add_table(lines, ["Flight", "For", "Stage", "Waits for"], flights[:_MOST_LINES], len(flights))
    history = [
        [line["action"], phrases.about(line), phrases.stamp(line["time"]), line["user"], line["reason"]]
        for line in fleet["history"]
    ]
    _add_table(lines, ["Action", "Of", "Time", "By", "Reason"], history[:_MOST_LINES], len(history))
    now = phrases.moment(fleet["time"])
    nodes = [
        [
            phrases.title(node),
            node["node_pool"] or "",
            phrases.state(node),
            phrases.age(node, now),
            node["verdict"]["reason"],
            node["verdict"]["message"],
        ]
        for node in fleet["nodes"][:limit]
    ]
    _add_table(lines, ["Node", "Pool", "State", "Age", "Verdict", "Why"], nodes, fleet["total"])
    return "\n".join(lines).rstrip() + "\n"


def _add_table(lines: list[str], header: list[str], rows: list[list[str]], total: int) -> None:
    if rows:
        lines += ["", _row(header), _row(["---"] * len(header))]
    length, shown = len("\n".join(lines)), 0
    for row in rows:
        line = _row([_cell(text) for text in row])
        length += len(line) + 1
        if length > _MOST_CHARACTERS:
            break
        lines.append(line)
        shown += 1
    if shown < total:
        lines += ["", f"Not shown: {counted(total - shown, 'more ' + header[0].lower())}."]


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(text: str) -> str:
    # A bar ends a cell even inside a code span, and parsers disagree on what escapes it.
    return literal(text.replace("|", "\N{BROKEN BAR}"), 300) if text else ""
