# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: results
short_description: Gather the results that the roles have registered
description:
  - Returns each step's result by the step's name, in the form that P(nodeops.karpenter.summary#filter) takes.
  - The role C(machines) calls a module again for each machine. Those calls are merged into one result.
options:
  _terms:
    description: A role's name, for the steps of that role alone. By default, those of all roles.
    type: list
    elements: str
  failed:
    description: Return only the results of steps that failed.
    type: bool
    default: false
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Say what the roles did
  ansible.builtin.debug:
    msg: "{{ lookup('nodeops.karpenter.results') | nodeops.karpenter.summary | nodeops.karpenter.summary_lines }}"
"""

RETURN = r"""
_raw:
  description: One mapping of results.
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils._report.merging import merged
from ..module_utils._report.summary import VARIABLES
from ..plugin_utils import _mistakes, _names
from ..plugin_utils._variables import Variables

# These are off until they are configured, and then a report says nothing of them.
_OPTIONAL = ("repair", "retirement", "launch", "termination")


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[dict[str, Any]]:
        self.set_options(direct=kwargs)
        prefix = f"{terms[0]}_" if terms else ""
        results = {}
        for step, name in _names.RESULTS.items():
            result = variables.get(name) if name.startswith(prefix) else None
            if result and not (result.get("skipped") and step in _OPTIONAL):
                results[step] = _with_later_calls(variables, step, result)
        if self.get_option("failed"):
            return [{step: result for step, result in results.items() if result.get("failed")}]
        warnings = _mistakes.of_this_run(Variables(self._templar, variables)).warnings
        return [{VARIABLES: {"warnings": warnings}, **results}]


def _with_later_calls(variables: Any, step: str, first: Any) -> Any:
    calls = [call for call in variables.get(f"_machines_{step}_calls", ()) if not call.get("skipped")]
    if not calls:
        return first
    outlook = variables.get(f"_machines_{step}_outlook", {})
    return merged([first, *calls], outlook if "counts" in outlook else first, variables[f"_machines_{step}_errors"])
