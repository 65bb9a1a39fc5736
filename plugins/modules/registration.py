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
  - A Node is never given to a second claim. A Node that its kubelet has created again is synced again.
  - It writes nothing for a claim that a controller looks after, and leaves that claim waiting.
options:
  missing_taint:
    description: What to do with a Node that has neither the unregistered taint nor the registered label.
    type: str
    choices:
      register: Register it, with a warning and an Event.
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
  - nodeops.karpenter._cluster.selection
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
changes:
  description: >-
    The actions are C(registered), C(resynced), C(rejected), C(marked_waiting), C(refreshed), C(partly_written) and, on
    a NodePool, C(marked_healthy). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reasons are C(NodeNotFound), C(ProviderIDInUse), C(RegistrationHookPending) and C(KarpenterIsRunning).
  returned: unless the options were refused
  type: list
  elements: dict
unfinished:
  description:
    - How many of the selected claims were not yet both registered and initialized, or had a Node without its label.
    - At 0, M(nodeops.karpenter.initialization) and M(nodeops.karpenter.liveness) have nothing to do.
  returned: success
  type: int
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.registration import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
