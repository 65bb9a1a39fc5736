"""Grouping, which the standard library has only for sorted input."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import chain, zip_longest
from typing import TypeVar

Item = TypeVar("Item")
Group = TypeVar("Group", bound=Hashable)


def grouped(items: Iterable[Item], key_of: Callable[[Item], Group]) -> dict[Group, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key_of(item)].append(item)
    return dict(groups)


def in_turns(items: Iterable[Item], key_of: Callable[[Item], Group]) -> list[Item]:
    """The first item of each group, then the second of each, and so on."""
    turns = zip_longest(*grouped(items, key_of).values())
    return [item for item in chain.from_iterable(turns) if item is not None]
