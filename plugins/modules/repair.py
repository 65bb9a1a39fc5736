#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: repair
short_description: Delete the claims of nodes that have been broken for too long
description:
  - Deletes an initialized claim whose Node has had one of the O(conditions) for its TTL, or has been gone for
    O(missing_node_ttl). Each deletion leaves an Event.
  - It evicts nothing. Karpenter, or M(nodeops.karpenter.termination), drains the node, so a claim that lacks the
    termination finalizer is never deleted.
  - A pause, and do-not-disrupt on the Node, hold it back. Budgets and pods do not, since the node is broken already.
options:
  conditions:
    description: A list of up to 100 Node conditions, each with C(type), C(status) and C(ttl), or its text in YAML or
      JSON.
    type: raw
  missing_node_ttl:
    description: Also delete a claim whose C(NodeReady) has said C(NodeNotFound) for this long.
      M(nodeops.karpenter.ready_condition) sets that.
    type: str
  max_unhealthy:
    description:
      - If more of a pool's initialized nodes than this are unhealthy, none is repaired. It is a number, or a
        percentage that is rounded up.
      - A node counts if it has one of the O(conditions), is not Ready, or has lost its Node, however briefly, and even
        if it is already leaving.
    type: str
    default: 20%
  drain_timeout:
    description: After this long, the drain of a repaired node stops honouring PDBs and do-not-disrupt.
    type: str
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.step
"""

EXAMPLES = r"""
- name: Replace nodes that are unreachable, deadlocked or gone
  nodeops.karpenter.repair:
    conditions:
      - {type: Ready, status: Unknown, ttl: 15m}
      - {type: KernelDeadlock, status: "True", ttl: 5m}
    missing_node_ttl: 10m
    drain_timeout: 10m
"""

RETURN = r"""
changes:
  description: >-
    The actions are C(repaired), for the reason C(NodeUnhealthy) or C(NodeNotFound), and C(deadline_set). The notes
    describe the entries.
  returned: unless the options were refused
  type: list
  elements: dict
waiting:
  description: >-
    The reasons are C(TooManyUnhealthy), C(WithinTTL), C(Paused), C(NodeDoNotDisrupt), C(ProviderIDInUse),
    C(ProviderIDCaseDiffers), C(NodeHasJoined) and C(NoTerminationFinalizer).
  returned: unless the options were refused
  type: list
  elements: dict
"""

from ..module_utils._ansible.module import run_step
from ..module_utils._steps.repair.step import STEP


def main() -> None:
    run_step(STEP)


if __name__ == "__main__":
    main()
