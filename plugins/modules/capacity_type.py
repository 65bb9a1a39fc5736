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
  - nodeops.karpenter._cluster.step
"""

EXAMPLES = r"""
- name: Relabel a machine whose reservation has ended
  nodeops.karpenter.capacity_type:
    instances:
      aws:///eu-west-1a/i-0a1b2c3d4e5f67890: on-demand
"""

RETURN = r"""
counts:
  description: How many objects are C(changed), C(waiting), in C(errors) and C(unchanged). Always exact.
  returned: unless the options were refused
  type: dict
  sample: {changed: 2, waiting: 1, errors: 0, unchanged: 997}
changes:
  description:
    - What changed, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(action), C(reason) and
      C(message).
    - The actions are C(relabelled) and C(partly_written).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: default-x7k2p, action: relabelled, reason: ReservationEnded}]
waiting:
  description:
    - What waits and why, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(reason) and C(message).
    - Nothing waits in this step.
  returned: with RV(counts)
  type: list
  elements: dict
errors:
  description: The objects that could not be written, in the form of RV(waiting). Any entry fails the task.
  returned: with RV(counts)
  type: list
  elements: dict
totals:
  description: The exact C(count) of changes by C(action), C(reason), C(node_pool) and C(capacity_type).
  returned: with RV(counts)
  type: list
  elements: dict
waiting_totals:
  description: The exact C(count) of waiting objects by C(reason) and C(node_pool).
  returned: with RV(counts)
  type: list
  elements: dict
truncated:
  description: Whether one of the three lists stops short.
  returned: with RV(counts)
  type: bool
"""

from ..module_utils._runner import run_step
from ..module_utils._steps import capacity_type


def main() -> None:
    run_step(capacity_type.Options.parse, capacity_type.plan, {"instances": {"type": "dict", "required": True}})


if __name__ == "__main__":
    main()
