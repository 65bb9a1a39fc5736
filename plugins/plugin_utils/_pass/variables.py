"""A host's variables as -e, a file and an AWX survey deliver them, each turned into a value of its kind."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any

import yaml
from ansible.errors import AnsibleError

from ...module_utils._ansible import arguments
from ...module_utils._cluster import connect
from ...module_utils._common import parsing
from ...module_utils._common.errors import InvalidOption
from ...module_utils._common.parsing import is_blank, shown
from .schema import VARIABLES, Kind


class Variables:
    def __init__(self, templar: Any, raw: Mapping[str, Any]) -> None:
        self.raw = raw
        self._templar = templar

    def __getitem__(self, name: str) -> Any:
        """None for a variable that is unset. Raises InvalidOption."""
        variable, value = VARIABLES[name], self.value(name)
        if variable.is_bound:
            arguments.refuse_empty_text(name, value)
        return (
            None
            if is_blank(value)
            else _CONVERTERS[variable.kind](name, value.strip() if isinstance(value, str) else value)
        )

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            self[name]

    def value(self, name: str) -> Any:
        """One that cannot be worked out is an error, and never reads as unset."""
        return self.worked_out(name, self.raw.get(name))

    def worked_out(self, name: str, raw: Any) -> Any:
        try:
            return plain(self._templar.template(raw))
        except AnsibleError as error:
            raise InvalidOption(name, f"its value cannot be worked out: {error.message}") from None


def plain(value: Any) -> Any:
    """As a module would get it, free of Ansible's own types."""
    return json.loads(json.dumps(value, default=_as_json))


def _as_json(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, tuple)):
        return list(value)
    # What is left is text in another form, such as a vaulted string.
    return str(value)


def _text(name: str, value: Any) -> str:
    if isinstance(value, (list, Mapping)):
        raise InvalidOption(name, "it must be one value, and is a list or a mapping.")
    return str(value)


def _path(name: str, value: Any) -> Any:
    """Modules run in the playbook's folder, which for ours is inside the collection."""
    # What is not a path may be a key, which the connection refuses without showing it.
    if name.startswith("karpenter_c") and connect.is_inline(value):
        return value
    if not isinstance(value, str) or not value.isprintable():
        raise InvalidOption(name, f"{shown(value)} is not the path of a file.")
    return os.path.abspath(os.path.expanduser(str(value)))


def _flow(name: str, text: str) -> Any:
    """-e name=value delivers even [a, b] and {a: b} as strings."""
    try:
        # YAML would take the !gpu of a selector for a tag, and drop it.
        if any(isinstance(token, yaml.TagToken) for token in yaml.scan(text)):
            raise InvalidOption(name, f"{shown(text)} has an item that starts with !. Put quotes around that item.")
        return yaml.load(text, Loader=yaml.BaseLoader)
    except yaml.YAMLError:
        raise InvalidOption(name, f"{shown(text)} is not valid JSON or YAML.") from None


def _split(name: str, value: Any, separators: str = r"[,\r\n]") -> list[str]:
    if isinstance(value, str) and value.startswith(("[", "{")):
        value = _flow(name, value)
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, Mapping) for item in items):
        raise InvalidOption(name, f"{shown(value)} is or holds a mapping, where a list of texts is needed.")
    flat = [part for item in items for part in (item if isinstance(item, list) else [item]) if part is not None]
    parts = (part for item in flat for part in re.split(separators, str(item)))
    return list(filter(None, (part.strip().removeprefix("- ").strip() for part in parts)))


def _mapping(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, str) and value.startswith("{"):
        value = _flow(name, value)
    if isinstance(value, Mapping):
        return dict(value)
    pairs: dict[str, Any] = {}
    for item in _split(name, value):
        # A key can be a provider ID, which has colons of its own.
        pair = re.fullmatch(r"(\S+?)\s*[=:]\s*([^=:\s/]+)", item)
        if pair is None:
            raise InvalidOption(name, f"{shown(item)} is not a key and a value, such as gpu=30m. Give one a line.")
        if pairs.setdefault(pair[1], pair[2]) != pair[2]:
            raise InvalidOption(name, f"{shown(pair[1])} is given twice, with different values.")
    return pairs


def as_list(name: str, value: Any) -> list[str]:
    return _split(name, value)


_CONVERTERS: dict[Kind, Callable[[str, Any], Any]] = {
    Kind.TEXT: _text,
    Kind.FLAG: parsing.flag,
    Kind.NUMBER: parsing.count,
    Kind.PATH: _path,
    Kind.LIST: as_list,
    Kind.LINES: lambda name, value: _split(name, value, r"[\r\n]"),
    Kind.MAPPING: _mapping,
    Kind.DATA: lambda name, value: value,
}
