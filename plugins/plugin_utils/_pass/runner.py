"""Running a step in Ansible's own worker where that is the same as running its module, which is far slower to start."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.parameters import remove_values
from ansible.module_utils.errors import UnsupportedError

from ...module_utils._ansible import arguments, lifeline
from ...module_utils._ansible.execution import Circumstances, Execution, execute, refused
from ...module_utils._ansible.libraries import CLUSTER_LIBRARIES, require
from ...module_utils._cluster import connect
from ...module_utils._common.errors import Failure
from ...module_utils._engine.step import Step
from ...module_utils._kubernetes.objects import Object
from ...module_utils._report.account import Account
from .variables import plain


class Runner:
    def __init__(self, action: Any, task_vars: Object, *, always_here: bool = False) -> None:
        self._action = action
        self._task = action._task
        self._task_vars = task_vars
        self.is_here = always_here or self._is_plainly_local()
        _anchor_kubeconfig_variables()

    def run(
        self, step: Step[Any], given: Mapping[str, Any], circumstances: Circumstances | None = None, **private: Any
    ) -> Execution:
        """`private` has options that the step's module lacks."""
        if not self.is_here:
            result = self.run_module(step.name, given)
            return Execution(result, Account.of_module(result))
        try:
            params, invocation = validated(step, given)
        except Failure as failure:
            return refused(failure)
        # A local module runs in the playbook's folder, and relative paths start there.
        with with_the_run(), _working_in(self._action._loader.get_basedir()):
            execution = execute(
                step, params | private, check_mode=self._task.check_mode, diff_mode=self._task.diff, given=circumstances
            )
        result = {**execution.result, "invocation": invocation}
        if not result.get("warnings"):
            result.pop("warnings", None)
        token = given.get("api_key")
        return execution._replace(result=remove_values(result, {str(token)}) if token else result)

    def run_module(self, name: str, given: Mapping[str, Any]) -> Object:
        action = self._action
        wrap_async = self._task.async_val and not action._connection.has_native_async
        with with_the_run():
            result: Object = action._execute_module(
                f"nodeops.karpenter.{name}", module_args=dict(given), task_vars=self._task_vars, wrap_async=wrap_async
            )
        if not wrap_async:
            action._remove_tmp_path(action._connection._shell.tmpdir)
        return result

    def _is_plainly_local(self) -> bool:
        connection, task_vars = self._action._connection, self._task_vars
        if connection.transport != "local" or connection.become or self._task.async_val:
            return False
        if any(self._task.environment or ()):
            return False
        if self._task.delegate_to:
            task_vars = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        return bool(self._action._templar.template(task_vars.get("ansible_python_interpreter")) == sys.executable)


def validated(step: Step[Any], given: Mapping[str, Any]) -> tuple[Object, Object]:
    """The options as the step's module would have them, and as Ansible would repeat them."""
    spec, held = arguments.specification(step), arguments.Arguments(plain(given))
    validation = ArgumentSpecValidator(spec).validate(held.shown)
    params = held.restored(validation.validated_parameters, spec)
    if validation.error_messages:
        is_unsupported = isinstance(validation.errors[0], UnsupportedError)
        lead = f"Unsupported parameters for (nodeops.karpenter.{step.name}) module: " if is_unsupported else ""
        raise Failure(f"{lead}{validation.errors.msg}")
    return params, arguments.invocation(validation.validated_parameters)


def with_the_run() -> AbstractContextManager[None]:
    parent = multiprocessing.parent_process()
    return lifeline.ending_with(parent.pid if parent and parent.pid else os.getppid())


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


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)
