# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils._common.errors import Failure
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report import summary, text
from ..module_utils._report.fleet.table import status_table


def summarize(
    results: Mapping[str, Any],
    cluster: str = "default",
    check_mode: bool = False,
    started: float | str | None = None,
    most_entries: int = 200,
) -> Object:
    duration = round(time.time() - float(started), 2) if started else None
    return summary.build(
        results, cluster=str(cluster), check_mode=check_mode, duration=duration, most_entries=most_entries
    )


def lay_out(info: Object, cluster: str = "", explain: bool = False) -> list[str]:
    try:
        return status_table(info, cluster, explain)
    except Failure as failure:
        raise AnsibleFilterError(str(failure)) from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {
            "summary": summarize,
            "summary_lines": text.lines,
            "status_table": lay_out,
        }
