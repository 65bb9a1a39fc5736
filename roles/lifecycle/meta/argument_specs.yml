---
# Every type is raw, because a typed spec refuses or mangles what -e and AWX surveys deliver.
argument_specs:
  main:
    short_description: Register, initialize and time out NodeClaims, and mirror their Nodes' readiness
    version_added: 1.0.0
    author: The nodeops.karpenter authors
    description: Every variable may be given as a string, and a blank one is unset.
    options:
      lifecycle_ttl:
        type: raw
        description: How long a claim has to register. 15m if unset. See O(nodeops.karpenter.liveness#module:ttl).
      lifecycle_pool_ttls:
        type: raw
        description: >-
          Each pool's own TTL, as a mapping or as C(gpu=30m, default=5m). See
          O(nodeops.karpenter.liveness#module:pool_ttls).
      lifecycle_launch_ttl:
        type: raw
        description: >-
          How long a claim has to launch. Off if unset. See O(nodeops.karpenter.liveness#module:launch_ttl).
      lifecycle_initialization_ttl:
        type: raw
        description: >-
          How long a registered claim has to initialize. Off if unset. See
          O(nodeops.karpenter.liveness#module:initialization_ttl).
      lifecycle_pool_initialization_ttls:
        type: raw
        version_added: 1.1.0
        description: Each pool's own time to initialize, in the form of O(lifecycle_pool_ttls).
      lifecycle_max_deletions:
        type: raw
        description: >-
          The most claims to delete in one pass. 100 if unset. See O(nodeops.karpenter.liveness#module:max_deletions).
      lifecycle_missing_taint:
        type: raw
        description: >-
          V(register), if unset, or V(reject). See O(nodeops.karpenter.registration#module:missing_taint).
      lifecycle_sync_startup_taints:
        type: raw
        description: >-
          Whether to copy startup taints onto the Node. True if unset. See
          O(nodeops.karpenter.registration#module:sync_startup_taints).
      lifecycle_defer_to_karpenter:
        type: raw
        description: >-
          Whether to leave registration and initialization to a running Karpenter. True if unset. See
          O(nodeops.karpenter.registration#module:defer_to_karpenter).
      lifecycle_roll_up:
        type: raw
        description: >-
          Whether C(Ready) depends on C(NodeReady). False if unset. See
          O(nodeops.karpenter.ready_condition#module:roll_up).
      lifecycle_names:
        type: raw
        description: Select these Nodes or NodeClaims, as a list or separated by commas or line breaks.
      lifecycle_node_pools:
        type: raw
        description: Select these pools, within O(karpenter_node_pools).
      lifecycle_label_selectors:
        type: raw
        description: Select NodeClaims by these label selectors, as a list or one a line.
      karpenter_kubeconfig:
        type: raw
        description: >-
          The path of a kubeconfig. See P(nodeops.karpenter.connection#lookup) for the other connection variables.
      karpenter_context:
        type: raw
        description: The kubeconfig context to use.
      karpenter_node_pools:
        type: raw
        description: The pools that the whole pass is limited to.
      karpenter_node_classes:
        type: raw
        version_added: 1.1.0
        description: The node classes that the whole pass is limited to.
      karpenter_controlled_node_classes:
        type: raw
        version_added: 1.1.0
        description: The node classes whose claims a controller looks after, in place of Karpenter's Lease.
      karpenter_strict:
        type: raw
        version_added: 1.1.0
        description: Whether an unknown variable with one of our prefixes stops the run. If unset, it gets a warning.
