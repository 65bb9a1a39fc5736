"""Running a step in Ansible's own worker where that is the same as running its module, which is far slower to start."""

from __future__ import annotations

import gc
import json
import multiprocessing
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.parameters import remove_values
from ansible.module_utils.errors import UnsupportedError
from ansible.plugins.action import ActionBase

from ..module_utils._ansible import arguments, lifeline
from ..module_utils._ansible.execution import execute
from ..module_utils._ansible.libraries import CLUSTER_LIBRARIES, require
from ..module_utils._cluster import connect
from ..module_utils._common.errors import Failure
from ..module_utils._kubernetes.objects import Object
from ..module_utils._steps.catalog import STEPS


class StepAction(ActionBase):  # type: ignore[misc]
    def run_step(self, name: str, given: Mapping[str, Any], task_vars: Object) -> Object:
        _anchor_kubeconfig_variables()
        parent = multiprocessing.parent_process()
        with lifeline.ending_with(parent.pid if parent and parent.pid else os.getppid()):
            if self._is_plainly_local(task_vars):
                return self._run_here(name, given)
            return self._run_module(name, given, task_vars)

    def _is_plainly_local(self, task_vars: Object) -> bool:
        if self._connection.transport != "local" or self._connection.become or self._task.async_val:
            return False
        if any(self._task.environment or ()):
            return False
        if self._task.delegate_to:
            task_vars = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        return bool(self._templar.template(task_vars.get("ansible_python_interpreter")) == sys.executable)

    def _run_here(self, name: str, given: Mapping[str, Any]) -> Object:
        spec = arguments.specification(STEPS[name])
        # A module gets its arguments as JSON, free of Ansible's own types.
        held = arguments.Arguments(json.loads(json.dumps(given, default=_as_json)))
        validation = ArgumentSpecValidator(spec).validate(held.shown)
        if validation.error_messages:
            result = {"changed": False, "failed": True, "msg": _complaint(name, validation.errors)}
        else:
            params = held.restored(validation.validated_parameters, spec)
            # A local module runs in the playbook's folder, and relative paths start there.
            with _working_in(self._loader.get_basedir()):
                result = execute(STEPS[name], params, check_mode=self._task.check_mode, diff_mode=self._task.diff)
        result["invocation"] = arguments.invocation(validation.validated_parameters)
        if not result.get("warnings"):
            result.pop("warnings", None)
        token = held.shown.get("api_key")
        return remove_values(result, {str(token)}) if token else result

    def _run_module(self, name: str, given: Mapping[str, Any], task_vars: Object) -> Object:
        wrap_async = self._task.async_val and not self._connection.has_native_async
        result: Object = self._execute_module(
            f"nodeops.karpenter.{name}", module_args=dict(given), task_vars=task_vars, wrap_async=wrap_async
        )
        if not wrap_async:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result


def import_libraries() -> None:
    """Each task's worker is a fork of the main process, so what is imported there is not imported again."""
    # The step that needs a missing one will say so.
    with suppress(Failure):
        require(CLUSTER_LIBRARIES)
    # Otherwise the end of the run spends a third of a second on collecting these modules.
    gc.freeze()


def _anchor_kubeconfig_variables() -> None:
    """To kubectl, a relative path here starts where it is run. This worker serves one task, and then ends."""
    for variable in ("KUBECONFIG", "K8S_AUTH_KUBECONFIG"):
        value = os.environ.get(variable, "")
        if value.strip() and not connect.is_inline(value):
            paths = filter(None, value.split(os.pathsep))
            os.environ[variable] = os.pathsep.join(p if p.startswith("~") else os.path.abspath(p) for p in paths)


def _as_json(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, tuple)):
        return list(value)
    # What is left is text in another form, such as a vaulted string.
    return str(value)


def _complaint(name: str, errors: Any) -> str:
    if isinstance(errors[0], UnsupportedError):
        return f"Unsupported parameters for (nodeops.karpenter.{name}) module: {errors.msg}"
    return str(errors.msg)


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)
