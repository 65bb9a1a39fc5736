#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: maintenance_round
short_description: Take a play's hosts through maintenance in rounds
description:
  - The role C(maintenance) calls it around your tasks.
  - Your own plays do not need it.
options:
  stage:
    description: How far the run has come.
    type: str
    choices: [begin, plan, take, succeeded, failed, return, end]
    required: true
  hosts:
    description: The hosts of the round.
    type: list
    elements: str
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.on_the_controller
"""

EXAMPLES = r"""
- name: Plan the rounds
  nodeops.karpenter.maintenance_round:
    stage: plan
"""

RETURN = r"""
done:
  description: The hosts that were done.
  returned: at the end of the play's last batch
  type: list
  elements: str
failed_hosts:
  description: Those that failed.
  returned: at the same time
  type: list
  elements: str
blamed:
  description: The hosts on which the role fails the play.
  returned: at the same time
  type: list
  elements: str
not_reached:
  description: Those that were not started.
  returned: at the same time
  type: list
  elements: str
"""
