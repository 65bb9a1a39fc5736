# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

import json

from ..module_utils._common.grouping import grouped
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.fleet import columns
from ..module_utils._report.wording import whereabouts
from ..module_utils._steps.catalog import STEPS
from ..plugin_utils import _fleet_files
from ..plugin_utils._pass.action import PassAction
from ..plugin_utils._pass.current import Pass

_MOST_OF_A_CODE = 20
_JSON_PATH = "doctor_json_path"


class ActionModule(PassAction):
    _VALID_ARGS: frozenset[str] = frozenset()

    def act(self, current: Pass) -> Object:
        cluster = current.host if current.variables["karpenter_clusters"] else ""
        paths = _fleet_files.destinations(current.variables, cluster, [_JSON_PATH])
        result = current.run(STEPS["doctor"], current.options("doctor") or {}, afresh=True).result
        if result.get("failed"):
            return result
        findings = result["findings"]
        for name, path in paths.items():
            document = {key: result[key] for key in ("server", "context", "findings")}
            _fleet_files.save(name, path, json.dumps(document, indent=2) + "\n")
        errors = len([finding for finding in findings if finding["severity"] == "error"])
        return result | {"lines": [f"{whereabouts(result)} {result['msg']}", *_lines(findings)], "errors": errors}


def _lines(findings: list[Object]) -> list[str]:
    lines = []
    for code, alike in grouped(findings, lambda finding: finding["code"]).items():
        for finding in alike[:_MOST_OF_A_CODE]:
            lines += [
                "",
                *columns.wrapped(f"{finding['message'].rstrip('.')}.", f"{finding['severity']} {code}: ", indent=4),
            ]
            lines += columns.wrapped(f"{finding['cure']}.", "    ")
        if len(alike) > _MOST_OF_A_CODE:
            lines += ["", f"{len(alike) - _MOST_OF_A_CODE} more have {code}. {_JSON_PATH} saves them all."]
    return lines
