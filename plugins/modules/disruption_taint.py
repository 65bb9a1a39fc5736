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
    deleted.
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
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.defer
"""

EXAMPLES = r"""
- name: Taint as much of a pool as its budgets and its pods allow
  nodeops.karpenter.disruption_taint:
    node_pools: [default]
  register: cordon

- name: Keep exactly the labelled nodes tainted, beside a running Karpenter
  nodeops.karpenter.disruption_taint:
    label_selectors: [example.com/retire=true]
    key: example.com/retiring
    owner: retirement
    exclusive: true

- name: Release the pool
  nodeops.karpenter.disruption_taint:
    node_pools: [default]
    state: absent
"""

RETURN = r"""
counts:
  description: How many objects are C(changed), C(waiting), in C(errors) and C(unchanged). Always exact.
  returned: unless the options were refused
  type: dict
  sample: {changed: 2, waiting: 1, errors: 0, unchanged: 997}
changes:
  description:
    - What changed, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(action), C(reason) and
      C(message).
    - The actions are C(tainted), C(confirmed) (an earlier run's taint passed its recheck), C(rolled_back),
      C(released), C(tidied) and C(partly_written).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: Node, name: node-1, action: tainted, reason: Requested}]
waiting:
  description:
    - What waits and why, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(reason) and C(message).
    - The reason is that of the first blocker, as M(nodeops.karpenter.node_info) lists them, or C(DisruptionBudget),
      C(DisruptionBudgetUnreadable) or C(NodePoolNotFound). These entries also have the first five C(blockers). The
      other reasons are C(TaintedByOther), C(TaintedWithOtherKey) and C(TaintRemoved).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: Node, name: node-2, reason: PodDisruptionBudget}]
errors:
  description: The objects that could not be written, in the form of RV(waiting). Any entry fails the task.
  returned: with RV(counts)
  type: list
  elements: dict
totals:
  description: The exact C(count) of changes by C(action), C(reason), C(node_pool) and C(capacity_type).
  returned: with RV(counts)
  type: list
  elements: dict
waiting_totals:
  description: The exact C(count) of waiting objects by C(reason) and C(node_pool).
  returned: with RV(counts)
  type: list
  elements: dict
truncated:
  description: Whether one of the three lists stops short.
  returned: with RV(counts)
  type: bool
tainted:
  description:
    - The names of all selected Nodes that hold our taint and are past its recheck, whichever run tainted them.
    - One that was forced, or tainted earlier, can have blockers now. Ask M(nodeops.karpenter.node_info) before a drain.
    - In check mode it leaves out those that would be tainted.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._model.budgets import REASONS, REQUESTED
from ..module_utils._model.keys import DISRUPTED_TAINT
from ..module_utils._runner import AnyCase, run_step
from ..module_utils._steps import disruption_taint
from ..module_utils._steps.taint_options import Options


def main() -> None:
    run_step(
        Options.parse,
        disruption_taint.plan,
        {
            "state": {"type": "str", "choices": AnyCase(["present", "absent"]), "default": "present"},
            "reason": {"type": "str", "choices": AnyCase(REASONS), "default": REQUESTED},
            "owner": {"type": "str", "default": "manual"},
            "exclusive": {"type": "bool", "default": False},
            "within_pools": {"type": "list", "elements": "str"},
            "key": {"type": "str", "default": DISRUPTED_TAINT, "no_log": False},
            "force": {"type": "bool", "default": False},
            "defer_to_karpenter": {"type": "bool", "default": True},
        },
    )


if __name__ == "__main__":
    main()
