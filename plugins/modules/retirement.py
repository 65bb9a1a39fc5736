#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: retirement
short_description: Delete the claims of nodes that are due, within windows, limits and budgets
description:
  - An initialized node is due if it meets everything in some rule. The oldest goes first. It is tainted with
    C(nodeops.karpenter/retiring), checked again on a fresh read, and then its claim is deleted.
  - It evicts nothing. Karpenter, or M(nodeops.karpenter.termination), drains the node, so a claim that lacks the
    termination finalizer is never deleted.
  - A retiring taint on a selected node that may no longer go is taken off. A check run is a preview.
options:
  rules:
    description:
      - A list of up to 100 rules, or its text in YAML or JSON. A rule needs C(names), C(label_selectors),
        C(older_than) or C(created_before). An unknown key is refused.
      - C(name) is for reports. C(node_pools), C(names) and C(label_selectors) select as the module's options do.
      - C(older_than) is a duration such as V(30d). C(created_before) is a past date, which means midnight UTC, or a
        time with its zone. Both go by the claim's age.
      - A rule with neither takes only a controlled claim by its own name, or a Node by labels that its claim does
        not have.
      - C(window) has a cron C(schedule), a C(duration) and a C(time_zone), which is UTC by default.
      - C(max_in_flight) is how many of a pool's machines may be leaving or starting at once, as a number or a
        percentage. It is 1 by default.
      - C(min_nodes) is how many initialized machines the pool must keep. A claim that no controller looks after is
        retired only if the rule has it.
      - C(reason) decides which of the pool's budgets apply. It is V(Drifted) by default.
    type: raw
    required: true
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.step
"""

EXAMPLES = r"""
- name: Keep nodes under 30 days, and replace them on Saturday nights
  nodeops.karpenter.retirement:
    rules:
      - name: monthly
        older_than: 30d
        window: {schedule: "0 2 * * sat", duration: 4h, time_zone: Europe/Paris}
        max_in_flight: 2
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(retired) (for the reason C(Due)), C(tainted) (only if the run ended early), C(rolled_back)
    and C(partly_written). Each entry is a NodeClaim, and also has its C(node). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reasons are C(Paused), C(RuleNeedsAnAge), C(NoTerminationFinalizer), C(MultipleNodesFound), C(OutsideWindow),
    C(NodePoolUnhealthy), C(MaxInFlight), C(MinNodes), C(DisruptionBudget), C(DisruptionBudgetUnreadable),
    C(NodePoolNotFound), C(TaintRemoved), and the blockers that M(nodeops.karpenter.node_info) lists. Entries also have
    C(rule), C(until) and C(blockers).
  returned: unless the options were refused
  type: list
  elements: dict
rules:
  description: >-
    For each rule, its C(name), how many nodes are C(due), how many machines of its pools are C(in_flight), whether its
    window is open (C(window_open)), and when that opens next (C(next_window)).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.retirement.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
