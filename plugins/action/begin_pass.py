# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._kubernetes.objects import Object
from ..plugin_utils import _mistakes
from ..plugin_utils._action import import_libraries
from ..plugin_utils._variables import Variables

# Ansible loads this plugin in its main process, before it forks the worker of any later task.
import_libraries()


class ActionModule(ActionBase):  # type: ignore[misc]
    _VALID_ARGS: frozenset[str] = frozenset(["roles"])
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Object | None = None) -> Object:
        super().run(tmp, task_vars)
        _validation, options = self.validate_argument_spec({"roles": {"type": "bool", "default": True}})
        variables = Variables(self._templar, task_vars or {})
        findings = _mistakes.find(variables)
        stops = findings.stops + (_mistakes.of_later_roles(variables, self._loader) if options["roles"] else [])
        if stops:
            return {"changed": False, "failed": True, "msg": " ".join(stops)}
        # Not a fact, which a cache would carry into a later run that has other variables.
        return {"changed": False, "findings": list(findings.warnings), "warnings": findings.warnings}
