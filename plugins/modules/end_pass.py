#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: end_pass
short_description: Fail the play if a step of the pass has failed
description:
  - A step of a role that fails stops no later one. This task ends the playbook, and each role that has several steps.
  - Your own plays do not need it.
version_added: 2.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.on_the_controller
"""

EXAMPLES = r"""
- name: Fail if a step failed
  nodeops.karpenter.end_pass:
"""
