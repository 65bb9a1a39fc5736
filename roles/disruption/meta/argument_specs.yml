---
# Every type is raw, because a typed spec refuses or mangles what -e and AWX surveys deliver.
argument_specs:
  main:
    short_description: Keep the disruption taint on exactly the selected nodes
    version_added: 1.0.0
    author: The nodeops.karpenter authors
    description: Every variable may be given as a string, and a blank one is unset.
    options:
      disruption_names:
        type: raw
        description: Select these Nodes or NodeClaims, as a list or separated by commas or line breaks.
      disruption_node_pools:
        type: raw
        description: Select these pools.
      disruption_label_selectors:
        type: raw
        description: Select Nodes by these label selectors, as a list or one a line.
      disruption_owner:
        type: raw
        default: reconcile
        description: Whose taints this role releases. Give each schedule its own.
      disruption_reason:
        type: raw
        description: >-
          Decides which budgets apply. V(Requested) if unset. See O(nodeops.karpenter.disruption_taint#module:reason).
      disruption_key:
        type: raw
        description: >-
          The taint's key. V(karpenter.sh/disrupted) if unset. See O(nodeops.karpenter.disruption_taint#module:key).
      disruption_force:
        type: raw
        description: >-
          Whether to skip the guard. False if unset. See O(nodeops.karpenter.disruption_taint#module:force).
      disruption_defer_to_karpenter:
        type: raw
        description: >-
          Whether to refuse the default taint beside a running Karpenter. True if unset. See
          O(nodeops.karpenter.disruption_taint#module:defer_to_karpenter).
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
