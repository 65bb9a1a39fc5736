# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from ..module_utils._common.errors import InvalidOption
from ..module_utils._kubernetes.objects import Object
from ..plugin_utils._pass import schema
from ..plugin_utils._pass.action import PassAction
from ..plugin_utils._pass.current import Pass
from ..plugin_utils._pass.runner import import_libraries

# Ansible loads this plugin in its main process, before it forks the worker of any later task.
import_libraries()

_MODULES = {"reconcile": list(schema.ROLE_OF), "roll": [], "status": ["node_info"], "doctor": list(schema.ROLE_OF)}


class ActionModule(PassAction):
    _VALID_ARGS: frozenset[str] = frozenset()

    def act(self, current: Pass) -> Object:
        playbook, variables = current.variables.raw.get("_karpenter_playbook", "reconcile"), current.variables
        if playbook == "reconcile":
            variables.check(name for name in schema.VARIABLES if name.startswith("report_"))
            if variables["report_plan_path"] and not current.check_mode:
                raise InvalidOption("report_plan_path", "it saves a preview, so it needs --check.")
        warnings = current.begin(_MODULES[playbook], only_warns=playbook in ("status", "doctor"))
        return {"changed": False, "warnings": warnings} if warnings else {"changed": False}
