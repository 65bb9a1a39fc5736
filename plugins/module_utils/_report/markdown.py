"""The summary as Markdown, for a pull request or a job summary."""

from __future__ import annotations

from .._common.prose import shortened
from .._model.objects import Object
from .._wording import label
from .summary import headline

# GitHub refuses a comment of more than 65,536 characters.
_MOST_ENTRIES = 10


def render(summary: Object) -> str:
    lines = [f"## Karpenter nodes of {_literal(summary['cluster'])}", "", headline(summary)]
    for name, step in summary["steps"].items():
        lines += ["", f"### {_literal(name)}{' failed' if step['failed'] else ''}", "", _literal(step["msg"], 800), ""]
        for key, count, heading in (
            ("changes", "changed", ""),
            ("waiting", "waiting", "waiting"),
            ("errors", "errors", "error"),
        ):
            shown = step[key][:_MOST_ENTRIES]
            lines += (
                f"- **{heading or label(entry['action'], check_mode=summary['check_mode'])}** "
                + _literal(f"{entry['kind']}/{entry['name']}")
                + ": "
                + _literal(f"{entry['reason']}: {entry['message']}")
                for entry in shown
            )
            if shown and step["counts"][count] > len(shown):
                lines.append(f"- and {step['counts'][count] - len(shown)} more")
        lines += (f"- **warning** {_literal(warning)}" for warning in step["warnings"][:_MOST_ENTRIES])
    return "\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n"


def _literal(text: str, length: int = 200) -> str:
    """In a code span, text from the cluster cannot become markup, a link or a mention."""
    return "`" + (shortened(text, length).replace("`", "'") or " ") + "`"
