"""Text laid out for a terminal of 120 columns."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from ..._common.prose import shortened

# Ansible's debug indents a line by 8, quotes it, and adds a comma.
WIDTH = 120 - 11
_GAP = "  "
_LONGEST_CELL = 200
_LONGEST_PARAGRAPH = 1000
_ROOM_FOR_THE_LAST_COLUMN = 30

# Maps each heading to its cell.
Row = dict[str, str]


def wrapped(text: str, lead: str = "", indent: int | None = None) -> list[str]:
    """Breaks only at spaces, so that a name can be copied whole."""
    return textwrap.wrap(
        shortened(text, _LONGEST_PARAGRAPH),
        max(WIDTH, len(lead) + _ROOM_FOR_THE_LAST_COLUMN),
        initial_indent=lead,
        subsequent_indent=" " * (len(lead) if indent is None else indent),
        break_long_words=False,
        break_on_hyphens=False,
    ) or [lead.rstrip()]


def wrapping(rows: Sequence[Row]) -> list[str]:
    """A table whose last column runs on to further lines."""
    return [line for lead, last in _split(rows, list(rows[0])) for line in wrapped(last, lead)]


def fitted(rows: Sequence[Row], dispensable: Sequence[str]) -> list[str]:
    """A table of one line a row. To fit, it drops the dispensable columns in turn, and then cuts its last column."""
    headings = list(rows[0])
    needed = min(_ROOM_FOR_THE_LAST_COLUMN, max(len(row[headings[-1]]) for row in rows))
    lines = _split(rows, headings)
    for heading in dispensable:
        if len(lines[0][0]) + needed > WIDTH and heading in headings:
            headings.remove(heading)
            lines = _split(rows, headings)
    return [lead + shortened(last, max(needed, WIDTH - len(lead), len(headings[-1]))) for lead, last in lines]


def _split(rows: Sequence[Row], headings: list[str]) -> list[tuple[str, str]]:
    """The header and each row, as the padded cells before the last, and the last."""
    cells = [headings, *([shortened(row[heading], _LONGEST_CELL) or "-" for heading in headings] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(headings) - 1)]
    return [
        ("".join(cell.ljust(width) + _GAP for cell, width in zip(row[:-1], widths, strict=True)), row[-1])
        for row in cells
    ]
