---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Delete the claims of nodes that have been broken for too long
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
