#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: termination
short_description: Drain the machines that are leaving, and release them once they are terminated
description:
  - Adds the termination finalizer to every selected claim. A machine is leaving when its claim or its Node is being
    deleted, and each run takes it as far as it can go.
  - It taints the Node, evicts its pods by Karpenter's rules, waits for its volumes to detach, and then returns the
    machine in RV(to_terminate). Once you report it in O(terminated), it deletes the Node and removes the finalizers.
  - A machine whose provider ID another machine has too is never handed over. Its stale objects are released.
  - It needs a selection, and writes nothing to a claim that a controller looks after, or to its Node. Karpenter's
    Lease counts even when it has lapsed, and Leases that cannot be read are an error.
  - It needs the permissions of the overlay C(deploy/kubernetes/termination).
options:
  terminated:
    description: The uids of machines that you have terminated. Each is released only if it has been drained.
    type: list
    elements: str
  wait:
    description:
      - Keep going for up to this long while any machine is draining or waiting for volumes, and try refused evictions
        again. Without it, a run never waits.
      - A drain takes at least five seconds, so without O(wait) it takes at least two runs.
    type: str
  launch_timeout:
    description: How long a deleted claim waits for an open attempt to launch it, before it is handed over even so.
    type: str
    default: 30m
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.uids
"""

EXAMPLES = r"""
- name: Drain the machines that are leaving
  nodeops.karpenter.termination:
    node_pools: [metal]
    wait: 2m
  register: leaving

- name: Release them, once they are terminated
  nodeops.karpenter.termination:
    node_pools: [metal]
    terminated: "{{ leaving.to_terminate | map(attribute='uid') | list }}"
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(finalizer_added), C(closed), C(advanced), C(handed_over), C(node_deleted), C(released),
    C(partly_written) and, on a Pod, C(evicted) and C(pod_deleted). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reasons are C(Draining), C(AwaitingVolumeDetachment), C(AwaitingTermination), C(LaunchInProgress),
    C(ProviderIDInUse), C(ProviderIDCaseDiffers), C(Paused) and C(KarpenterIsRunning).
    The first six also have C(since), and up to 20 C(objects),
    which are the pods, PDBs or volumes that hold the machine.
  returned: unless the options were refused
  type: list
  elements: dict
to_terminate:
  description: >-
    The drained machines, each with C(node_claim), C(uid), C(node), C(node_pool), C(provider_id) and C(addresses). What
    is not known is null.
  returned: success
  type: list
  elements: dict
leaving:
  description: >-
    For each C(node_pool), the C(count) of selected machines that are leaving, and for how many C(seconds) the earliest
    has been.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.termination.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
