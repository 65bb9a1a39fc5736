# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from ..module_utils._common.clock import speaking_in
from ..module_utils._common.prose import counted
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.fleet import views
from ..module_utils._report.fleet.table import status_table
from ..module_utils._steps import windows
from ..module_utils._steps.catalog import STEPS
from ..module_utils._steps.retirement import rules
from ..plugin_utils import _fleet_files
from ..plugin_utils._pass.action import PassAction
from ..plugin_utils._pass.current import Pass
from ..plugin_utils._pass.variables import plain

_DEFAULT_LIMIT = 200


class ActionModule(PassAction):
    """The whole fleet stays in this worker. In a result, Ansible would copy it many times, and AWX would drop it."""

    def act(self, current: Pass) -> Object:
        variables = current.variables
        cluster = current.host if variables["karpenter_clusters"] else ""
        limit = _DEFAULT_LIMIT if variables["status_limit"] is None else variables["status_limit"]
        zone = windows.parse_zone("status_time_zone", variables["status_time_zone"] or "UTC")
        paths = _fleet_files.destinations(variables, cluster)

        options = (current.settings.for_role("node_info") or {}) | current.settings.around(
            "node_info", plain(self._task.args)
        )
        info = current.run(STEPS["node_info"], options | views.EVERY_NODE, afresh=True).result
        if info.get("failed"):
            return info
        fleet = views.whole(info, cluster, options)
        shown = views.first(fleet, limit)
        written = [str(path) for path in paths.values()]
        with speaking_in(zone):
            # Only the page needs the rules on the controller, to draw their windows.
            drawn = options.get("retirement_rules") if "status_html_path" in paths else None
            _fleet_files.write(paths, fleet, rules.parse("retirement_rules", drawn), limit)
            lines = status_table(shown, cluster, explain=variables["status_names"] is not None)
        if written:
            lines += ["", *(f"Wrote {path}" for path in written)]
        return views.as_result(shown) | {"changed": False, "msg": _message(shown), "lines": lines, "written": written}


def _message(shown: Object) -> str:
    cut = f"; listing the first {len(shown['nodes'])}" if len(shown["nodes"]) < shown["total"] else ""
    return f"Found {counted(shown['total'], 'node')} and {counted(len(shown['node_pools']), 'pool')}{cut}."
