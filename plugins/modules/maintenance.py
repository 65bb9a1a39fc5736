#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: maintenance
short_description: Hold a Node, drain it in place, or return it
description:
  - It works on any Node, with or without a claim, and in a cluster that has no Karpenter CRDs.
  - It waits, and fails unless every Node has reached the state. The role C(nodeops.karpenter.maintenance) takes a whole
    play's hosts through it in turn.
  - It needs the permissions of the overlay C(deploy/kubernetes/maintenance).
options:
  state:
    description:
      - V(held) gives the Node do-not-disrupt, cordons it, and takes it out of load balancers. Its pods stay.
      - V(drained) takes a place under the limits, holds the Node, and evicts its pods. A Node that cannot be drained
        in time is given back.
      - V(returned) undoes the hold. For a drained Node, it first waits for the kubelet, and then for the workloads.
    type: str
    choices: [held, drained, returned]
    required: true
  names:
    description: The Nodes. This or O(label_selectors) is required.
    type: list
    elements: str
  label_selectors:
    description: The selectors that the Nodes must all match.
    type: list
    elements: str
  node_pools:
    description: Only Nodes of these pools.
    type: list
    elements: str
  reason:
    description: Why, for the status and the history.
    type: str
  max_in_flight:
    description: How many Nodes of the whole cluster may be in maintenance, as a number or a percentage of its Nodes.
    type: str
    default: "1"
  window:
    description: A place is taken only within C(duration) of a time in the cron C(schedule), in C(time_zone).
    type: raw
  timeout:
    description: How long each wait may take.
    type: str
    default: 30m
  duration:
    description: For O(state=held), how long until a pass returns the Node.
    type: str
  force:
    description: Evict pods that no controller would make again, and take over the place of another run.
    type: bool
    default: false
  owner:
    description: Whose place it is. Another owner takes it over only after a failure, or with O(force).
    type: str
    default: manual
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.accept
"""

EXAMPLES = r"""
- name: Keep a node as it is for two hours, to debug it
  nodeops.karpenter.maintenance:
    names: [node-1]
    state: held
    reason: Memory leak
    duration: 2h

- name: Drain a node
  nodeops.karpenter.maintenance:
    names: [node-1]
    state: drained

- name: Put it back into service
  nodeops.karpenter.maintenance:
    names: [node-1]
    state: returned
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
      description: One of C(started), C(held), C(evicted), C(returned), C(finished).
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
nodes:
  description: Where each Node stands.
  type: list
  elements: dict
  contains:
    name:
      description: The Node's name.
      type: str
    state:
      description: The state that was asked for, or else C(waiting), C(failed) or C(given_back).
      type: str
    reason:
      description: Why it is not in that state, or null.
      type: str
    message:
      description: The same in a sentence.
      type: str
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.maintenance.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
