#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: launch
short_description: Hand out the NodeClaims that need a machine, and record their launches
description:
  - For each selected claim that has no provider ID and is not being deleted, adds the termination finalizer, marks
    the attempt in the annotation C(nodeops.karpenter/launch), and then returns the claim in RV(to_launch).
  - Your own tasks make the machines, and report back through O(launched) and O(launch_errors). The role
    C(nodeops.karpenter.machines) does all of this.
  - It needs a selection, and writes nothing to a claim that a controller looks after. Karpenter's Lease counts even
    when it has lapsed, and Leases that cannot be read are an error.
options:
  launched:
    description:
      - Maps a claim's uid to its machine's provider ID. Records that and C(Launched=True), and ends the attempt.
      - A provider ID is never overwritten, and never given to two claims. Either is an error.
    type: dict
  launch_errors:
    description: Maps a claim's uid to a message. Records C(Launched=Unknown), C(LaunchFailed), and ends the attempt.
    type: dict
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.uids
"""

EXAMPLES = r"""
- name: Ask which claims need a machine
  nodeops.karpenter.launch:
    node_pools: [metal]
  register: wanted

- name: Record each machine, once it is made
  nodeops.karpenter.launch:
    node_pools: [metal]
    uids: ["{{ item.uid }}"]
    launched: "{{ {item.uid: 'metal://' ~ item.node_claim} }}"
  loop: "{{ wanted.to_launch }}"
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(started), C(launched), C(launch_failed) and C(partly_written). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reason is C(KarpenterIsRunning).
  returned: unless the options were refused
  type: list
  elements: dict
to_launch:
  description: >-
    The claims that need a machine, each with C(node_claim), C(uid), C(node_pool), C(labels), C(requirements),
    C(resources) and C(taints).
  returned: success
  type: list
  elements: dict
to_terminate:
  description: >-
    The entries of O(launched) and O(launch_errors) whose claim has gone, or has been handed over, in the meantime. Each
    has C(uid) and C(provider_id). Nothing else will terminate these machines. One whose Node has registered is left to
    M(nodeops.karpenter.termination), which drains it first.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.launch import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
