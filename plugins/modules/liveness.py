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
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.ttl
"""

EXAMPLES = r"""
- name: Delete claims that have not registered in 15 minutes
  nodeops.karpenter.liveness:

- name: Give one pool less time to register, limit the time to initialize, and delete at most 20
  nodeops.karpenter.liveness:
    pool_ttls:
      default: 5m
    initialization_ttl: 45m
    max_deletions: 20
"""

RETURN = r"""
server:
  description: The API server that was reached.
  type: str
  returned: success
context:
  description: The kubeconfig context, or an empty string if none was used.
  type: str
  returned: success
paused:
  description: The pauses that are on.
  type: list
  elements: dict
  contains:
    node_pool:
      description: The pool, or null for a pause of the cluster.
      type: str
    cluster:
      description: Whether it is a pause of the cluster.
      type: bool
    reason:
      description: Why.
      type: str
    since:
      description: When it began, or null for an annotation.
      type: str
    until:
      description: When it ends, or null.
      type: str
    by:
      description: Who began it, or null for an annotation.
      type: str
  returned: success
check_mode:
  description: Whether the changes were only previewed.
  type: bool
  returned: success
counts:
  description: The exact numbers of objects.
  type: dict
  contains:
    changed:
      description: Those that were changed.
      type: int
    waiting:
      description: Those that wait.
      type: int
    errors:
      description: Those that the step failed on.
      type: int
    unchanged:
      description: The other selected ones.
      type: int
  returned: success
changes:
  description: The last thing that was done to each object, for up to 200.
  type: list
  elements: dict
  contains:
    kind:
      description: The object's kind.
      type: str
    name:
      description: Its name.
      type: str
    node_pool:
      description: Its pool.
      type: str
    node:
      description: The Node of a claim or a pod, where there is one.
      type: str
    reason:
      description: Why, in one word. The file C(docs/troubleshooting.md) lists the reasons.
      type: str
    message:
      description: Why, in a sentence.
      type: str
    action:
      description: One of C(deleted), C(noted_timeout), C(marked_unhealthy), C(partly_written).
      type: str
  returned: success
waiting:
  description: The objects that wait, up to 200.
  type: list
  elements: dict
  contains:
    kind:
      description: The object's kind.
      type: str
    name:
      description: Its name.
      type: str
    node_pool:
      description: Its pool.
      type: str
    node:
      description: The Node of a claim or a pod, where there is one.
      type: str
    reason:
      description: Why, in one word. The file C(docs/troubleshooting.md) lists the reasons.
      type: str
    message:
      description: Why, in a sentence.
      type: str
    ttl_left:
      description: How many seconds it has left.
      type: int
  returned: success
errors:
  description: The objects that the step failed on, up to 200. Any of them fails the task.
  type: list
  elements: dict
  contains:
    kind:
      description: The object's kind.
      type: str
    name:
      description: Its name.
      type: str
    node_pool:
      description: Its pool.
      type: str
    node:
      description: The Node of a claim or a pod, where there is one.
      type: str
    reason:
      description: Why, in one word. The file C(docs/troubleshooting.md) lists the reasons.
      type: str
    message:
      description: Why, in a sentence.
      type: str
  returned: success
truncated:
  description: Whether one of those lists stops short.
  type: bool
  returned: success
totals:
  description: The exact numbers of changes.
  type: list
  elements: dict
  contains:
    action:
      description: The action.
      type: str
    reason:
      description: The reason.
      type: str
    node_pool:
      description: The pool.
      type: str
    capacity_type:
      description: The capacity type.
      type: str
    count:
      description: How many.
      type: int
  returned: success
waiting_totals:
  description: The exact numbers of objects that wait.
  type: list
  elements: dict
  contains:
    reason:
      description: The reason.
      type: str
    node_pool:
      description: The pool.
      type: str
    count:
      description: How many.
      type: int
  returned: success
waiting_machines:
  description: All that wait, each by its claim if it has one.
  type: list
  elements: str
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.liveness import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
