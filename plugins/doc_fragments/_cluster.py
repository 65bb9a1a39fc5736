# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - Python 3.10 or later
  - The Python libraries C(kubernetes), C(durationpy), C(jsonpatch) and C(cronsim)
options:
  kubeconfig:
    description:
      - The path of a kubeconfig, or its content. Also read from E(K8S_AUTH_KUBECONFIG).
      - With no connection option, E(KUBECONFIG) is tried, then C(~/.kube/config), then the pod's service account.
      - While E(K8S_AUTH_HOST) is set, a task that sets O(kubeconfig), O(context) or a different O(host) ignores all
        C(K8S_AUTH_*) variables, since they describe another cluster.
    type: raw
  context:
    description: The kubeconfig context to use in place of the current one. Also read from E(K8S_AUTH_CONTEXT).
    type: str
  host:
    description:
      - The URL of the API server. Also read from E(K8S_AUTH_HOST).
      - It is never sent the credentials of the default kubeconfig or of the pod. Give it O(api_key), O(client_cert),
        O(kubeconfig) or O(context).
    type: str
  api_key:
    description: A bearer token. Also read from E(K8S_AUTH_API_KEY).
    type: str
  validate_certs:
    description:
      - Whether to verify the server's certificate. It is verified unless this or the kubeconfig says otherwise.
      - Also read from E(K8S_AUTH_VALIDATE_CERTS) and E(K8S_AUTH_VERIFY_SSL).
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The path of the cluster's CA certificate. Also read from E(K8S_AUTH_CA_CERT) and
      E(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: The path of a client certificate. Also read from E(K8S_AUTH_CLIENT_CERT) and E(K8S_AUTH_CERT_FILE).
    type: path
    aliases: [cert_file]
  client_key:
    description: The path of the client certificate's key. Also read from E(K8S_AUTH_CLIENT_KEY) and
      E(K8S_AUTH_KEY_FILE).
    type: path
    aliases: [key_file]
  proxy:
    description: The URL of an HTTP proxy, with any user name and password in it. Also read from E(K8S_AUTH_PROXY).
    type: str
  no_proxy:
    description: Hosts that bypass the proxy, separated by commas. Also read from E(K8S_AUTH_NO_PROXY).
    type: str
  impersonate_user:
    description: The user to act as.
    type: str
  impersonate_groups:
    description: The groups to act as.
    type: list
    elements: str
  request_timeout:
    description: How long to wait for the server to answer one request, as a Go duration.
    type: str
    default: 30s
  concurrency:
    description: How many writes may be in flight at once, from 1 to 64.
    type: int
    default: 8
  names:
    description:
      - Select by the name of a Node or of a NodeClaim. A name that matches nothing gets a warning.
      - Where several of O(names), O(node_pools) and O(label_selectors) are given, all must match. An empty list
        selects nothing.
    type: list
    elements: str
  node_pools:
    description: Select by the C(karpenter.sh/nodepool) label.
    type: list
    elements: str
  label_selectors:
    description:
      - Select by Kubernetes label selectors, which must all match. Together they may hold 4096 characters.
      - They are matched against the NodeClaim. M(nodeops.karpenter.disruption_taint), M(nodeops.karpenter.node_info)
        and the inventory match the Node where there is one.
    type: list
    elements: str
"""

    STEP = r"""
options: {}
attributes:
  check_mode:
    description: Says what would change, and writes nothing.
    support: full
  diff_mode:
    description: Shows each label, taint and condition that changes, for up to 200 writes.
    support: full
  action_group:
    description: Takes its connection from C(group/nodeops.karpenter.k8s) in C(module_defaults).
    support: full
    membership: [nodeops.karpenter.k8s]
"""

    READ_ONLY = r"""
options: {}
attributes:
  check_mode:
    description: Only reads, so it runs the same in check mode.
    support: full
  diff_mode:
    description: Changes nothing, so there is no diff.
    support: N/A
"""

    DEFER = r"""
options:
  defer_to_karpenter:
    description:
      - Before the first write, look for a live C(karpenter-leader-election) Lease in any namespace, and stand back
        if there is one.
      - Where Leases may not be read, the module warns and goes on.
    type: bool
    default: true
"""

    TTL = r"""
options:
  ttl:
    description:
      - How long a NodeClaim has to register, as a Go duration such as V(90s), V(15m) or V(1h30m).
      - It counts from the last transition of C(Registered), or from creation if that is absent.
      - A running Karpenter deletes at 15 minutes itself, so beside it this can only be shortened.
    type: str
    default: 15m
  pool_ttls:
    description: Maps a pool's name to its own O(ttl). A key that is no pool gets a warning.
    type: dict
"""

    FIELDS = r"""
options:
  fields:
    description:
      - The fields to give for each node, out of those that M(nodeops.karpenter.node_info) returns. The default is
        all of them, and C(name) is always given.
      - Pods, PodDisruptionBudgets and storage are read only if a field needs them.
    type: list
    elements: str
"""
