# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from typing import Any

from ..module_utils._kubernetes.objects import Object
from ..plugin_utils._action import StepAction


class ActionModule(StepAction):
    """meta/runtime.yml routes every step's module here."""

    _supports_async = True

    def run(self, tmp: Any = None, task_vars: Object | None = None) -> Object:
        super().run(tmp, task_vars)
        return self.run_step(self._task.action.rpartition(".")[2], self._task.args, task_vars or {})
