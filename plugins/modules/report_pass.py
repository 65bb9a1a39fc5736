#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: report_pass
short_description: Gather what a pass did, and write its reports
description:
  - It is the main task of the role C(report), and reads that role's variables.
  - Your own plays do not need it.
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.on_the_controller
"""

EXAMPLES = r"""
- name: Write the reports
  nodeops.karpenter.report_pass:
  register: report_result
"""

RETURN = r"""
lines:
  description: What the role prints.
  returned: success
  type: list
  elements: str
written:
  description: The paths of the files that were written.
  returned: success
  type: list
  elements: str
"""
