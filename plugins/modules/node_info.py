#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: node_info
short_description: Describe every node, and what keeps it from being disrupted
description:
  - Joins Nodes and NodeClaims by provider ID, and answers for each what Karpenter's cluster state would.
  - It covers Nodes that have no claim and claims that have no Node. A few paged lists serve the whole fleet.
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
  - nodeops.karpenter._cluster.read_only
  - nodeops.karpenter._cluster.ttl
  - nodeops.karpenter._cluster.fields
"""

EXAMPLES = r"""
- name: Ask why a pool's nodes are not going away
  nodeops.karpenter.node_info:
    node_pools: [default]
    fields: [blockers, held_by_budget]
  register: fleet

- name: Show the blocked ones
  ansible.builtin.debug:
    msg: "{{ fleet.nodes | selectattr('blockers') | list }}"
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
        C(NoNode),
        C(NotInitialized), C(Deleting), C(Nominated), C(NodeDoNotDisrupt), C(NoNodePoolLabel), C(PodDoNotDisrupt)
        and C(PodDisruptionBudget).
      type: list
      elements: dict
    held_by_budget:
      description: Whether it is initialized and untainted, and its pool allows no further disruption now.
      type: bool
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
total:
  description: How many nodes were selected, before O(limit).
  returned: success
  type: int
states:
  description: How many of those are in each RV(nodes[].state).
  returned: success
  type: dict
"""

from ..module_utils._runner import run_step
from ..module_utils._steps import node_info


def main() -> None:
    run_step(
        node_info.Options.parse,
        node_info.plan,
        {
            "ttl": {"type": "str", "default": "15m"},
            "pool_ttls": {"type": "dict"},
            "fields": {"type": "list", "elements": "str"},
            "limit": {"type": "int"},
        },
        read_only=True,
    )


if __name__ == "__main__":
    main()
