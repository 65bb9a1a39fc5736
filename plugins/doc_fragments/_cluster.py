# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - Python 3.10 or later
  - The Python libraries C(kubernetes), C(jsonpatch), C(durationpy) and C(cronsim)
notes:
  - Each connection option, and C(node_pools), C(node_classes), C(controlled_node_classes) and C(accept), can also come
    from a variable with C(karpenter_) before its name. The task's own options win.
  - An empty string is an error in an option that names the cluster, narrows the step or sets a limit.
options:
  kubeconfig:
    description:
      - The path of a kubeconfig, or its content. Also read from E(K8S_AUTH_KUBECONFIG).
      - With no connection option, the C(K8S_AUTH_*) variables are tried, then E(KUBECONFIG) or C(~/.kube/config),
        then the pod's service account. Several files are merged as kubectl merges them.
      - A task that names its own O(kubeconfig), O(context) or O(host) takes no credential from the C(K8S_AUTH_*)
        variables, unless they name the same one. A task's own credential is refused if only they name the server.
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
    description: A bearer token. Also read from E(K8S_AUTH_API_KEY). Beside an empty host, it is an error.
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
    description:
      - The URL of a proxy, with any user name and password in it. Also read from E(K8S_AUTH_PROXY).
      - It comes before the kubeconfig's C(proxy-url), which comes before E(HTTPS_PROXY).
    type: str
  no_proxy:
    description: Hosts that bypass the proxy, separated by commas. Also read from E(K8S_AUTH_NO_PROXY).
    type: str
  impersonate_user:
    description: The user to act as, in place of the kubeconfig's C(as). Also read from E(K8S_AUTH_IMPERSONATE_USER).
    type: str
    version_added: 1.1.0
  impersonate_groups:
    description: That user's groups, in place of C(as-groups). Also read from E(K8S_AUTH_IMPERSONATE_GROUPS).
    type: list
    elements: str
    version_added: 1.1.0
  request_timeout:
    description: How long to wait for one whole reply, or for one run of a credential plugin.
    type: str
    default: 30s
  concurrency:
    description: How many writes may be in flight at once, from 1 to 64.
    type: int
    default: 8
"""

    SELECTION = r"""
options:
  names:
    description:
      - Select by the name of a Node or of a NodeClaim. A name that matches nothing gets a warning.
      - Where several of O(names), O(node_pools) and O(label_selectors) are given, all must match. An empty list
        selects nothing.
    type: list
    elements: str
  node_pools:
    description: Select by the C(karpenter.sh/nodepool) label. A name that looks like a mistyped pool is an error.
    type: list
    elements: str
  label_selectors:
    description:
      - Select by Kubernetes label selectors, which must all match. Together they may hold 4096 characters.
      - They are matched against the NodeClaim. M(nodeops.karpenter.disruption_taint), M(nodeops.karpenter.retirement),
        M(nodeops.karpenter.node_info) and the inventory match the Node where there is one.
    type: list
    elements: str
"""

    CLASSES = r"""
options:
  node_classes:
    description:
      - Work only on the claims of these node classes, each written as C(Kind) or C(group/Kind), in any letter case.
        A Node with no claim has the class of its pool.
      - It only narrows, and does not count as a selection where one is required.
    type: list
    elements: str
"""

    CONTROL = r"""
options:
  controlled_node_classes:
    description:
      - The node classes whose claims a controller looks after. Without it, Karpenter's leader Lease makes every claim
        controlled, even when it has lapsed.
      - A claim that has C(karpenter.sh/nodepool-hash), or is of the group C(eks.amazonaws.com), C(karpenter.azure.com)
        or C(kaito.sh), is always controlled.
      - An entry that is the class of no claim and no pool is an error.
    type: list
    elements: str
"""

    ACCEPT = r"""
options:
  accept:
    description:
      - The claims or Nodes whose workloads are no longer to be waited for, or that may go although their pool's
        replacements keep failing.
    type: list
    elements: str
"""

    OWNER = r"""
options:
  owner:
    description:
      - Whose run this is. A node that M(nodeops.karpenter.disruption_taint) has tainted for anyone else waits with
        C(Held), and only an owner's own run takes its retirements further.
      - A pass sets it from C(disruption_owner). Without it, the run is V(manual), and every such taint holds.
    type: str
"""

    DUE = r"""
options:
  list_due:
    description: Return every machine that is wanted gone, with its workloads. It reads the pods of each.
    type: bool
    default: false
"""

    HOSTS = r"""
options:
  hosts:
    description:
      - Maps each server's name to the pools that it may serve, or to null for any. The ledger then has which claim
        has which server. The role sets it from C(machines_hosts).
    type: dict
    version_added: 2.0.0
  launch_timeout:
    description: How long a task file that has not reported back is taken to be still running.
    type: str
    default: 30m
"""

    ON_THE_CONTROLLER = r"""
options: {}
attributes:
  action:
    description: It runs on the controller, and takes its settings from the variables.
    support: full
  check_mode:
    description: Writes nothing to the cluster in a check run.
    support: full
  diff_mode:
    description: Has no diff of its own.
    support: N/A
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
      - Stand back from the claims that a controller looks after. See O(controlled_node_classes) for which they are.
        With V(false), no claim counts as controlled.
    type: bool
    default: true
"""

    APPROVAL = r"""
options:
  approved_uids:
    description:
      - Start to take away only the machines whose NodeClaims have these uids. Any other waits with C(NotInPlan).
      - A pass sets it from C(karpenter_approved_plan). An empty list approves nothing.
    type: list
    elements: str
    version_added: 2.0.0
"""

    TTL = r"""
options:
  ttl:
    description:
      - How long a NodeClaim has to register, such as V(90s), V(15m), V(1h30m) or V(1d).
      - It counts from the last transition of C(Registered), and never from before the claim's creation. For a claim
        that M(nodeops.karpenter.launch) has taken on, it counts from the launch.
      - A running Karpenter deletes at 15 minutes itself, so beside it this can only be shortened.
      - If it is not set, a claim has 15 minutes, and one that a controller looks after is left to that controller.
    type: str
  pool_ttls:
    description: Maps a pool's name to its own O(ttl). A key that looks like a mistyped pool is an error.
    type: dict
"""

    FIELDS = r"""
options:
  fields:
    description:
      - The fields to give for each node, out of those that M(nodeops.karpenter.node_info) returns. The default is
        all of them, and C(name) is always given.
      - Pods, PodDisruptionBudgets, storage and Events are read only if a field needs them.
    type: list
    elements: str
  retirement_rules:
    description: Rules as for O(nodeops.karpenter.retirement#module:rules). A node that is due gets C(retirement).
    type: raw
    version_added: 1.1.0
  repair:
    description: The options of M(nodeops.karpenter.repair), as a mapping. A node that is broken then gets C(repair).
    type: dict
    version_added: 2.0.0
  owner:
    description: As O(nodeops.karpenter.retirement#module:owner), for the rules.
    type: str
    version_added: 2.0.0
  time_zone:
    description: The zone of the times in messages, such as V(Europe/Paris). Times in fields of their own are in UTC.
    type: str
    version_added: 2.0.0
"""

    UIDS = r"""
options:
  uids:
    description:
      - Work only on the selected machines that have these uids. It only narrows, and does not count as a selection.
      - Use it to check that an entry of an earlier result still holds, just before you act on it.
    type: list
    elements: str
"""
