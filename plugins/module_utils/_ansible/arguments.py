"""A task's arguments, from what Ansible is given to what a step parses."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._cluster import connect
from .._common.errors import InvalidOption
from .._common.parsing import AnyCase
from .._engine.step import Step
from .._kubernetes.objects import Object

CONNECTION: dict[str, Object] = {
    "kubeconfig": {"type": "raw"},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool"},
    "ca_cert": {"type": "path"},
    "client_cert": {"type": "path"},
    "client_key": {"type": "path", "no_log": False},
    "proxy": {"type": "str"},
    "no_proxy": {"type": "str"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
    "request_timeout": {"type": "str", "default": "30s"},
    "concurrency": {"type": "int", "default": 8},
}
OPTION_OF_ALIAS = {alias: option for option, aliases in connect.ALIASES.items() for alias in aliases}
_LONGEST_ECHO = 10_000
# The options that name the cluster, narrow a step or set a limit. Read as unset, a blank one would widen the step.
BOUNDS = frozenset(
    {"kubeconfig", "context", "host", "impersonate_user"}
    | {"names", "node_pools", "label_selectors", "node_classes", "controlled_node_classes", "within_pools", "pools"}
    | {"uids", "approved_uids", "owner", "window", "duration", "timeout", "soak", "min_nodes", "max_in_flight"}
    | {"ttl", "pool_ttls", "launch_ttl", "initialization_ttl", "pool_initialization_ttls", "max_deletions"}
    | {"missing_node_ttl", "max_unhealthy", "drain_timeout", "launch_timeout"}
)


def is_empty_text(value: object) -> bool:
    """It is what a missing CI variable looks like, alone or as the items of a list."""
    items = value if isinstance(value, (list, tuple)) else [value]
    return bool(items) and all(isinstance(item, str) and not item.replace(",", "").strip() for item in items)


def refuse_empty_text(name: str, value: object) -> None:
    if is_empty_text(value):
        raise InvalidOption(
            name, "it is empty, as a variable that is missing would be. Give it a value, or leave it out."
        )


def specification(step: Step[Any]) -> dict[str, Object]:
    connection = {name: {**spec, "aliases": connect.ALIASES.get(name, [])} for name, spec in CONNECTION.items()}
    return {**connection, **{name: dict(spec) for name, spec in step.arguments.items()}}


class Arguments:
    """Keeps credentials away from Ansible's validation, logs and echo.

    no_log would hide them too, but would also mask every string of a kubeconfig, such as "default", in our results.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._empty = {name: value for name, value in given.items() if name in BOUNDS and is_empty_text(value)}
        self.shown = connect.displayable(given)
        self._hidden = {name: value for name, value in given.items() if self.shown[name] != value}
        # Ansible's own complaint about an empty number would not say what to do.
        self.shown |= dict.fromkeys(self._empty)
        # This one is a single string, which no_log deals with well.
        if "api_key" in self._hidden:
            self.shown["api_key"] = self._hidden.pop("api_key")

    def restored(self, validated: Mapping[str, Any], spec: Mapping[str, Object]) -> Object:
        for name, value in self._empty.items():
            refuse_empty_text(name, value)
        params = {option: validated.get(option) for option in spec}
        for name, value in self._hidden.items():
            option = OPTION_OF_ALIAS.get(name, name)
            params[option] = value if option == "kubeconfig" else str(value)
        for option, rules in spec.items():
            if params[option] is None:
                params[option] = rules.get("default")
            elif isinstance(rules.get("choices"), AnyCase):
                params[option] = rules["choices"].spelling(params[option])
        return params


def invocation(validated: Mapping[str, Any]) -> Object:
    """Ansible would echo all the arguments, and a fleet's worth of them can outgrow what AWX keeps of a result."""
    return {
        "module_args": {
            name: "(too long to repeat)" if len(repr(value)) > _LONGEST_ECHO else value
            for name, value in validated.items()
        }
    }
