# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: connection
short_description: Gather the karpenter_* connection variables into module options
description:
  - The roles and playbooks pass what this returns to every module.
  - Each connection option of M(nodeops.karpenter.node_info) has a variable with C(karpenter_) before its name, such
    as C(karpenter_kubeconfig), C(karpenter_context), C(karpenter_host) or C(karpenter_concurrency).
  - Blank variables are left out, and relative paths are taken from where Ansible was started.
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

import os
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._cluster import connect
from ..plugin_utils._settings import is_unset, setting

_NAMES_A_CLUSTER = {"kubeconfig", "context", "host"}


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[dict[str, Any]]:
        def read(name: str) -> Any:
            return self._templar.template(variables.get(f"karpenter_{name}"))

        given = {option: read(option) for option in connect.OPTIONS}
        options = {
            option: setting(value, kind="path" if option in connect.FILES else "text")
            for option, value in given.items()
            if not is_unset(value)
        }
        if not is_unset(read("clusters")) and not options.keys() & _NAMES_A_CLUSTER:
            raise AnsibleLookupError(
                f"{variables['inventory_hostname']} names no cluster. Give each host in karpenter_clusters its own "
                "karpenter_context, karpenter_kubeconfig or karpenter_host."
            )
        kubeconfig = options.get("kubeconfig") or _relative_kubeconfig_of_environment(options)
        if kubeconfig and not connect.is_inline(kubeconfig):
            options["kubeconfig"] = os.pathsep.join(connect.absolute_paths(kubeconfig))
        return [options]


def _relative_kubeconfig_of_environment(options: dict[str, Any]) -> str | None:
    """Modules run in the playbook's folder, where a relative KUBECONFIG would not be found."""
    if "host" in options or os.environ.get("K8S_AUTH_HOST"):
        return None
    kubeconfig = os.environ.get("K8S_AUTH_KUBECONFIG") or os.environ.get("KUBECONFIG", "")
    return kubeconfig if any(path and not os.path.isabs(path) for path in kubeconfig.split(os.pathsep)) else None
