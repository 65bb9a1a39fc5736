# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: connection
short_description: Gather the karpenter_* connection variables into module options
description:
  - It gives your own tasks the connection that the roles and playbooks use.
  - Each connection option of M(nodeops.karpenter.node_info) has a variable with C(karpenter_) before its name, such
    as C(karpenter_kubeconfig), C(karpenter_context), C(karpenter_host) or C(karpenter_concurrency).
  - Blank variables are left out, and relative paths are taken from where Ansible was started.
  - A variable whose value refers to an undefined variable is an error. So is a credential beside a blank server.
  - If C(karpenter_clusters) is set, a host that names no cluster is an error, so that it cannot act on the default one.
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Reach the cluster that the roles reach
  nodeops.karpenter.node_info:
  module_defaults:
    group/nodeops.karpenter.k8s: "{{ lookup('nodeops.karpenter.connection') }}"
"""

RETURN = r"""
_raw:
  description: One mapping of module options.
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils import _connection
from ..plugin_utils._variables import Variables


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[dict[str, Any]]:
        return [_connection.options(Variables(self._templar, variables))]
