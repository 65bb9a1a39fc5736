# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: role_options
short_description: Gather the connection and the selection that a role gives to its modules
description:
  - Returns what P(nodeops.karpenter.connection#lookup) does, with the node classes, and with the role's selection
    kept within C(karpenter_node_pools).
  - It fails if the variables have a mistake that stops a run. See P(nodeops.karpenter.mistakes#lookup). For the
    role C(machines), it also fails if a task file is missing or cannot be loaded.
options:
  _terms:
    description: The role's name, or C(status).
    type: list
    elements: str
    required: true
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Describe the nodes that the lifecycle role works on
  nodeops.karpenter.node_info:
  module_defaults:
    group/nodeops.karpenter.k8s: "{{ lookup('nodeops.karpenter.role_options', 'lifecycle') }}"
"""

RETURN = r"""
_raw:
  description: One mapping of module options.
  type: list
  elements: dict
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..plugin_utils import _connection, _mistakes, _names
from ..plugin_utils._settings import selection
from ..plugin_utils._variables import Variables


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[dict[str, Any]]:
        found = Variables(self._templar, variables)
        _mistakes.stop_on_any(found)
        has_unchecked_files = "machines" in terms and not _mistakes.were_checked(found)
        if has_unchecked_files and (problems := _mistakes.of_task_files(found, self._loader)):
            raise AnsibleLookupError(" ".join(problems))
        return [_connection.options(found) | _classes(found) | _selection(found, role) for role in terms]


def _classes(variables: Variables) -> dict[str, Any]:
    given = {
        name: variables.setting(f"karpenter_{name}", "list") for name in ("node_classes", "controlled_node_classes")
    }
    return {option: value for option, value in given.items() if value is not None}


def _selection(variables: Variables, role: str) -> dict[str, Any]:
    def own(option: str, kind: str) -> Any:
        name = f"{role}_{option}"
        return variables.setting(name, kind) if name in _names.SETTINGS else None

    pools, names, selectors = own("node_pools", "list"), own("names", "list"), own("label_selectors", "lines")
    within = variables.setting("karpenter_node_pools", "list")
    if role != "disruption":
        return selection(pools, within, names, selectors)
    # Here the pools of the pass bound the releases too. With no selection, nothing is tainted and all is released.
    chosen = selection(pools, None, names, selectors) or {"names": []}
    return chosen if within is None else {**chosen, "within_pools": within}
