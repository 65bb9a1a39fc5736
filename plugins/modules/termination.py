#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: termination
short_description: Drain the machines that are leaving, and release them once they are terminated
description:
  - Adds the termination finalizer to every selected claim. A machine is leaving when its claim or its Node is being
    deleted, and each run takes it as far as it can go.
  - It taints and cordons the Node, evicts its pods by Karpenter's rules, waits for its volumes to detach, and then
    returns the machine in RV(to_terminate). Once you report it in O(terminated), it deletes the Node and removes the
    finalizers.
  - A machine whose provider ID another machine has too is never handed over. Its stale objects are released.
  - It needs a selection, and writes nothing to a claim that a controller looks after, or to its Node.
  - It needs the permissions of the overlay C(deploy/kubernetes/termination).
options:
  terminated:
    description: The uids of machines that you have terminated. Each is released only if it has been drained.
    type: list
    elements: str
  wait:
    description:
      - Keep going for up to this long while any machine is draining or waiting for volumes, and try refused evictions
        again. Without it, a run never waits.
      - A drain takes at least five seconds, so without O(wait) it takes at least two runs.
    type: str
  run:
    description:
      - Names the caller's run. A server in O(hosts) that this run was given to switch off goes to no other claim until
        the run has reported back, or O(launch_timeout) has passed.
    type: str
    version_added: 2.0.0
  run_has_ended:
    description: Whether O(run) has no terminate file running any more. Nothing further is handed to it.
    type: bool
    default: false
    version_added: 2.0.0
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.step
  - nodeops.karpenter._cluster.uids
  - nodeops.karpenter._cluster.hosts
"""

EXAMPLES = r"""
- name: Drain the machines that are leaving
  nodeops.karpenter.termination:
    node_pools: [metal]
    wait: 2m
  register: leaving

- name: Switch each of them off
  ansible.builtin.command:
    argv: [/usr/local/bin/switch-off, "{{ item.provider_id }}"]
  loop: "{{ leaving.to_terminate }}"
  changed_when: true

- name: Release them
  nodeops.karpenter.termination:
    node_pools: [metal]
    terminated: "{{ leaving.to_terminate | map(attribute='uid') | list }}"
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
      description: One of C(finalizer_added), C(closed), C(evicted), C(pod_deleted), C(advanced), C(handed_over),
        C(fenced), C(node_deleted), C(released), C(partly_written).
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
    since:
      description: When it began to leave.
      type: str
    objects:
      description: Up to 20 of the pods, PDBs or volumes that hold it.
      type: list
      elements: str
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
to_terminate:
  description: The drained machines.
  type: list
  elements: dict
  contains:
    node_claim:
      description: The claim's name, or null.
      type: str
    uid:
      description: The claim's uid, by which you report back.
      type: str
    node_pool:
      description: The pool, or null.
      type: str
    host:
      description: Its server out of O(hosts), or null.
      type: str
    node:
      description: The Node's name, or null.
      type: str
    provider_id:
      description: The provider ID, or null.
      type: str
    addresses:
      description: The Node's addresses.
      type: list
      elements: dict
    reason:
      description: Why it leaves.
      type: str
  returned: success
leaving:
  description: The selected machines that are leaving, by pool.
  type: list
  elements: dict
  contains:
    node_pool:
      description: The pool.
      type: str
    count:
      description: How many.
      type: int
    seconds:
      description: For how long the first of them has been.
      type: int
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.termination.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
