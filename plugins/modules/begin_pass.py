#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: begin_pass
short_description: Check the variables of a playbook's run
description:
  - It is the first task of this collection's playbooks. It fails on a mistyped or bad variable, on a task file that
    cannot be loaded, and on an approved plan that does not fit, before anything is written.
  - The roles check their own variables, so your own plays do not need it.
version_added: 1.1.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.on_the_controller
"""

EXAMPLES = r"""
- name: Stop on a mistyped variable
  nodeops.karpenter.begin_pass:
"""
