#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: disruption_taint
short_description: Taint the nodes that are safe to disrupt, or release them
description:
  - Adds or removes C(karpenter.sh/disrupted:NoSchedule). B(The taint stops new pods and evicts none.)
  - A node is tainted only if it has no blocker and its pool's disruption budgets allow one more. The module then
    reads the cluster again, takes the taint back if that no longer holds, and otherwise sets the claim's
    C(DisruptionReason).
  - The annotation C(nodeops.karpenter/tainted) marks a taint as ours. Anyone else's is never adopted.
  - It needs a selection. It never taints a Node that has no claim, and leaves the taint on a node that is being
    deleted. It taints nothing in a paused pool, even with O(force).
  - A running Karpenter strips the default taint within seconds, so beside one the module refuses to add it. Use O(key).
options:
  state:
    description: Whether the selected nodes should have the taint. V(absent) releases our taint whatever its O(owner)
      and O(key).
    type: str
    choices: [present, absent]
    default: present
  reason:
    description: V(Requested) obeys every active budget. One of Karpenter's reasons obeys the budgets that apply to it.
    type: str
    choices: [Requested, Underutilized, Empty, Drifted]
    default: Requested
  owner:
    description: Who the taint is for, in at most 63 characters. It matters only to O(exclusive).
    type: str
    default: manual
  exclusive:
    description: Also release this O(owner)'s taints on nodes outside the selection. It goes with O(state=present).
    type: bool
    default: false
  within_pools:
    description: Taint and release only in these pools. It selects nothing itself.
    type: list
    elements: str
  key:
    description:
      - The taint's key. A running Karpenter leaves any but the default alone. Kubernetes' own keys are refused.
      - With another key no condition is written, and only the run that taints rechecks.
    type: str
    default: karpenter.sh/disrupted
  force:
    description: Skip the guard. With O(state=absent), also remove someone else's taint with this O(key) from managed
      nodes.
    type: bool
    default: false
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.defer
"""

EXAMPLES = r"""
- name: Taint as much of a pool as its budgets and its pods allow
  nodeops.karpenter.disruption_taint:
    node_pools: [default]

- name: Keep exactly the labelled nodes tainted, beside a running Karpenter
  nodeops.karpenter.disruption_taint:
    label_selectors: [example.com/closed=true]
    key: example.com/closed
    owner: platform
    exclusive: true

- name: Release the pool
  nodeops.karpenter.disruption_taint:
    node_pools: [default]
    state: absent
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
      description: One of C(tainted), C(confirmed), C(rolled_back), C(released), C(tidied), C(partly_written).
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
tainted:
  description: The selected Nodes that hold our taint and are past its recheck, whichever run tainted
    them.
  type: list
  elements: str
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.disruption_taint.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
