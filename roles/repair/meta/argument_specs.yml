---
# Every type is raw, because a typed spec refuses or mangles what -e and AWX surveys deliver.
argument_specs:
  main:
    short_description: Delete the claims of nodes that have been broken for too long
    version_added: 1.1.0
    author: The nodeops.karpenter authors
    description: Every variable may be given as a string, and a blank one is unset.
    options:
      repair_conditions:
        type: raw
        description: >-
          The Node conditions to repair on, as a list or as its text in YAML or JSON. See
          O(nodeops.karpenter.repair#module:conditions).
      repair_missing_node_ttl:
        type: raw
        description: >-
          How long a claim's Node may be gone. Off if unset. See O(nodeops.karpenter.repair#module:missing_node_ttl).
      repair_max_unhealthy:
        type: raw
        description: >-
          The most unhealthy nodes that a pool may have for any to be repaired. 20% if unset. See
          O(nodeops.karpenter.repair#module:max_unhealthy).
      repair_drain_timeout:
        type: raw
        description: >-
          How long the drain of a repaired node honours PDBs. For ever if unset. See
          O(nodeops.karpenter.repair#module:drain_timeout).
      repair_names:
        type: raw
        description: Select these Nodes or NodeClaims, as a list or separated by commas or line breaks.
      repair_node_pools:
        type: raw
        description: Select these pools, within O(karpenter_node_pools).
      repair_label_selectors:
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
        description: The node classes that the whole pass is limited to.
      karpenter_controlled_node_classes:
        type: raw
        description: The node classes whose claims a controller looks after, in place of Karpenter's Lease.
      karpenter_strict:
        type: raw
        description: Whether an unknown variable with one of our prefixes stops the run. If unset, it gets a warning.
