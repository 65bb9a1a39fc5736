#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: scaling
short_description: Keep pools that have no controller at their size
description:
  - For each of O(node_pools) that has C(spec.replicas) and is not controlled, it creates claims from the pool's
    template, or removes claims, until the pool has that many, and one more for each node that a retirement is
    replacing.
  - It removes claims that have not launched, then nodes that are not Ready, and then the emptiest, one node at a time.
  - It keeps each claim's C(Drifted) true to the template, and the pool's C(status.nodes) and C(status.resources).
  - It needs the permissions of the overlay C(deploy/kubernetes/termination).
options:
  node_pools:
    description: The pools to keep. It is required.
    type: list
    elements: str
  enabled:
    description: With V(false), it gives the pools up, and only warns of one whose size is not its C(replicas).
    type: bool
    default: true
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.approval
  - nodeops.karpenter._cluster.accept
  - nodeops.karpenter._cluster.owner
  - nodeops.karpenter._cluster.due
"""

EXAMPLES = r"""
- name: Keep the pool metal at its replicas
  nodeops.karpenter.scaling:
    node_pools: [metal]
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
      description: One of C(created), C(started), C(tainted), C(scaled_down), C(rolled_back), C(finished),
        C(drift_noted), C(counted), C(partly_written).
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
    blockers:
      description: The first five causes, each with C(reason), C(object) and C(message).
      type: list
      elements: dict
    until:
      description: When the wait ends, or null.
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
node_pools:
  description: The pools that are kept.
  type: list
  elements: dict
  contains:
    name:
      description: The pool's name.
      type: str
    replicas:
      description: The size that it is to have.
      type: int
    claims:
      description: Its claims that are not leaving.
      type: int
    ready:
      description: Those that have initialized and are Ready.
      type: int
  returned: success
due:
  description: With O(list_due), every machine that is wanted gone, in order.
  type: list
  elements: dict
  contains:
    name:
      description: The claim's name.
      type: str
    uid:
      description: The claim's uid.
      type: str
    node:
      description: The Node's name.
      type: str
    node_pool:
      description: The pool.
      type: str
    cause:
      description: The rule or the scale-down.
      type: str
    waits_for:
      description: The reason for which it waits, or null.
      type: str
    workloads:
      description: The workloads on it.
      type: list
      elements: str
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.scaling.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
