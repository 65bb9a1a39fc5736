# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

import json
import time
from functools import partial
from pathlib import Path

from ..module_utils._ansible import write_report
from ..module_utils._common.clock import EARLIEST, parse_time
from ..module_utils._common.errors import Failure
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report import saved_plan, summary, text
from ..module_utils._report.files import own_path
from ..module_utils._report.result import MOST_ENTRIES
from ..module_utils._steps.catalog import STEPS
from ..plugin_utils._pass.action import PassAction
from ..plugin_utils._pass.current import Pass

_MOST_ENTRIES_IN_THE_ARTIFACT = 20
# They run in every pass, to finish what others began, and are in the report only when they have something to say.
_IN_THE_BACKGROUND = ("upkeep", "retirement", "scaling")
_WORTH_SAYING = ("changed", "failed", "warnings", "waiting", "rules", "in_flight", "node_pools")


class ActionModule(PassAction):
    _VALID_ARGS: frozenset[str] = frozenset()

    def act(self, current: Pass) -> Object:
        variables, beginning = current.variables, current.beginning
        results = {
            module: result
            for module, result in current.results().items()
            if module not in _IN_THE_BACKGROUND or any(map(result.get, _WORTH_SAYING))
        }
        wants_metrics = (
            bool(variables["report_metrics_path"] or variables["report_pushgateway_url"]) and not current.check_mode
        )
        look = _look(current) if results and (wants_metrics or variables["report_plan_path"]) else {}
        summarize = partial(
            summary.build,
            results | ({"pool_health": look} if look.get("failed") else {}),
            cluster=current.cluster_name,
            check_mode=current.check_mode,
            duration=round(time.time() - beginning.time, 2),
            warnings=beginning.warnings,
            pool_health={pool["name"]: pool["health"] for pool in look.get("node_pools", ()) if wants_metrics},
        )
        whole, is_one_of_many = summarize(most_entries=MOST_ENTRIES), variables["karpenter_clusters"] is not None
        outputs = {
            option: variables[f"report_{option}"]
            for option in ("json_path", "markdown_path", "metrics_path", "pushgateway_url")
        }
        result = write_report.write(
            {"summary": whole, "path_per_cluster": is_one_of_many, **outputs}, current.check_mode
        )
        try:
            result["written"] += _save_plan(current, whole, look)
        except (Failure, OSError) as error:
            result |= {"failed": True, "msg": f"Cannot write report_plan_path: {error}"}
        if variables["report_fail_on_drift"] and current.check_mode and whole["changed"]:
            current.shelf.put("drift", "The cluster has drifted. A real pass would make the changes listed above.")
        current.note_failure("report", has_failed=bool(result["failed"] or look.get("failed")))

        artifact = summarize(most_entries=_MOST_ENTRIES_IN_THE_ARTIFACT)
        data = {"karpenter": {"clusters": {current.cluster_name: artifact}} if is_one_of_many else artifact}
        stats = {"data": data, "per_host": False, "aggregate": is_one_of_many}
        # Ansible keeps no stats of a task that has failed, so the failure is one of the lines.
        lines = text.lines(whole) + ([f"report: FAILED. {result['msg']}"] if result["failed"] else [])
        return result | {"failed": result["failed"] and not current.has_an_end, "lines": lines, "ansible_stats": stats}


def _look(current: Pass) -> Object:
    options = current.settings.around("node_info", {"fields": [], "limit": 0})
    return current.run(STEPS["node_info"], options).result


def _save_plan(current: Pass, whole: Object, look: Object) -> list[str]:
    given = current.variables["report_plan_path"]
    if given is None:
        return []
    if not current.check_mode or not current.runner.is_here:
        raise Failure("a plan needs a check run whose steps run on the controller, with no environment or become.")
    path = own_path(given, current.cluster_name) if current.variables["karpenter_clusters"] else Path(given)
    # An older plan must not pass for this one.
    path.unlink(missing_ok=True)
    if whole["failed"] or "time" not in look:
        raise Failure("a step has failed, so the plan would not be whole.")
    changes = [change for step in whole["steps"] for change in current.shelf.get(("changes", step), ())]
    due = [entry for step in whole["steps"].values() for entry in step.get("due", ())]
    document = saved_plan.document(look["server"], parse_time(look["time"]) or EARLIEST, changes, due)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
    return [str(path)]
