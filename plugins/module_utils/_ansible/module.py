"""The only code that knows AnsibleModule: options in, result out."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._common.errors import Failure
from .._engine.step import Step
from .._kubernetes.objects import Object
from . import arguments, lifeline
from .execution import execute, failed, refused
from .libraries import require


class _Module(AnsibleModule):  # type: ignore[misc]
    def _load_params(self) -> None:
        super()._load_params()
        self._arguments = arguments.Arguments(self.params)
        self.params: Object = self._arguments.shown

    def options(self) -> Object:
        return self._arguments.restored(self.params, self.argument_spec)

    def finish(self, result: Object) -> None:
        for warning in result.pop("warnings", ()):
            self.warn(warning)
        result["invocation"] = arguments.invocation(self.params)
        # The process is about to end, and need not free a fleet object by object.
        gc.freeze()
        if result.pop("failed", False):
            self.fail_json(**result)
        self.exit_json(**result)


def run_step(step: Step[Any]) -> None:
    module = _Module(argument_spec=arguments.specification(step), supports_check_mode=True)
    lifeline.end_with_reader()
    try:
        execution = execute(step, module.options(), check_mode=module.check_mode, diff_mode=module._diff)
    except Failure as failure:
        execution = refused(failure)
    module.finish(execution.result)


def run_task(act: Callable[[Object, bool], Object], argument_spec: Object, libraries: Iterable[str] = ()) -> None:
    """Run a module that needs no cluster. `act` gets the options, and whether this is check mode."""
    module = _Module(argument_spec=argument_spec, supports_check_mode=True)
    try:
        require(libraries)
        result = act(module.options(), module.check_mode)
    except Failure as failure:
        result = failed(failure)
    module.finish(result)
