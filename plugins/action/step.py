# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from typing import Any

from ..module_utils._kubernetes.objects import Object
from ..plugin_utils import _connection
from ..plugin_utils._action import StepAction
from ..plugin_utils._variables import Variables

# Playbooks that were written for version 1.0 may call these beside variables that name another cluster.
_STEPS_OF_1_0 = (
    "registration",
    "initialization",
    "liveness",
    "ready_condition",
    "capacity_type",
    "disruption_taint",
    "node_info",
)


class ActionModule(StepAction):
    """meta/runtime.yml routes every step's module here."""

    _supports_async = True

    def run(self, tmp: Any = None, task_vars: Object | None = None) -> Object:
        super().run(tmp, task_vars)
        name = self._task.action.rpartition(".")[2]
        variables = Variables(self._templar, task_vars or {})
        slip = _connection.overlooked(variables, self._task.args)
        if slip and (name not in _STEPS_OF_1_0 or variables.setting("karpenter_strict", "flag")):
            return {"changed": False, "failed": True, "msg": slip, "server": "", "context": ""}
        result = self.run_step(name, self._task.args, task_vars or {})
        if slip:
            result["warnings"] = [slip, *result.get("warnings", ())]
        return result
