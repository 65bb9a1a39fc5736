"""The summary as Markdown, for a pull request or a job summary."""

from __future__ import annotations

from .._common.prose import counted
from .._kubernetes.objects import Object
from .wording import due_line, headline, label, literal, pause_lines, standing_lines, whereabouts

# GitHub refuses a comment of more than 65,536 characters.
_MOST_ENTRIES = 10
_MOST_DUE = 100


def render(summary: Object) -> str:
    lines = [f"## Karpenter nodes of {literal(summary['cluster'])}. {whereabouts(summary, literal)}", ""]
    for pause in pause_lines(summary.get("paused", ()), literal):
        lines += [f"**{pause}**", ""]
    lines += [headline(summary), ""]
    lines += (f"- **warning** {literal(warning, 400)}" for warning in summary.get("warnings", ())[:_MOST_ENTRIES])
    lines += _due(summary)
    for name, step in summary["steps"].items():
        lines += ["", f"### {literal(name)}{' failed' if step['failed'] else ''}", "", literal(step["msg"], 800), ""]
        for key, count, heading in (
            ("changes", "changed", ""),
            ("waiting", "waiting", "waiting"),
            ("errors", "errors", "error"),
        ):
            shown = step[key][:_MOST_ENTRIES]
            lines += (
                f"- **{heading or label(entry['action'], check_mode=summary['check_mode'])}** "
                + literal(f"{entry['kind']}/{entry['name']}")
                + ": "
                + literal(f"{entry['reason']}: {entry['message']}")
                for entry in shown
            )
            if shown and step["counts"][count] > len(shown):
                lines.append(f"- and {step['counts'][count] - len(shown)} more")
        lines += (f"- {literal(line, 400)}" for line in standing_lines(step)[: 2 * _MOST_ENTRIES])
        lines += (f"- **warning** {literal(warning)}" for warning in step["warnings"][:_MOST_ENTRIES])
    return "\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n"


def _due(summary: Object) -> list[str]:
    due = [entry for step in summary["steps"].values() for entry in step.get("due", ())]
    if not due:
        return []
    lines = ["", f"### {counted(len(due), 'machine')} due to be taken away", ""]
    lines += (f"- {literal(due_line(entry), 300)}" for entry in due[:_MOST_DUE])
    return lines + ([f"- and {len(due) - _MOST_DUE} more, which the plan's file lists"] if len(due) > _MOST_DUE else [])
