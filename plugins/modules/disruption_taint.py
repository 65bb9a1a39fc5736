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
    label_selectors: [example.com/maintenance=true]
    key: example.com/maintenance
    owner: maintenance
    exclusive: true

- name: Release the pool
  nodeops.karpenter.disruption_taint:
    node_pools: [default]
    state: absent
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(tainted), C(confirmed) (an earlier run's taint passed its recheck), C(rolled_back), C(released),
    C(tidied) and C(partly_written). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reason is that of the first blocker, as M(nodeops.karpenter.node_info) lists them, or C(DisruptionBudget),
    C(DisruptionBudgetUnreadable) or C(NodePoolNotFound). These entries also have the first five C(blockers). Of the
    nodes that a budget holds back, only the first ten are checked for blocking pods. The other reasons are C(Paused),
    C(TaintedByOther), C(TaintedWithOtherKey) and C(TaintRemoved).
  returned: unless the options were refused
  type: list
  elements: dict
tainted:
  description:
    - The names of all selected Nodes that hold our taint and are past its recheck, whichever run tainted them.
    - One that was forced, or tainted earlier, can have blockers now. Ask M(nodeops.karpenter.node_info) before a drain.
    - In check mode it leaves out those that would be tainted.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.disruption_taint.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
