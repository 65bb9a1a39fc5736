#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: retirement
short_description: Replace the nodes that are due, and see their workloads whole before the next
description:
  - An initialized node is due if it meets everything in some rule. The oldest goes first.
  - A node is in flight until its machine has gone and its workloads are whole again. The step also follows, and ends,
    the flights that other runs have begun.
  - It evicts nothing. Karpenter, or M(nodeops.karpenter.termination), drains the node.
options:
  rules:
    description:
      - A list of up to 100 rules, or its text in YAML or JSON. The file C(docs/retirement.md) lists the keys.
      - An empty list takes back what O(owner) has begun. With no list, the step only follows what is in flight.
    type: raw
  scaled_pools:
    description: The pools that M(nodeops.karpenter.scaling) keeps, before it has first noted them in the ledger.
    type: list
    elements: str
    version_added: 2.0.0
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
  - nodeops.karpenter._cluster.due
"""

EXAMPLES = r"""
- name: Replace nodes that are over 30 days old, on Saturday nights
  nodeops.karpenter.retirement:
    rules:
      - name: monthly
        older_than: 30d
        window: {schedule: "0 2 * * sat", duration: 4h, time_zone: Europe/Paris}
        max_in_flight: 2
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
      description: One of C(started), C(marked), C(tainted), C(retired), C(rolled_back), C(finished),
        C(partly_written).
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
    rule:
      description: The rule that finds it due.
      type: str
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
rules:
  description: Where each rule stands.
  type: list
  elements: dict
  contains:
    name:
      description: The rule's name.
      type: str
    due:
      description: How many nodes it finds due that are not in flight.
      type: int
    in_flight:
      description: How many it has in flight.
      type: int
    window_open:
      description: Whether its window is open.
      type: bool
    next_window:
      description: When that opens next, or null.
      type: str
  returned: success
in_flight:
  description: The nodes in flight, for any cause.
  type: list
  elements: dict
  contains:
    node:
      description: The Node's name.
      type: str
    node_claim:
      description: The claim's name.
      type: str
    node_pool:
      description: The pool.
      type: str
    cause:
      description: C(retirement), C(scale-down) or C(maintenance).
      type: str
    rule:
      description: The rule, the pool of a scale-down, or the reason for a maintenance.
      type: str
    owner:
      description: Whose place it is.
      type: str
    since:
      description: When the place was taken.
      type: str
    stage:
      description: C(starting), C(replacing), C(draining), C(held), C(recovering), C(soaking), C(stalled)
        or C(called_off).
      type: str
    called_off_for:
      description: The reason for which it was called off, or null.
      type: str
    message:
      description: What its place waits for.
      type: str
    workloads:
      description: The workloads that must be whole.
      type: list
      elements: str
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
from ..module_utils._steps.retirement.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
