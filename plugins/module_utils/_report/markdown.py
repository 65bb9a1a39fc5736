"""The summary as Markdown, for a pull request or a job summary."""

from __future__ import annotations

from .._kubernetes.objects import Object
from .wording import headline, label, literal, pause_lines, rule_lines, whereabouts

# GitHub refuses a comment of more than 65,536 characters.
_MOST_ENTRIES = 10


def render(summary: Object) -> str:
    lines = [f"## Karpenter nodes of {literal(summary['cluster'])}. {whereabouts(summary, literal)}", ""]
    for pause in pause_lines(summary.get("paused", ()), literal):
        lines += [f"**{pause}**", ""]
    lines += [headline(summary), ""]
    lines += (f"- **warning** {literal(warning, 400)}" for warning in summary.get("warnings", ())[:_MOST_ENTRIES])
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
        lines += (f"- {literal(line)}" for line in rule_lines(step)[:_MOST_ENTRIES])
        lines += (f"- **warning** {literal(warning)}" for warning in step["warnings"][:_MOST_ENTRIES])
    return "\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n"
