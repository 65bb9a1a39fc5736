"""The only code that knows AnsibleModule: options in, result out."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from datetime import datetime
from typing import Any, NoReturn, TypeVar

from ansible.module_utils.basic import AnsibleModule

from . import _result
from ._cluster import connect
from ._cluster.api import Api
from ._cluster.reconcile import reconcile
from ._common.errors import Failure
from ._libraries import CLUSTER_LIBRARIES, require
from ._model.objects import Object
from ._model.plan import Plan
from ._model.snapshot import Snapshot

Options = TypeVar("Options")

CLUSTER_SPEC: dict[str, Object] = {
    "kubeconfig": {"type": "raw"},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool"},
    "ca_cert": {"type": "path"},
    "client_cert": {"type": "path"},
    "client_key": {"type": "path", "no_log": True},
    "proxy": {"type": "str", "no_log": True},
    "no_proxy": {"type": "str"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
    "request_timeout": {"type": "str", "default": "30s"},
    "concurrency": {"type": "int", "default": 8},
    "names": {"type": "list", "elements": "str"},
    "node_pools": {"type": "list", "elements": "str"},
    "label_selectors": {"type": "list", "elements": "str"},
}


class AnyCase(list[str]):
    """Choices that Ansible accepts in any letter case."""

    def __contains__(self, value: object) -> bool:
        return self.spelling(value) is not None

    def spelling(self, value: object) -> str | None:
        return next((choice for choice in self if choice.lower() == str(value).strip().lower()), None)


class _Module(AnsibleModule):  # type: ignore[misc]
    """Keeps an inline kubeconfig out of logs and results.

    no_log would do that too, but would also mask every string in it, such as "default", in all that we report.
    """

    inline_kubeconfig: object = None

    def _load_params(self) -> None:
        super()._load_params()
        kubeconfig = self.params.get("kubeconfig")
        if kubeconfig is not None and connect.is_inline(kubeconfig):
            self.inline_kubeconfig, self.params["kubeconfig"] = kubeconfig, "(inline, hidden)"

    def clean_params(self) -> Object:
        params = dict(self.params)
        if self.inline_kubeconfig is not None:
            params["kubeconfig"] = self.inline_kubeconfig
        for option, spec in self.argument_spec.items():
            if params[option] is None:
                params[option] = spec.get("default")
            elif isinstance(spec.get("choices"), AnyCase):
                params[option] = spec["choices"].spelling(params[option])
        return params


def run_step(
    parse: Callable[[Mapping[str, Any]], Options],
    plan: Callable[[Snapshot, Options, datetime], Plan],
    argument_spec: Object,
    *,
    read_only: bool = False,
) -> NoReturn:
    """Run one planner against the cluster."""
    shared = {name: {**spec, "aliases": connect.ALIASES.get(name, [])} for name, spec in CLUSTER_SPEC.items()}

    def act(module: _Module) -> Object:
        params = module.clean_params()
        options = parse(params)
        with closing(Api(params)) as api:
            outcome = reconcile(api, lambda snapshot, now: plan(snapshot, options, now), check_mode=module.check_mode)
        for warning in _result.warnings(outcome):
            module.warn(warning)
        if read_only and outcome.failure:
            raise outcome.failure
        if read_only:
            return {"changed": False, **outcome.last_plan.returned}
        return _result.build(outcome, check_mode=module.check_mode, diff_mode=module._diff)

    _run({**shared, **argument_spec}, CLUSTER_LIBRARIES, act)


def run_task(act: Callable[[Object, bool], Object], argument_spec: Object, libraries: Iterable[str] = ()) -> NoReturn:
    """Run a module that needs no cluster. `act` gets the options, and whether this is check mode."""
    _run(argument_spec, libraries, lambda module: act(module.clean_params(), module.check_mode))


def _run(argument_spec: Object, libraries: Iterable[str], act: Callable[[_Module], Object]) -> NoReturn:
    # The process is short and makes almost no cycles. Scanning a fleet for them is a fifth of an idle run.
    gc.disable()
    module = _Module(argument_spec=argument_spec, supports_check_mode=True)
    try:
        require(libraries)
        result = act(module)
    except Failure as failure:
        result = {"changed": False, "failed": True, "msg": str(failure)}
    # Ansible would echo the arguments, and a fleet's worth of them can outgrow what AWX keeps of a result.
    result["invocation"] = {"module_args": {name: _abridged(value) for name, value in module.params.items()}}
    gc.freeze()
    (module.fail_json if result.pop("failed", False) else module.exit_json)(**result)
    raise AssertionError("unreachable")


def _abridged(value: object) -> object:
    return "(too long to repeat)" if len(repr(value)) > 10_000 else value
