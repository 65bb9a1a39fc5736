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
nodes:
  description: One entry for each selected Node, and for each selected NodeClaim that has none.
  returned: success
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
      description: Whether the claim is being deleted or its instance is terminating. With no claim, whether the Node
        is being deleted.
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
      description: Maps each CSI driver to the volumes C(used) and the CSINode's C(limit), which is null if there is
        none.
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
      description: Whether it is initialized and untainted, and its pool allows no further disruption now.
      type: bool
    created:
      description: >-
        When the claim was created, or the Node if it has no claim.
      type: str
      version_added: 1.1.0
    expires:
      description: >-
        When the claim's C(expireAfter) runs out, or null.
      type: str
      version_added: 1.1.0
    instance_type:
      description: >-
        The instance type label, or null.
      type: str
      version_added: 1.1.0
    zone:
      description: >-
        The zone label, or null.
      type: str
      version_added: 1.1.0
    cordoned:
      description: >-
        Whether the Node is marked unschedulable.
      type: bool
      version_added: 1.1.0
    drifted:
      description: >-
        The C(reason) of the drift and C(since) when, or null.
      type: dict
      version_added: 1.1.0
    reservation_ended:
      description: >-
        The C(time) and the C(reservationID) that M(nodeops.karpenter.capacity_type) recorded, or null.
      type: dict
      version_added: 1.1.0
    events:
      description: >-
        Karpenter's latest Event for each reason, the newest first, with C(reason), C(message) and C(time).
      type: list
      elements: dict
      version_added: 1.1.0
    paused:
      description: >-
        The pause that holds it, with C(reason), C(until) and C(cluster), or null.
      type: dict
      version_added: 1.1.0
    verdict:
      description: >-
        Why it is still here, with C(reason), C(message), C(objects), C(since) and C(until). The reason is the first
        that applies of C(Draining), C(AwaitingVolumeDetachment), C(AwaitingTermination), C(NotManaged), C(NodeLost),
        C(Starting), C(Blocked), C(ConsolidationDisabled), C(InUse), C(HeldByBudget), C(NoRoomForReplacement) and
        C(Eligible). Up to 50 objects are named, each as C(Kind/name) or C(Kind/namespace/name).
      type: dict
      version_added: 1.1.0
    retirement:
      description: >-
        Only for a node that O(retirement_rules) finds due. It has C(rule), and the C(reason), C(message) and C(until)
        of its wait. The reason is null if it would go now.
      type: dict
      version_added: 1.1.0
node_pools:
  description:
    - Each pool, or those in O(node_pools). With O(names) or O(label_selectors), those of the selected nodes.
    - The figures are always for the whole pool.
  returned: success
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
      description: The initialized ones that are tainted, not Ready or deleting.
      type: int
    allowed:
      description: Maps each disruption reason to how many more nodes may be tainted now. Null means no limit.
      type: dict
    message:
      description: Why, for the reason C(Requested).
      type: str
    budgets:
      description: Each budget as the NodePool has it, with C(active), C(allowed) and C(message).
      type: list
      elements: dict
verdicts:
  description: >-
    Equal verdicts in groups, the most pressing first, with C(reason), C(count), C(message) and the first five C(nodes).
    It covers every selected node, whatever O(limit) is.
  returned: if O(fields) has C(verdict)
  type: list
  elements: dict
paused:
  description: >-
    The pauses that are on, with C(node_pool), C(cluster), C(reason) and C(until).
  returned: success
  type: list
  elements: dict
server:
  description: >-
    The API server that was reached.
  returned: always
  type: str
context:
  description: >-
    The kubeconfig context, or an empty string if none was used.
  returned: always
  type: str
time:
  description: >-
    The API server's clock when the fleet was read.
  returned: success
  type: str
total:
  description: How many nodes were selected, before O(limit).
  returned: success
  type: int
states:
  description: How many of those are in each RV(nodes[].state).
  returned: success
  type: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.node_info.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
