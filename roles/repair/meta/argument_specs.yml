---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Delete the claims of nodes that have been broken for too long
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
    author: The nodeops.karpenter authors
    options:
      repair_conditions:
        type: raw
        description: 'The Node conditions to repair on, each with C(type), C(status) and C(ttl). Default:
          Off.'
      repair_missing_node_ttl:
        type: raw
        description: 'How long a claim''s Node may be gone before the claim is deleted. Default: Off.'
      repair_max_unhealthy:
        type: raw
        description: 'If more nodes of a pool, or of the cluster, are unhealthy, none of them is repaired.
          Default: C(20%).'
      repair_drain_timeout:
        type: raw
        description: 'How long the drain of a repaired node honours PDBs. Default: No limit.'
      repair_names:
        type: raw
        description: 'Only these Nodes or claims are repaired. Default: Every claim.'
      repair_node_pools:
        type: raw
        description: 'Only these pools are repaired. Default: Every pool.'
      repair_label_selectors:
        type: raw
        description: Only claims that match all of these selectors are repaired.
      karpenter_strict:
        type: raw
        description: 'With C(false), the names of variables are not checked. Default: C(true).'
      karpenter_node_pools:
        type: raw
        description: 'Only nodes in these pools are worked on. Setting it taints, launches and terminates
          nothing. Default: Every pool.'
      karpenter_node_classes:
        type: raw
        description: 'Only claims of these node classes are worked on. Write each as C(Kind) or C(group/Kind).
          Default: Every class.'
      karpenter_controlled_node_classes:
        type: raw
        description: The node classes that a controller looks after. Without it, Karpenter's Lease decides.
      karpenter_kubeconfig:
        type: raw
        description: 'The path of a kubeconfig, or its content. See choosing the cluster. Default: As
          kubectl.'
      karpenter_context:
        type: raw
        description: 'The kubeconfig context to use. Default: The current one.'
