#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: launch
short_description: Hand out the NodeClaims that need a machine, and record their launches
description:
  - For each selected claim that has no provider ID and is not being deleted, adds the termination finalizer, marks
    the attempt in the annotation C(nodeops.karpenter/launch), and then returns the claim in RV(to_launch).
  - Your own tasks make the machines, and report back through O(launched) and O(launch_errors). The role
    C(nodeops.karpenter.machines) does all of this.
  - It needs a selection, and writes nothing to a claim that a controller looks after.
options:
  launched:
    description:
      - Maps a claim's uid to its machine's provider ID. Records that and C(Launched=True), and ends the attempt.
      - A provider ID is never overwritten, and never given to two claims. Either is an error.
      - With O(hosts), an empty provider ID stands for C(ansible://HOST).
    type: dict
  retry_hosts:
    description: The servers whose failures are to be forgotten.
    type: list
    elements: str
    version_added: 2.0.0
  launch_errors:
    description: Maps a claim's uid to a message. Records C(Launched=Unknown), C(LaunchFailed), and ends the attempt.
    type: dict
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
- name: Ask which claims need a machine
  nodeops.karpenter.launch:
    node_pools: [metal]
  register: wanted

- name: Make each machine, with a program that prints its provider ID
  ansible.builtin.command:
    argv: [/usr/local/bin/make-machine, "{{ item.uid }}"]
  loop: "{{ wanted.to_launch }}"
  register: made
  changed_when: true

- name: Record each launch
  nodeops.karpenter.launch:
    node_pools: [metal]
    uids: ["{{ item.item.uid }}"]
    launched: "{{ {item.item.uid: item.stdout} }}"
  loop: "{{ made.results }}"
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
      description: One of C(started), C(launched), C(launch_failed), C(marked_waiting), C(host_retried),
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
to_launch:
  description: The claims that need a machine.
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
    labels:
      description: The claim's labels.
      type: dict
    requirements:
      description: Its requirements.
      type: list
      elements: dict
    resources:
      description: The resources that it asks for.
      type: dict
    taints:
      description: Its taints.
      type: list
      elements: dict
  returned: success
to_terminate:
  description: The reported launches whose claim has gone meanwhile. Nothing else will terminate them.
  type: list
  elements: dict
  contains:
    uid:
      description: The claim's uid.
      type: str
    provider_id:
      description: The machine's provider ID, or null.
      type: str
  returned: success
hosts_out_of_use:
  description: With O(hosts), the servers that have failed twice in a row.
  type: list
  elements: str
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.launch import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
