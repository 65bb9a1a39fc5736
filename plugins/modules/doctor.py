#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: doctor
short_description: Say what would go wrong later
description:
  - It looks at the account's permissions, at Karpenter's Lease, and at the budgets, limits and PDBs that a roll
    would meet.
  - It returns findings, and does not fail on them. The playbook C(nodeops.karpenter.doctor) prints them, and fails
    on an error.
options:
  node_pools:
    description: Look only at these pools.
    type: list
    elements: str
  retirement_rules:
    description: Rules as for O(nodeops.karpenter.retirement#module:rules), to hold the pools against.
    type: raw
  jobs:
    description:
      - What the account must be able to do beside reading, out of V(pass), V(termination), V(scaling), V(maintenance)
        and V(pause).
    type: list
    elements: str
    default: [pass]
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.read_only
"""

EXAMPLES = r"""
- name: Ask whether this account could patch nodes, and what would hold a drain
  nodeops.karpenter.doctor:
    jobs: [pass, maintenance]
  register: examined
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
findings:
  description: What would go wrong, the errors first.
  type: list
  elements: dict
  contains:
    severity:
      description: C(error) or C(warning).
      type: str
    code:
      description: The kind of finding. The file C(docs/doctor.md) lists them.
      type: str
    objects:
      description: The objects or the permissions that it is about.
      type: list
      elements: str
    message:
      description: What is wrong.
      type: str
    cure:
      description: What to do.
      type: str
  returned: success
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.doctor.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
