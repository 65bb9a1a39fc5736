#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: ready_condition
short_description: Mirror each Node's readiness onto its NodeClaim
description:
  - Sets the claim's C(NodeReady) to Unknown until it has initialized, and after that to True or False as its Node is
    Ready or not. If the Node disappears, it goes back to Unknown.
  - Nodes that are being deleted, or lack a provider ID or the pool label, are skipped. So are, with a warning, Nodes
    and claims that do not pair one to one.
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
counts:
  description: How many objects are C(changed), C(waiting), in C(errors) and C(unchanged). Always exact.
  returned: unless the options were refused
  type: dict
  sample: {changed: 2, waiting: 1, errors: 0, unchanged: 997}
changes:
  description:
    - What changed, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(action), C(reason) and
      C(message).
    - The actions are C(mirrored) and, where only C(Ready) changed, C(rolled_up).
  returned: with RV(counts)
  type: list
  elements: dict
  sample: [{kind: NodeClaim, name: default-x7k2p, action: mirrored, reason: NodeNotReady}]
waiting:
  description:
    - What waits and why, for up to 200 objects, each with C(kind), C(name), C(node_pool), C(reason) and C(message).
    - Nothing waits in this step.
  returned: with RV(counts)
  type: list
  elements: dict
errors:
  description: The objects that could not be written, in the form of RV(waiting). Any entry fails the task.
  returned: with RV(counts)
  type: list
  elements: dict
totals:
  description: The exact C(count) of changes by C(action), C(reason), C(node_pool) and C(capacity_type).
  returned: with RV(counts)
  type: list
  elements: dict
waiting_totals:
  description: The exact C(count) of waiting objects by C(reason) and C(node_pool).
  returned: with RV(counts)
  type: list
  elements: dict
truncated:
  description: Whether one of the three lists stops short.
  returned: with RV(counts)
  type: bool
"""

from ..module_utils._runner import run_step
from ..module_utils._steps import ready_condition


def main() -> None:
    run_step(ready_condition.Options.parse, ready_condition.plan, {"roll_up": {"type": "bool", "default": False}})


if __name__ == "__main__":
    main()
