#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: fleet_report
short_description: Read the fleet for the status playbook, and write its files
description:
  - It is the main task of the C(nodeops.karpenter.status) playbook. To work with the fleet in your own play, use
    M(nodeops.karpenter.node_info).
  - It reads the fleet once, writes the files that C(status_html_path), C(status_csv_path), C(status_markdown_path)
    and C(status_json_path) name, and returns only the first C(status_limit) nodes.
  - It also reads C(status_names), C(status_time_zone), the TTLs, and the variables of retirement and repair.
  - The files are written on the controller, in check mode too, and never count as a change. A relative path starts
    where Ansible was started.
attributes:
  action:
    description: It runs on the controller.
    support: full
  action_group:
    description: Takes its connection from C(group/nodeops.karpenter.k8s) in C(module_defaults).
    support: full
    membership: [nodeops.karpenter.k8s]
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.read_only
"""

EXAMPLES = r"""
- name: Write a page about one pool
  nodeops.karpenter.fleet_report:
    node_pools: [web]
  vars:
    status_html_path: web.html
"""

RETURN = r"""
nodes:
  description:
    - The first C(status_limit) nodes, troubled ones first, as M(nodeops.karpenter.node_info) describes them.
      They have the fields that the playbook shows, but no C(events), and each verdict names at most five objects.
    - The result also has that module's C(node_pools), C(verdicts), C(paused), C(server), C(context), C(time),
      C(total), C(states), C(karpenter), C(rules), C(rolls), and the first 50 of C(in_flight) and C(history).
  returned: success
  type: list
  elements: dict
cluster:
  description: The inventory host's name if C(karpenter_clusters) is set, and otherwise an empty string.
  returned: success
  type: str
cordoned:
  description: How many of the selected nodes are cordoned.
  returned: success
  type: int
lines:
  description: What the playbook prints.
  returned: success
  type: list
  elements: str
written:
  description: The paths of the files that were written.
  returned: success
  type: list
  elements: str
"""
