# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleLookupError

from ..module_utils._ansible.execution import failed
from ..module_utils._ansible.libraries import missing_library
from ..module_utils._common import parsing
from ..module_utils._common.errors import Failure
from ..module_utils._common.prose import counted
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.fleet import views
from ..module_utils._report.fleet.table import status_table
from ..module_utils._steps.retirement import rules
from ..plugin_utils import _fleet_files
from ..plugin_utils._action import StepAction
from ..plugin_utils._variables import Variables

_DEFAULT_LIMIT = 200


class ActionModule(StepAction):
    """The whole fleet stays in this worker. In a result, Ansible would copy it many times, and AWX would drop it."""

    def run(self, tmp: Any = None, task_vars: Object | None = None) -> Object:
        super().run(tmp, task_vars)
        try:
            return self._report(task_vars or {})
        except Failure as failure:
            return failed(failure)
        except AnsibleLookupError as error:
            return failed(Failure(error.message))
        except ImportError as error:
            return failed(Failure(missing_library(str(error.name))))

    def _report(self, task_vars: Object) -> Object:
        variables = Variables(self._templar, task_vars)
        cluster = str(task_vars["inventory_hostname"]) if variables.setting("karpenter_clusters") else ""
        given_limit = variables.setting("status_limit")
        limit = _DEFAULT_LIMIT if given_limit is None else parsing.count("status_limit", given_limit)
        paths = _fleet_files.destinations(variables, cluster)

        options = _options(variables)
        info = self.run_step("node_info", self._task.args | options | views.EVERY_NODE, task_vars)
        if info.get("failed"):
            return info
        fleet = views.whole(info, cluster)
        # Only the page needs the rules on the controller, to draw their windows.
        drawn = options.get("retirement_rules") if "status_html_path" in paths else None
        _fleet_files.write(paths, fleet, rules.parse("retirement_rules", drawn), limit)

        shown = views.first(fleet, limit)
        written = [str(path) for path in paths.values()]
        lines = status_table(shown, cluster, explain=variables.setting("status_names") is not None)
        if written:
            lines += ["", *(f"Wrote {path}" for path in written)]
        return views.as_result(shown) | {"changed": False, "msg": _message(shown), "lines": lines, "written": written}


def _options(variables: Variables) -> Object:
    given = {
        "ttl": variables.setting("lifecycle_ttl"),
        "pool_ttls": variables.setting("lifecycle_pool_ttls", "mapping"),
        "retirement_rules": variables.setting("retirement_rules"),
    }
    return {option: value for option, value in given.items() if value is not None}


def _message(shown: Object) -> str:
    cut = f"; listing the first {len(shown['nodes'])}" if len(shown["nodes"]) < shown["total"] else ""
    return f"Found {counted(shown['total'], 'node')} and {counted(len(shown['node_pools']), 'pool')}{cut}."
