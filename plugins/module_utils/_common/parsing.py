"""Option values as people type them. Anything wrong is refused here, before any request."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple, TypeGuard

from .clock import parse_duration
from .errors import InvalidOption
from .prose import shortened

_LONGEST_SELECTOR = 4096
_TRUE = ("true", "yes", "on", "y", "t", "1")
_FALSE = ("false", "no", "off", "n", "f", "0")


class AnyCase(list[str]):
    """Choices that are accepted in any letter case."""

    def __contains__(self, value: object) -> bool:
        return self.spelling(value) is not None

    def spelling(self, value: object) -> str | None:
        return next((choice for choice in self if choice.lower() == str(value).strip().lower()), None)


class Share(NamedTuple):
    """A number of nodes, or a percentage of a pool."""

    amount: int
    is_percentage: bool = False

    def of(self, size: int) -> int:
        # Percentages round up, so that a small pool is not frozen.
        return (self.amount * size + 99) // 100 if self.is_percentage else self.amount

    def __str__(self) -> str:
        return f"{self.amount}%" if self.is_percentage else str(self.amount)


def is_integer(value: object) -> TypeGuard[int]:
    """Python counts true and false as integers, and JSON does not."""
    return isinstance(value, int) and not isinstance(value, bool)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def flag(option: str, value: object) -> bool:
    text = str(value).strip().lower()
    if text not in _TRUE + _FALSE:
        raise InvalidOption(option, f"{shown(value)} is neither true nor false.")
    return text in _TRUE


def share(option: str, value: object) -> Share:
    found = re.fullmatch(r"([0-9]{1,9}) ?(%?)", str(value).strip())
    if found is None or (found[2] and int(found[1]) > 100):
        raise InvalidOption(option, f"{shown(value)} is neither a whole number nor a percentage, such as 2 or 10%.")
    return Share(int(found[1]), bool(found[2]))


def count(option: str, value: object) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", str(value).strip()):
        raise InvalidOption(option, f"{shown(value)} is not a whole number, 0 or more.")
    return int(str(value))


def duration(option: str, value: object) -> timedelta:
    text = str(value).strip()
    if re.fullmatch(r"[0-9.]+M", text):
        raise InvalidOption(option, f"{shown(text)} could mean months. Write minutes in lower case, such as 15m.")
    parsed = _with_days(text.lower())
    if parsed is None or parsed <= timedelta(0):
        problem = f"{shown(text)} is not a positive duration, such as 90s, 15m, 1h30m or 30d."
        raise InvalidOption(option, problem)
    return parsed


def _with_days(text: str) -> timedelta | None:
    """Go's syntax, which may follow a number of days."""
    found = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]+)?)d([0-9].*)?", text)
    if found is None:
        return parse_duration(text)
    rest = parse_duration(found[2] or "0s")
    return None if rest is None else timedelta(days=float(found[1])) + rest


def optional_duration(option: str, value: object) -> timedelta | None:
    return None if is_blank(value) else duration(option, value)


def duration_or_zero(option: str, value: object) -> timedelta:
    is_zero = is_blank(value) or re.fullmatch(r"0+[smhd]?|none", str(value).strip().lower())
    return timedelta(0) if is_zero else duration(option, value)


def choice(option: str, value: object, choices: Sequence[str]) -> str:
    spelling = AnyCase(choices).spelling(value)
    if spelling is None:
        raise InvalidOption(option, f"{shown(value)} is none of {', '.join(choices)}.")
    return spelling


def durations_by_pool(option: str, values: Mapping[Any, Any] | None) -> dict[str, timedelta]:
    parsed: dict[str, timedelta] = {}
    for pool, value in (values or {}).items():
        ttl = duration(f"{option}[{pool}]", value)
        if parsed.setdefault(str(pool).strip().lower(), ttl) != ttl:
            raise InvalidOption(option, f"the pool {shown(pool)} is given twice, with different values.")
    return parsed


def names(values: Iterable[str] | None) -> frozenset[str] | None:
    """Object names are lower case. None means that the option was not given, which is not the same as empty."""
    if values is None:
        return None
    return frozenset(name for value in values for name in re.split(r"[,\s]+", str(value).lower()) if name)


def selector(option: str, values: Iterable[str] | None) -> str | None:
    """One selector that requires them all. Joining also mends "env in (a, b)", which Ansible splits at the comma."""
    if values is None:
        return None
    terms = (term.strip() for value in values for term in re.split(r"[,\r\n]", str(value)))
    joined = ",".join(filter(None, terms))
    if len(joined) > _LONGEST_SELECTOR:
        raise InvalidOption(option, f"together they may hold at most {_LONGEST_SELECTOR} characters.")
    return joined


def bounded(option: str, value: int, lowest: int, highest: int | None = None) -> int:
    if isinstance(value, bool) or value < lowest or (highest is not None and value > highest):
        bounds = f"{lowest} or more" if highest is None else f"from {lowest} to {highest}"
        raise InvalidOption(option, f"{value} is not a whole number {bounds}.")
    return value


def shown(value: object) -> str:
    return f"'{shortened(str(value), 80)}'"
