#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: capacity_type
short_description: Relabel reserved capacity that has become on-demand
description:
  - Where the cloud says C(on-demand) and the C(karpenter.sh/capacity-type) label says C(reserved), corrects the label
    and drops every C(karpenter.k8s.aws/capacity-reservation-*) label.
  - It does so on the NodeClaim, and on each of its Nodes that is registered and not being deleted.
  - It leaves an Event, and the claim annotation C(nodeops.karpenter/reservation-ended).
  - It never relabels the other way, and leaves an instance that is not listed alone.
options:
  instances:
    description:
      - Maps provider IDs to V(reserved), V(on-demand) or V(spot), in any letter case, and with C(_) for C(-).
      - M(nodeops.karpenter.ec2_capacity_info) returns this for EC2.
    type: dict
    required: true
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.step
"""

EXAMPLES = r"""
- name: Relabel a machine whose reservation has ended
  nodeops.karpenter.capacity_type:
    instances:
      aws:///eu-west-1a/i-0a1b2c3d4e5f67890: on-demand
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(relabelled) and C(partly_written). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.capacity_type import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
