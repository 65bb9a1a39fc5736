#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: pause
short_description: Stop every schedule from deleting, tainting and evicting
description:
  - Writes the annotation C(nodeops.karpenter/paused) on NodePools. In a paused pool, no module of this collection
    deletes, taints, evicts or hands over anything. Launching and registration go on.
  - Without O(node_pools) and O(node_classes), it pauses the whole cluster, even claims that have no pool.
  - B(It does not stop Karpenter.) With no NodePool to write to, it fails.
  - It needs the permission of the overlay C(deploy/kubernetes/pause).
options:
  state:
    description: V(absent) ends the pauses that the chosen pools carry.
    type: str
    choices: [present, absent]
    default: present
  reason:
    description: Why, for every report. It is cut at 200 characters.
    type: str
  duration:
    description: How long from now, such as V(2h). Without it, the pause lasts until it is ended.
    type: str
  node_pools:
    description: Only these pools. A name that is no NodePool is an error.
    type: list
    elements: str
  node_classes:
    description: Only the pools of these node classes, each written as C(Kind) or C(group/Kind).
    type: list
    elements: str
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.step
"""

EXAMPLES = r"""
- name: Stop everything for two hours
  nodeops.karpenter.pause:
    reason: INC-42
    duration: 2h

- name: End the pause
  nodeops.karpenter.pause:
    state: absent
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(paused) and C(resumed). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.pause import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
