---
# Every type is raw, because a typed spec refuses or mangles what -e and AWX surveys deliver.
argument_specs:
  main:
    short_description: Retire the nodes that are due, within windows, limits and budgets
    version_added: 1.1.0
    author: The nodeops.karpenter authors
    description: Every variable may be given as a string, and a blank one is unset.
    options:
      retirement_rules:
        type: raw
        description: >-
          The rules, as a list or as its text in YAML or JSON. See O(nodeops.karpenter.retirement#module:rules).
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
        description: The node classes that the whole pass is limited to.
      karpenter_controlled_node_classes:
        type: raw
        description: The node classes whose claims a controller looks after, in place of Karpenter's Lease.
      karpenter_strict:
        type: raw
        description: Whether an unknown variable with one of our prefixes stops the run. If unset, it gets a warning.
