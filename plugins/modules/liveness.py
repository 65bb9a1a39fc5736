#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: liveness
short_description: Delete NodeClaims that did not register in time
description:
  - Deletes each NodeClaim whose C(Registered) has not been True for O(ttl), and leaves an Event on it.
  - A claim that is still Unknown but whose Node has joined is spared. One with C(Registered=False) is not.
  - If the pool's C(NodeRegistrationHealthy) is undecided, it is set to False.
  - A deleted claim that has the termination finalizer stays in Terminating until a provider's controller removes it.
options:
  launch_ttl:
    description: Also delete a claim that for this long has not launched, has not registered and has no Node.
    type: str
  initialization_ttl:
    description:
      - Also delete a claim that has not initialized this long after it registered, unless it passes the checks now.
      - This is the only option that deletes registered claims, whose Nodes may be running pods.
    type: str
  max_deletions:
    description:
      - The most claims to delete in one run, oldest first. The rest wait, with a warning.
      - It slows a mass deletion, and does not stop it.
    type: int
    default: 100
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.ttl
"""

EXAMPLES = r"""
- name: Delete claims that have not registered in 15 minutes
  nodeops.karpenter.liveness:

- name: Give one pool less time, and limit the damage of a bad image
  nodeops.karpenter.liveness:
    pool_ttls:
      default: 5m
    initialization_ttl: 45m
    max_deletions: 20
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
    - The actions are C(deleted), for the reason C(RegistrationTimeout), C(LaunchTimeout) or
      C(InitializationTimeout), and, on a NodePool, C(marked_unhealthy).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: default-x7k2p, action: deleted, reason: RegistrationTimeout}]
waiting:
  description:
    - What waits and why, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(reason) and C(message).
    - The reasons are C(WithinTTL), C(NodeHasJoined), C(NodeIsReady) and C(MaxDeletionsReached). Each entry also has
      C(ttl_left), in seconds.
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: default-9fj3q, reason: WithinTTL, ttl_left: 312}]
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
from ..module_utils._steps import liveness


def main() -> None:
    run_step(
        liveness.Options.parse,
        liveness.plan,
        {
            "ttl": {"type": "str", "default": "15m"},
            "pool_ttls": {"type": "dict"},
            "launch_ttl": {"type": "str"},
            "initialization_ttl": {"type": "str"},
            "max_deletions": {"type": "int", "default": 100},
        },
    )


if __name__ == "__main__":
    main()
