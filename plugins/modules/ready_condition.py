#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: ready_condition
short_description: Mirror each Node's readiness onto its NodeClaim
description:
  - Sets the claim's C(NodeReady) to Unknown from when it has a Node until it has initialized, and after that to True
    or False as its Node is Ready or not. On a registered claim that has lost its Node, it is Unknown, with the reason
    C(NodeNotFound).
  - Nodes that are being deleted, or lack a provider ID or the pool label, are skipped. So are, with a warning, Nodes
    with no claim, claims with several Nodes, and claims whose Node belongs to another.
options:
  roll_up:
    description:
      - Also recompute the claim's C(Ready) with C(NodeReady) among its dependents, as KAITO does.
      - Leave it off beside Karpenter, which would undo it.
    type: bool
    default: false
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.step
"""

EXAMPLES = r"""
- name: Set NodeReady on every claim
  nodeops.karpenter.ready_condition:

- name: Make Ready follow the Node on KAITO's claims
  nodeops.karpenter.ready_condition:
    label_selectors: [kaito.sh/workspace]
    roll_up: true
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(mirrored) and, where only C(Ready) changed, C(rolled_up). The notes describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.ready_condition import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
