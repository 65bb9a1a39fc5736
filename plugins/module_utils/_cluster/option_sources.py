"""A task's options and the variables around it, joined so that no credential goes to the other's server."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

from .._common import parsing
from .._common.errors import Failure, InvalidOption
from . import addresses, connect

Options = dict[str, Any]

_SERVER = frozenset({"kubeconfig", "context", "host"})
CREDENTIALS = frozenset({"api_key", "client_cert", "client_key"})


def options_in_force(params: Mapping[str, Any]) -> Options:
    """Only the options that have a value."""
    task = _cleaned({option: params.get(option) for option in connect.ALIASES})
    environment = _cleaned({option: _variable(option) for option in connect.ALIASES})
    options = inherited(task, environment, _in_the_environment) | task
    if not task.keys() & _SERVER or (options.keys() & CREDENTIALS) - task.keys():
        for option in sorted(_SERVER - options.keys()):
            if _in_the_environment(option) in os.environ and "host" not in options and _variable(option) is None:
                problem = "it is set but empty, so the run would reach another cluster. Give it a value, or unset it."
                raise InvalidOption(_in_the_environment(option), problem)

    if "validate_certs" in options:
        name = "validate_certs" if "validate_certs" in task else "K8S_AUTH_VERIFY_SSL or K8S_AUTH_VALIDATE_CERTS"
        options["validate_certs"] = parsing.flag(name, options["validate_certs"])
    return options


def _in_the_environment(option: str) -> str:
    return f"K8S_AUTH_{option.upper()}"


def _variable(option: str) -> str | None:
    values = (os.environ.get(f"K8S_AUTH_{name.upper()}", "") for name in (option, *connect.ALIASES[option]))
    return next((value for value in values if value.strip()), None)


def _cleaned(values: Options) -> Options:
    groups = values["impersonate_groups"] or []
    if isinstance(groups, str):
        groups = groups.split(",")
    cleaned = {option: value.strip() if isinstance(value, str) else value for option, value in values.items()}
    cleaned["impersonate_groups"] = [name for group in groups if (name := str(group).strip())] or None
    return {option: value for option, value in cleaned.items() if value not in (None, "")}


def inherited(task: Options, environment: Options, spelt: Callable[[str], str]) -> Options:
    """The variables that apply to this task. `spelt` gives the name of an option's variable."""
    if not task.keys() & _SERVER:
        if task.keys() & CREDENTIALS and environment.keys() & _SERVER:
            raise _crossing(task.keys() & CREDENTIALS, _variables(environment, _SERVER, spelt))
        return environment
    if _names_the_same_server(task, environment):
        return environment
    if "host" in environment:
        return {}

    kept = {option: value for option, value in environment.items() if option not in _SERVER | CREDENTIALS}
    if "context" in task:
        if "kubeconfig" in environment:
            kept["kubeconfig"] = environment["kubeconfig"]
    elif "kubeconfig" in task:
        if "context" in environment:
            # Ignoring the variable would act on the current context, which may be another cluster.
            if overrides := task.keys() & {"host", *CREDENTIALS}:
                raise Failure(
                    f"The task sets kubeconfig and {min(overrides)}, but {spelt('context')} chooses the context, so a "
                    "credential could go to the wrong server. Set context in the task too, or unset the variable."
                )
            kept["context"] = environment["context"]
    elif environment.keys() & CREDENTIALS and not environment.keys() & _SERVER and not task.keys() & CREDENTIALS:
        raise Failure(
            f"The credential in {_variables(environment, CREDENTIALS, spelt)} is not "
            "sent to a host that only the task names. "
            f"Set {spelt('host')} to the same host, or give the task its own api_key or client_cert."
        )
    return kept


def _names_the_same_server(task: Options, environment: Options) -> bool:
    named = task.keys() & _SERVER
    if "host" in environment and "host" not in task:
        return False
    return all(
        option in environment and _comparable(option, task[option]) == _comparable(option, environment[option])
        for option in named
    )


def _comparable(option: str, value: Any) -> Any:
    if option == "host":
        return addresses.with_scheme(str(value), "https").rstrip("/")
    if option == "kubeconfig" and not connect.is_inline(value):
        return connect.absolute_paths(value)
    return value


def _variables(environment: Options, among: frozenset[str], spelt: Callable[[str], str]) -> str:
    return " and ".join(map(spelt, sorted(environment.keys() & among)))


def _crossing(credentials: set[str], variables: str) -> Failure:
    return Failure(
        f"The task's {min(credentials)} is not sent to a server that only the environment names, in {variables}. "
        "Set host, kubeconfig or context in the task too."
    )
