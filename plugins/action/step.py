# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from ..module_utils._ansible.execution import Execution, refused
from ..module_utils._common.errors import Failure
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.account import Account
from ..module_utils._steps.catalog import STEPS
from ..plugin_utils._pass import mistakes, schema
from ..plugin_utils._pass.action import PassAction
from ..plugin_utils._pass.current import TASK_FILES, Pass
from ..plugin_utils._pass.jobs import Jobs
from ..plugin_utils._pass.variables import plain

_EC2 = "ec2_capacity_info"


class ActionModule(PassAction):
    """meta/runtime.yml routes every step's module here."""

    _supports_async = True

    def act(self, current: Pass) -> Object:
        module = self._task.action.rpartition(".")[2]
        if not current.is_our_task:
            return (
                current.runner.run_module(module, self._task.args)
                if module == _EC2
                else self._on_its_own(current, module)
            )
        current.ensure_checked(module)
        options = current.options(module)
        if options is None or (module == "capacity_type" and not _has_instances(current, options)):
            current.shelf.remove(("result", module))
            return {"changed": False, "skipped": True, "msg": "No variable turns this step on."}
        # What the task itself has are a play's module_defaults, over which the variables win.
        execution = _in_role(current, module, {**self._task.args, **options})
        if module in TASK_FILES:
            execution.result.update(Jobs(current).hand_out(module, execution))
        current.note(module, execution)
        return execution.result

    def _on_its_own(self, current: Pass, module: str) -> Object:
        step = STEPS[module]
        try:
            slips = current.slips(mistakes.OF_A_MODULE, is_our_play=False)
            # In an incident, a variable that is plainly the user's own must not keep a pause from beginning.
            stops = [slip for slip in slips if module != "pause" or "Did you mean" in slip or "no variable" not in slip]
            if stops and not step.read_only:
                raise Failure(" ".join(stops))
            options = current.settings.around(module, plain(self._task.args))
            connection = {option: value for option, value in options.items() if option in schema.CONNECTION}
            if "approved_uids" in step.arguments and options.get("approved_uids") is None:
                options["approved_uids"] = current.approved_uids(connection)
        except Failure as failure:
            return refused(failure).result
        result = current.runner.run(step, options).result
        return result | {"warnings": [*slips, *result.get("warnings", ())]} if slips else result


def _has_instances(current: Pass, options: Object) -> bool:
    """They come from EC2, unless the variables give them."""
    asked = current.shelf.get(("result", _EC2)) or {}
    if "instances" in asked:
        options.setdefault("instances", asked["instances"])
    return "instances" in options


def _in_role(current: Pass, module: str, options: Object) -> Execution:
    if module == _EC2:
        return Execution(current.runner.run_module(module, options), Account())
    needs_servers = module == "launch" or (module == "scaling" and options["enabled"])
    if needs_servers and (lack := current.lack_of_servers()):
        return refused(lack)
    return current.run(STEPS[module], options)
