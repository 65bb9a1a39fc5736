#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: roll_pools
short_description: Run a roll to its end
description:
  - It is the main task of the playbook C(nodeops.karpenter.roll), and reads the C(roll_*) variables or
    C(retirement_rules).
  - It prints its progress as it goes. A check run lists the whole roll in order.
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.on_the_controller
"""

EXAMPLES = r"""
- name: Replace every node of the pool web
  nodeops.karpenter.roll_pools:
  vars:
    roll_node_pools: web
"""

RETURN = r"""
done:
  description: How many nodes have been replaced.
  returned: unless it is a check run
  type: int
total:
  description: How many the roll has in all.
  returned: unless it is a check run
  type: int
due:
  description: The nodes in order, as M(nodeops.karpenter.retirement) lists them.
  returned: in a check run
  type: list
  elements: dict
"""
