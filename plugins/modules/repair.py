#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: repair
short_description: Delete the claims of nodes that have been broken for too long
description:
  - Deletes an initialized claim whose Node has had one of the O(conditions) for its TTL, or has been gone for
    O(missing_node_ttl). Each deletion leaves an Event.
  - It evicts nothing. Karpenter, or M(nodeops.karpenter.termination), drains the node, so a claim that lacks the
    termination finalizer is never deleted.
  - A pause, a maintenance, someone's taint and do-not-disrupt on the Node hold it back. Budgets and pods do not, since
    the node is broken already.
options:
  conditions:
    description: A list of up to 100 Node conditions, each with C(type), C(status) and C(ttl), or its text in YAML or
      JSON.
    type: raw
  missing_node_ttl:
    description: Also delete a claim whose C(NodeReady) has said C(NodeNotFound) for this long.
      M(nodeops.karpenter.ready_condition) sets that.
    type: str
  max_unhealthy:
    description:
      - If more than this of the initialized nodes of a pool, or of the cluster, are unhealthy, none of them is
        repaired. It is a number, or a percentage that is rounded up.
      - A node counts if it has one of the O(conditions), is not Ready, or has lost its Node, however briefly, and even
        if it is already leaving.
    type: str
    default: 20%
  drain_timeout:
    description: How long the drain of a repaired node honours PDBs. On a Ready Node, the pods' grace comes on top.
    type: str
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.approval
  - nodeops.karpenter._cluster.accept
  - nodeops.karpenter._cluster.owner
"""

EXAMPLES = r"""
- name: Replace nodes that are unreachable, deadlocked or gone
  nodeops.karpenter.repair:
    conditions:
      - {type: Ready, status: Unknown, ttl: 15m}
      - {type: KernelDeadlock, status: "True", ttl: 5m}
    missing_node_ttl: 10m
    drain_timeout: 10m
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
      description: One of C(repaired), C(deadline_set), C(partly_written).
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
from ..module_utils._steps.repair.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
