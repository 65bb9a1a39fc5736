"""Typed records to JSON and back. A record is a NamedTuple, and a field that has its default is left out."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from .._common.clock import format_time, parse_time
from .._common.parsing import is_integer, shown

# Beyond any duration that an option takes, and small enough to add to any time.
_LONGEST_SECONDS = 2 * 10**10


def encode(value: Any) -> Any:
    if hasattr(value, "_field_defaults"):
        defaults = value._field_defaults
        fields = value._asdict().items()
        return {name: encode(item) for name, item in fields if name not in defaults or item != defaults[name]}
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    if isinstance(value, datetime):
        return format_time(value)
    if isinstance(value, timedelta):
        return int(value.total_seconds())
    return value


def decode(wanted: Any, value: Any, place: str) -> Any:
    """Raises ValueError, with the place, for anything that `encode` would not have written."""
    if get_origin(wanted) is UnionType:
        (present,) = (option for option in get_args(wanted) if option is not NoneType)
        return None if value is None else decode(present, value, place)
    if get_origin(wanted) is tuple and isinstance(value, list):
        return tuple(decode(get_args(wanted)[0], item, place) for item in value)
    if hasattr(wanted, "_field_defaults") and isinstance(value, dict):
        return _record(wanted, value, place)
    if wanted is datetime and isinstance(value, str) and (moment := parse_time(value)):
        return moment
    if wanted is timedelta and is_integer(value) and 0 <= value < _LONGEST_SECONDS:
        return timedelta(seconds=value)
    if wanted is int and is_integer(value):
        return value
    if wanted in (str, bool) and isinstance(value, wanted):
        return value
    raise ValueError(f"{place} cannot be {shown(value)}")


def _record(wanted: Any, fields: dict[str, Any], place: str) -> Any:
    types = _field_types(wanted)
    if unknown := fields.keys() - types.keys():
        raise ValueError(f"{place} has the unknown key {shown(min(unknown))}")
    if missing := types.keys() - fields.keys() - wanted._field_defaults.keys():
        raise ValueError(f"{place} lacks the key {min(missing)}")
    return wanted(**{name: decode(types[name], value, f"{place}.{name}") for name, value in fields.items()})


@cache
def _field_types(record_type: type) -> dict[str, Any]:
    return get_type_hints(record_type)
