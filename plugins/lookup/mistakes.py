# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: mistakes
short_description: Find variables of this collection that were mistyped
description:
  - >-
    Finds names that are about one letter away from one of ours, short forms such as C(disruption_pools),
    and values that C(-e) has cut at a space.
  - With C(karpenter_strict) true, it also finds every unknown name that has one of our prefixes, and an inventory of
    clusters that is used without C(karpenter_clusters). With it false, it looks at no names.
  - The playbooks stop on any of these before their first request. The roles do so if C(karpenter_strict) is true.
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Stop on a mistyped variable, ahead of the roles
  ansible.builtin.fail:
    msg: "{{ query('nodeops.karpenter.mistakes') | join(' ') }}"
  when: query('nodeops.karpenter.mistakes') | length > 0
"""

RETURN = r"""
_raw:
  description: One message for each mistake. None repeats a variable's value.
  type: list
  elements: str
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils import _mistakes
from ..plugin_utils._variables import Variables


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[str]:
        return _mistakes.find(Variables(self._templar, variables)).stops
