#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: initialization
short_description: Mark registered NodeClaims as initialized
description:
  - For each registered NodeClaim whose C(Initialized) is Unknown or absent, checks that its Node is Ready, has lost
    its startup taints and the well-known ephemeral ones, and offers every resource that the claim requested.
  - If so, the Node gets the initialized label and the claim C(Initialized=True). If not, the condition names the
    first check that fails.
  - Beside a running Karpenter it writes nothing, and leaves the claims waiting.
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.defer
"""

EXAMPLES = r"""
- name: Initialize every node that is fit for pods
  nodeops.karpenter.initialization:

- name: Ask what one pool's nodes are waiting for
  nodeops.karpenter.initialization:
    node_pools: [gpu]
  check_mode: true
  register: gpu_nodes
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
    - The actions are C(initialized), C(marked_waiting), C(refreshed) and C(partly_written).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: default-x7k2p, action: initialized, reason: Initialized}]
waiting:
  description:
    - What waits and why, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(reason) and C(message).
    - The reasons are C(NodeNotFound), C(NodeNotReady), C(StartupTaintsExist), C(KnownEphemeralTaintsExist),
      C(ResourceNotRegistered) and C(KarpenterIsRunning).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: gpu-9fj3q, reason: ResourceNotRegistered}]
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
from ..module_utils._steps import initialization


def main() -> None:
    run_step(
        initialization.Options.parse,
        initialization.plan,
        {
            "defer_to_karpenter": {"type": "bool", "default": True},
        },
    )


if __name__ == "__main__":
    main()
