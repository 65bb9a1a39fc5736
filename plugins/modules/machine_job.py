#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: machine_job
short_description: Keep the books on one run of a launch or terminate file
description:
  - The role C(machines) calls it around each of your task files.
  - Your own plays do not need it.
options:
  stage:
    description: How far the job has come.
    type: str
    choices: [queue, begin, succeed, fail, close]
    required: true
  job:
    description: The job, as a step of the role has handed it out.
    type: dict
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.on_the_controller
"""

EXAMPLES = r"""
- name: See what has become of the machines
  nodeops.karpenter.machine_job:
    stage: close
"""
