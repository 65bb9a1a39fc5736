"""Option values as people type them. Anything wrong is refused here, before any request."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from .clock import parse_duration
from .errors import InvalidOption
from .prose import shortened

_LONGEST_SELECTOR = 4096


def duration(option: str, value: object) -> timedelta:
    text = str(value).strip()
    if re.fullmatch(r"[0-9.]+M", text):
        raise InvalidOption(option, f"{shown(text)} could mean months. Write minutes in lower case, such as 15m.")
    parsed = parse_duration(text.lower())
    if parsed is None or parsed <= timedelta(0):
        problem = f"{shown(text)} is not a positive duration in hours, minutes and seconds, such as 90s, 15m or 1h30m."
        raise InvalidOption(option, problem)
    return parsed


def optional_duration(option: str, value: object) -> timedelta | None:
    return None if value is None or not str(value).strip() else duration(option, value)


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


def flag(option: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word in ("true", "yes", "on", "y", "t", "1"):
        return True
    if word in ("false", "no", "off", "n", "f", "0"):
        return False
    raise InvalidOption(option, f"{shown(value)} is not true or false.")


def shown(value: object) -> str:
    return f"'{shortened(str(value), 80)}'"
