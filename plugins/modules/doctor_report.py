#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: doctor_report
short_description: Examine the cluster for the doctor playbook
description:
  - It runs M(nodeops.karpenter.doctor) with the variables of a pass, and writes C(doctor_json_path).
  - The result has what that module returns.
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.on_the_controller
"""

EXAMPLES = r"""
- name: Examine the cluster
  nodeops.karpenter.doctor_report:
  register: doctor_result
"""

RETURN = r"""
lines:
  description: What the playbook prints.
  returned: success
  type: list
  elements: str
errors:
  description: How many findings are errors.
  returned: success
  type: int
"""
