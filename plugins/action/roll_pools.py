# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

import time

from ..module_utils._common.errors import Failure
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.roll import Ending, Watch, preview_lines
from ..module_utils._steps import roll
from ..plugin_utils._pass.action import PassAction, say
from ..plugin_utils._pass.current import Pass
from ..plugin_utils._pass.runner import with_the_run

_SECONDS_BETWEEN_LOOKS = 1
# A roll takes hours, and must outlast an API server's restart.
_MOST_FAILED_LOOKS = 5
_SECONDS_AFTER_A_FAILED_LOOK = 3


class ActionModule(PassAction):
    _VALID_ARGS: frozenset[str] = frozenset()
    always_here = True

    def act(self, current: Pass) -> Object:
        current.check([])
        options = current.options("roll") or {}
        if "approved_uids" in options and not (options.get("pools") or options.get("rules")):
            return {"changed": False, "msg": "There are no rules, so the plan leaves nothing to roll."}
        look = current.run(roll.STEP, options, afresh=True).result
        if "roll" not in look:
            raise Failure(look["msg"])
        warnings = look.get("warnings", [])
        if current.check_mode:
            for line in preview_lines(look):
                say(line)
            return {
                "changed": bool(look["due"]),
                "msg": "A check run changes nothing.",
                "due": look["due"],
                "warnings": warnings,
            }

        options["began"] = look["roll"]["began"]
        with with_the_run():
            ending, changed, progress = _follow(current, options, look)
        if ending.is_complete or ending.has_failed:
            how = roll.COMPLETE if ending.is_complete else roll.INTERRUPTED
            last = current.run(roll.STEP, options | {"ending": how}, afresh=True).result
            if last.get("failed") and not last.get("errors"):
                warnings.append(f"The roll's marks could not be taken back. The next pass does that. {last['msg']}")
        if not ending.has_failed:
            say(ending.message)
        counts = {key: progress[key] for key in ("done", "total")}
        return {"changed": changed, "failed": ending.has_failed, "msg": ending.message, **counts, "warnings": warnings}


def _follow(current: Pass, options: Object, look: Object) -> tuple[Ending, bool, Object]:
    watch, changed, failed_looks, progress, took = Watch(), False, 0, look["roll"], 0.0
    while True:
        if "roll" in look:
            failed_looks, progress = 0, look["roll"]
            changed = changed or bool(look["changes"])
            for line in watch.lines(look):
                say(line)
            if ending := watch.ending(look):
                return ending, changed, progress
        elif (failed_looks := failed_looks + 1) >= _MOST_FAILED_LOOKS:
            return Ending(f"The roll has stopped. {look['msg']}", has_failed=True), changed, progress
        # A large fleet is left in peace for longer than a look takes.
        time.sleep(_SECONDS_AFTER_A_FAILED_LOOK * failed_looks or max(_SECONDS_BETWEEN_LOOKS, 2 * took))
        started = time.monotonic()
        look = current.run(roll.STEP, options, afresh=True).result
        took = time.monotonic() - started
