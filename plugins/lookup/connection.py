# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: connection
short_description: Gather the karpenter_* connection variables into module options
description:
  - It gives the modules of C(kubernetes.core) the connection that this collection's modules take by themselves.
  - Each connection option of M(nodeops.karpenter.node_info) has a variable with C(karpenter_) before its name, such
    as C(karpenter_kubeconfig), C(karpenter_context), C(karpenter_host) or C(karpenter_concurrency).
  - Relative paths are taken from where Ansible was started.
  - A variable whose value refers to an undefined variable is an error. So is an empty one that names the cluster.
  - If C(karpenter_clusters) is set, a host that names no cluster is an error, so that it cannot act on the default one.
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: List the Nodes of the cluster that the roles reach
  kubernetes.core.k8s_info:
    kind: Node
  module_defaults:
    group/kubernetes.core.k8s: "{{ lookup('nodeops.karpenter.connection') }}"
"""

RETURN = r"""
_raw:
  description: One mapping of module options.
  type: list
  elements: dict
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._common.errors import Failure
from ..plugin_utils._pass.settings import Settings
from ..plugin_utils._pass.variables import Variables


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[dict[str, Any]]:
        try:
            return [Settings(Variables(self._templar, variables)).connection()]
        except Failure as failure:
            raise AnsibleLookupError(str(failure)) from None
