#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: registration
short_description: Register the Nodes that have joined for NodeClaims
description:
  - For each NodeClaim whose C(Registered) is Unknown or absent, finds the Node with the same provider ID.
  - The Node gets the termination finalizer, an owner reference, the claim's labels, annotations and taints, and the
    registered label, and loses the C(karpenter.sh/unregistered) taint. The NodePool gets
    C(NodeRegistrationHealthy=True), and the claim C(Registered=True).
  - A claim with no Node waits. One with several Nodes gets C(Registered=False), which is final.
  - Beside a running Karpenter it writes nothing, and leaves the claims waiting.
options:
  missing_taint:
    description: What to do with a Node that has neither the unregistered taint nor the registered label.
    type: str
    choices:
      register: Register it, with a warning.
      reject: Set C(Registered=False), so that M(nodeops.karpenter.liveness) deletes the claim after its TTL.
    default: register
  sync_startup_taints:
    description:
      - Whether to copy the claim's startup taints onto the Node.
      - Turn it off where kubelets set those taints themselves. An agent that lifts its taint before this module runs
        may never lift it again.
    type: bool
    default: true
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.defer
"""

EXAMPLES = r"""
- name: Register every Node that has joined
  nodeops.karpenter.registration:

- name: Register one pool, whose kubelets set their own startup taints
  nodeops.karpenter.registration:
    node_pools: [metal]
    sync_startup_taints: false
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
    - The actions are C(registered), C(rejected), C(marked_waiting), C(refreshed), C(partly_written) and, on a
      NodePool, C(marked_healthy).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: default-x7k2p, action: registered, reason: Registered}]
waiting:
  description:
    - What waits and why, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(reason) and C(message).
    - The reasons are C(NodeNotFound), C(RegistrationHookPending) and C(KarpenterIsRunning).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: default-9fj3q, reason: NodeNotFound}]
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
unfinished:
  description:
    - How many of the selected claims were not yet both registered and initialized.
    - At 0, M(nodeops.karpenter.initialization) and M(nodeops.karpenter.liveness) have nothing to do.
  returned: success
  type: int
"""

from ..module_utils._runner import AnyCase, run_step
from ..module_utils._steps import registration


def main() -> None:
    run_step(
        registration.Options.parse,
        registration.plan,
        {
            "missing_taint": {"type": "str", "choices": AnyCase(["register", "reject"]), "default": "register"},
            "sync_startup_taints": {"type": "bool", "default": True},
            "defer_to_karpenter": {"type": "bool", "default": True},
        },
    )


if __name__ == "__main__":
    main()
