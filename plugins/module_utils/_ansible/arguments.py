"""A task's arguments, from what Ansible is given to what a step parses."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._cluster import connect
from .._common.parsing import AnyCase
from .._engine.step import Step
from .._kubernetes.objects import Object

_CONNECTION: dict[str, Object] = {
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
_OPTION_OF_ALIAS = {alias: option for option, aliases in connect.ALIASES.items() for alias in aliases}
_LONGEST_ECHO = 10_000


def specification(step: Step[Any]) -> dict[str, Object]:
    connection = {name: {**spec, "aliases": connect.ALIASES.get(name, [])} for name, spec in _CONNECTION.items()}
    return {**connection, **{name: dict(spec) for name, spec in step.arguments.items()}}


class Arguments:
    """Keeps credentials away from Ansible's validation, logs and echo.

    no_log would hide them too, but would also mask every string of a kubeconfig, such as "default", in our results.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.shown = connect.displayable(given)
        self._hidden = {name: value for name, value in given.items() if self.shown[name] != value}
        # This one is a single string, which no_log deals with well.
        if "api_key" in self._hidden:
            self.shown["api_key"] = self._hidden.pop("api_key")

    def restored(self, validated: Mapping[str, Any], spec: Mapping[str, Object]) -> Object:
        params = {option: validated.get(option) for option in spec}
        for name, value in self._hidden.items():
            option = _OPTION_OF_ALIAS.get(name, name)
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
