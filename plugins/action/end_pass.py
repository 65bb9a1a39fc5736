# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from ..module_utils._kubernetes.objects import Object
from ..plugin_utils._pass.action import PassAction
from ..plugin_utils._pass.current import Pass


class ActionModule(PassAction):
    _VALID_ARGS: frozenset[str] = frozenset()
    _requires_connection = False

    def act(self, current: Pass) -> Object:
        failed, drift = current.end(), current.shelf.get("drift")
        current.shelf.remove("drift")
        sentences = ([f"These steps failed: {', '.join(failed)}."] if failed else []) + ([drift] if drift else [])
        return {"changed": False, "failed": bool(sentences), "msg": " ".join(sentences)}
