"""Role variables as -e and AWX surveys deliver them: everything may be a string, and "" is unset."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

import yaml
from ansible.errors import AnsibleFilterError
from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._common.errors import Failure
from ..module_utils._common.parsing import duration, is_blank, shown
from ..module_utils._karpenter.deadlines import KARPENTER_TTL


def setting(value: Any, unset: Any = None, kind: str = "text") -> Any:
    return unset if is_blank(value) else _KINDS[kind](value.strip() if isinstance(value, str) else value)


def _flag(value: Any) -> bool:
    try:
        return bool(boolean(value))
    except TypeError:
        raise AnsibleFilterError(f"{shown(value)} is neither true nor false.") from None


def _path(value: Any) -> str:
    # Modules run in the playbook's folder, which for ours is inside the collection.
    return os.path.abspath(os.path.expanduser(str(value)))


def _flow(text: str) -> Any:
    """-e name=value delivers even [a, b] and {a: b} as strings."""
    try:
        # YAML would take the !gpu of a selector for a tag, and drop it.
        if any(isinstance(token, yaml.TagToken) for token in yaml.scan(str(text))):
            raise AnsibleFilterError(f"{shown(text)} has an item that starts with !. Put quotes around that item.")
        return yaml.load(str(text), Loader=yaml.BaseLoader)
    except yaml.YAMLError:
        raise AnsibleFilterError(f"{shown(text)} is not valid JSON or YAML.") from None


def _split(value: Any, separators: str) -> list[str]:
    if isinstance(value, str) and value.startswith(("[", "{")):
        value = _flow(value)
    if isinstance(value, Mapping):
        raise AnsibleFilterError(f"{shown(value)} is a mapping, where a list is needed.")
    items = value if isinstance(value, (list, tuple)) else [value]
    parts = (part for item in items if item is not None for part in re.split(separators, str(item)))
    return list(filter(None, (part.strip().removeprefix("- ").strip() for part in parts)))


def _mapping(value: Any) -> dict[str, Any]:
    if isinstance(value, str) and value.startswith("{"):
        value = _flow(value)
    if isinstance(value, Mapping):
        return dict(value)
    pairs: dict[str, Any] = {}
    for item in _split(value, r"[,\r\n]"):
        # A key can be a provider ID, which has colons of its own.
        pair = re.fullmatch(r"(\S+?)\s*[=:]\s*([^=:\s/]+)", item)
        if pair is None:
            raise AnsibleFilterError(f"{shown(item)} is not a key and a value, such as gpu=30m. Give one a line.")
        if pairs.setdefault(pair[1], pair[2]) != pair[2]:
            raise AnsibleFilterError(f"{shown(pair[1])} is given twice, with different values.")
    return pairs


_KINDS: dict[str, Callable[[Any], Any]] = {
    "text": lambda value: value,
    "flag": _flag,
    "path": _path,
    "list": lambda value: [item.lower() for item in _split(value, r"[,\r\n]")],
    "lines": lambda value: _split(value, r"[\r\n]"),
    "mapping": _mapping,
}


def selection(
    node_pools: Any, within: Any = None, names: Any = None, label_selectors: Any = None
) -> dict[str, list[str]]:
    """The selection options that are set. A pool must be in `node_pools` and in `within`, where both are."""
    pools, bound = setting(node_pools, kind="list"), setting(within, kind="list")
    if bound is not None:
        pools = bound if pools is None else [pool for pool in pools if pool in bound]
    options = {
        "names": setting(names, kind="list"),
        "node_pools": pools,
        "label_selectors": setting(label_selectors, kind="lines"),
    }
    return {option: value for option, value in options.items() if value is not None}


def is_routine(liveness_options: Mapping[str, Any]) -> bool:
    """Whether liveness would neither refuse these options nor warn of them."""
    given = {option: value for option, value in liveness_options.items() if not is_blank(value)}
    by_pool = [given.pop(option, None) for option in ("pool_ttls", "pool_initialization_ttls")]
    if any(by_pool) or not str(given.pop("max_deletions", 0)).strip().isdecimal():
        return False
    try:
        timeouts = {option: duration(option, value) for option, value in given.items()}
    except (Failure, ImportError):
        return False
    return timeouts.get("ttl", KARPENTER_TTL) <= KARPENTER_TTL
