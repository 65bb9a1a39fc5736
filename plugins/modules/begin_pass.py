#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: begin_pass
short_description: Check the variables of a playbook's run
description:
  - It is the first task of this collection's playbooks, and makes no request. Your own plays do not need it.
  - It fails on what P(nodeops.karpenter.mistakes#lookup) finds, and warns of unknown variables that stop nothing.
options:
  roles:
    description: Also check the task files, the retirement rules and the repair conditions that later roles will use.
    type: bool
    default: true
attributes:
  action:
    description: It runs on the controller.
    support: full
  check_mode:
    description: Only reads, so it runs the same in check mode.
    support: full
  diff_mode:
    description: Changes nothing, so there is no diff.
    support: N/A
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Stop on a mistyped variable
  nodeops.karpenter.begin_pass:
"""

RETURN = r"""
findings:
  description: The warnings, for the report to repeat.
  returned: success
  type: list
  elements: str
"""
