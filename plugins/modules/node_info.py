#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: node_info
short_description: Describe every node, and say why it is still here
description:
  - Joins Nodes and NodeClaims, and answers for each what Karpenter's cluster state would.
  - It covers Nodes that have no claim and claims that have no Node. A few paged lists serve the whole fleet.
    With a selection of up to 100 nodes, it reads only their pods.
  - Where Events or VolumeAttachments may not be listed, it does without them, and warns.
  - AWX drops a result of over 700,000 characters. On a large fleet, set O(fields) or O(limit).
options:
  limit:
    description:
      - Return only so many nodes, troubled ones first. Without it they are in order of name.
      - Blockers count as trouble only if O(fields) includes them.
    type: int
attributes:
  action_group:
    description: Takes its connection from C(group/nodeops.karpenter.k8s) in C(module_defaults).
    support: full
    membership: [nodeops.karpenter.k8s]
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.read_only
  - nodeops.karpenter._cluster.ttl
  - nodeops.karpenter._cluster.fields
"""

EXAMPLES = r"""
- name: Ask why a pool's nodes are not going away
  nodeops.karpenter.node_info:
    node_pools: [default]
    fields: [verdict, blockers]
  register: fleet

- name: Show the answers, with equal ones grouped
  ansible.builtin.debug:
    msg: "{{ fleet.verdicts | map(attribute='message') | list }}"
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
nodes:
  description: One entry for each selected Node, and for each selected NodeClaim that has none.
  type: list
  elements: dict
  contains:
    name:
      description: The Node's name once it has registered, and until then the claim's.
      type: str
    node:
      description: The Node's name, or null.
      type: str
    node_claim:
      description: The NodeClaim's name, or null.
      type: str
    node_pool:
      description: The pool's name, or null.
      type: str
    provider_id:
      description: The provider ID, or null.
      type: str
    hostname:
      description: The C(kubernetes.io/hostname) label, or else the name.
      type: str
    addresses:
      description: The Node's C(status.addresses).
      type: list
      elements: dict
    state:
      description: The first that applies of C(Deleting), C(Unmanaged), C(Rejected), C(NoNode), C(Registering),
        C(Initializing), C(NotReady), C(Tainted) and C(Ready).
      type: str
    managed:
      description: Whether it has a NodeClaim.
      type: bool
    registered:
      description: Whether the Node has the registered label. True if it is not managed.
      type: bool
    initialized:
      description: Whether the Node has the initialized label. True if it is not managed.
      type: bool
    ready:
      description: Whether the Node is Ready.
      type: bool
    deleting:
      description: Whether the claim is being deleted or its instance is terminating. With no claim, whether
        the Node is being deleted.
      type: bool
    nominated:
      description: Whether a pending pod names it in C(status.nominatedNodeName).
      type: bool
    labels:
      description: The claim's until the Node registers, then the Node's.
      type: dict
    annotations:
      description: The claim's until the Node registers, then the Node's.
      type: dict
    taints:
      description: As for labels. Startup and ephemeral taints are hidden until it initializes.
      type: list
      elements: dict
    capacity:
      description: The Node's. Until it initializes, the claim fills in what is zero or absent.
      type: dict
    allocatable:
      description: As for capacity.
      type: dict
    available:
      description: Allocatable less the pods' requests. It can be negative.
      type: dict
    pod_requests:
      description: The sum over the pods that have not finished, as exact Kubernetes quantities.
      type: dict
    pod_limits:
      description: The same for limits.
      type: dict
    daemonset_requests:
      description: The DaemonSets' share of the requests.
      type: dict
    daemonset_limits:
      description: The DaemonSets' share of the limits.
      type: dict
    host_ports:
      description: Each with C(ip), C(port), C(protocol) and C(pod).
      type: list
      elements: dict
    volumes:
      description: Maps each CSI driver to the volumes C(used) and the CSINode's C(limit), which is null
        if there is none.
      type: dict
    pods:
      description: Every pod bound to it, as C(namespace/name).
      type: list
      elements: str
    reschedulable_pods:
      description: The pods that would need another node.
      type: list
      elements: str
    capacity_type:
      description: The capacity type label, or null.
      type: str
    conditions:
      description: The claim's conditions.
      type: list
      elements: dict
    ttl_left:
      description: Seconds left to register, by O(ttl) and O(pool_ttls). Null if that clock is not running.
      type: int
    disruptable:
      description: Whether it has no blocker. Budgets are answered separately.
      type: bool
    blockers:
      description: All that apply, each with C(reason), C(object) and C(message). The reasons are C(NotManaged),
        C(NoNode), C(NotInitialized), C(Deleting), C(Nominated), C(NodeDoNotDisrupt), C(NoNodePoolLabel),
        C(PodDoNotDisrupt) and C(PodDisruptionBudget).
      type: list
      elements: dict
    held_by_budget:
      description: Whether it is initialized and untainted, and its pool allows no further disruption
        now.
      type: bool
    created:
      description: When the claim was created, or the Node if it has no claim.
      type: str
    expires:
      description: When Karpenter deletes it for its C(expireAfter). Null for a claim that no controller
        looks after.
      type: str
    instance_type:
      description: The instance type label, or null.
      type: str
    zone:
      description: The zone label, or null.
      type: str
    cordoned:
      description: Whether the Node is marked unschedulable.
      type: bool
    drifted:
      description: The C(reason) of the drift and C(since) when, or null.
      type: dict
    reservation_ended:
      description: The C(time) and the C(reservationID) that M(nodeops.karpenter.capacity_type) recorded,
        or null.
      type: dict
    events:
      description: Karpenter's latest Event for each reason, the newest first, with C(reason), C(message)
        and C(time).
      type: list
      elements: dict
    paused:
      description: The pause that holds it, with C(reason), C(since), C(until), C(by) and C(cluster),
        or null.
      type: dict
    verdict:
      description: Why it is still here, with C(reason), C(message), C(objects), C(since) and C(until),
        and the C(cause) that it shares with others. The file C(docs/status.md) lists the reasons. Each
        object is named as C(Kind/name) or C(Kind/namespace/name).
      type: dict
    retirement:
      description: Only for a node that O(retirement_rules) finds due. It has C(rule), and the C(reason),
        C(message) and C(until) of its wait. The reason is null if it would go now.
      type: dict
    repair:
      description: Only for a node that O(repair) finds broken. It has the C(fault), and the C(reason)
        and C(message) of its wait. The reason is null if it would go now.
      type: dict
  returned: success
node_pools:
  description: Each pool, or those in O(node_pools). With O(names) or O(label_selectors), those of the
    selected nodes. The figures are always for the whole pool.
  type: list
  elements: dict
  contains:
    name:
      description: The pool's name.
      type: str
    exists:
      description: False for a pool that only its claims' labels name.
      type: bool
    health:
      description: The status of C(NodeRegistrationHealthy), which is C(True), C(False) or C(Unknown).
      type: str
    health_reason:
      description: That condition's reason.
      type: str
    nodes:
      description: Its managed nodes, in any state.
      type: int
    ready:
      description: Those whose Node is Ready.
      type: int
    initialized:
      description: Those that percentage budgets are taken of.
      type: int
    disrupting:
      description: Those that are out of service, being tainted, not Ready, deleting or in flight.
      type: int
    allowed:
      description: Maps each disruption reason to how many more nodes may be tainted now. Null means no
        limit.
      type: dict
    message:
      description: Why, for the reason C(Requested).
      type: str
    budgets:
      description: Each budget as the NodePool has it, with C(active), C(allowed) and C(message).
      type: list
      elements: dict
  returned: success
verdicts:
  description: If O(fields) has C(verdict), equal verdicts in groups, the most pressing first.
  type: list
  elements: dict
  contains:
    reason:
      description: The verdict.
      type: str
    cause:
      description: What its nodes have in common, or null for the rest of a verdict's nodes.
      type: str
    count:
      description: How many nodes, whatever O(limit) is.
      type: int
    message:
      description: The same in a sentence.
      type: str
    nodes:
      description: The first five.
      type: list
      elements: str
  returned: success
karpenter:
  description: With the verdicts, whether Karpenter is C(running), C(down), C(absent) or C(unknown).
  type: str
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
rolls:
  description: With the verdicts, the rolls that have begun and not ended.
  type: list
  elements: dict
  contains:
    owner:
      description: The roll's name.
      type: str
    began:
      description: When it began.
      type: str
    done:
      description: How many nodes it has replaced.
      type: int
    total:
      description: How many it has in all.
      type: int
  returned: success
history:
  description: With the verdicts, the latest removals, pauses and maintenances, the newest first, up to
    O(limit).
  type: list
  elements: dict
  contains:
    time:
      description: When.
      type: str
    user:
      description: Who, as the API server knows them.
      type: str
    action:
      description: What was done.
      type: str
    reason:
      description: Why.
      type: str
    node_pool:
      description: The pool, or null.
      type: str
    node_claim:
      description: The claim, or null.
      type: str
    node:
      description: The Node, or null.
      type: str
    provider_id:
      description: The provider ID, or null.
      type: str
  returned: success
time:
  description: The API server's clock when the fleet was read.
  type: str
  returned: success
total:
  description: How many nodes were selected, before O(limit).
  type: int
  returned: success
states:
  description: How many of those are in each RV(nodes[].state).
  type: dict
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.node_info.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
