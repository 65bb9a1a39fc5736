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
  - A Node that its kubelet has created again gets the label back, once it passes the checks.
  - It writes nothing for a claim that a controller looks after, and leaves that claim waiting.
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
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
changes:
  description: >-
    The actions are C(initialized), C(restored), C(marked_waiting), C(refreshed) and C(partly_written). The notes
    describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reasons are C(NodeNotFound), C(NodeNotReady), C(StartupTaintsExist), C(KnownEphemeralTaintsExist),
    C(ResourceNotRegistered) and C(KarpenterIsRunning).
  returned: unless the options were refused
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.initialization import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
