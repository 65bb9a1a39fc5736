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
  - The playbooks stop on any of these before their first request. The roles do not look.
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


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[str]:
        return list(_mistakes.find(variables))
