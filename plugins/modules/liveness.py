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
  - A claim that a controller looks after is deleted only under a TTL that you have set.
  - A claim that is still Unknown but whose Node has joined is spared. One with C(Registered=False) is not.
  - A claim is also spared if deleting it could terminate a machine that is in use, as when a Ready Node has its
    name, and while its pool is paused.
  - Two timeouts in a row set the pool's C(NodeRegistrationHealthy) to False. One is enough if the pool is undecided
    and no controller looks after the claim.
  - A deleted claim that has the termination finalizer stays in Terminating until its controller, or
    M(nodeops.karpenter.termination), removes it.
options:
  launch_ttl:
    description: Also delete a claim that for this long has not launched, has not registered and has no Node.
    type: str
  initialization_ttl:
    description:
      - Also delete a claim that has not initialized this long after it registered, unless it passes the checks now.
      - This deletes registered claims, whose Nodes may be running pods.
    type: str
  pool_initialization_ttls:
    description: Maps a pool's name to its own O(initialization_ttl), whether or not that is set.
    type: dict
    version_added: 1.1.0
  defer_to_karpenter:
    description: With V(false), no claim counts as controlled, so one timeout can mark an undecided pool unhealthy.
    type: bool
    default: true
    version_added: 1.1.0
  machines:
    description:
      - Selects the claims that the role C(machines) launches. None of them is deleted before its launch has been tried.
      - A pass sets it from that role's variables.
    type: dict
    version_added: 2.0.0
    suboptions:
      names:
        description: The names of those claims.
        type: list
        elements: str
      node_pools:
        description: Their pools.
        type: list
        elements: str
      label_selectors:
        description: Selectors that they match.
        type: list
        elements: str
  max_deletions:
    description:
      - The most claims to delete in one run, oldest first. The rest wait, with a warning.
      - It slows a mass deletion, and does not stop it. A delete that the server refuses does not count.
    type: int
    default: 100
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.approval
  - nodeops.karpenter._cluster.selection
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
changes:
  description: >-
    The actions are C(deleted), for the reason C(RegistrationTimeout), C(LaunchTimeout) or C(InitializationTimeout),
    and, on a NodePool, C(noted_timeout) and C(marked_unhealthy). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reasons are C(WithinTTL), C(NodeHasJoined), C(NodeIsReady), C(ProviderIDInUse), C(ProviderIDCaseDiffers),
    C(NodeLacksProviderID), C(Paused), C(NotInPlan) and C(MaxDeletionsReached), each with C(ttl_left) in seconds, and
    C(KarpenterIsRunning) and C(AwaitingLaunch), for a claim whose time is not running.
  returned: unless the options were refused
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.liveness import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
