"""Small helpers for messages that stay short however large the fleet is."""

from __future__ import annotations

from collections.abc import Sequence


def some(items: Sequence[str], most: int = 5, *, total: int | None = None, separator: str = ", ") -> str:
    """The first few items, and how many more there are."""
    shown = items[:most]
    rest = (len(items) if total is None else total) - len(shown)
    return separator.join(shown) + (f" and {rest} more" if rest > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int) -> str:
    """One line of at most `length` printable characters."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = "".join(character if character.isprintable() else "?" for character in line)
    return line if len(line) <= length else line[: length - 3] + "..."
