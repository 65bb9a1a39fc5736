---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Register and initialize nodes, enforce their time limits, and mirror their readiness
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
    author: The nodeops.karpenter authors
    options:
      lifecycle_ttl:
        type: raw
        description: 'How long a claim has to register before it is deleted. Default: C(15m), for claims
          with no controller.'
      lifecycle_pool_ttls:
        type: raw
        description: Each pool's own TTL, as in C(gpu=30m,web=5m).
      lifecycle_launch_ttl:
        type: raw
        description: 'How long a claim has to launch before it is deleted. Default: Off.'
      lifecycle_initialization_ttl:
        type: raw
        description: 'How long a registered claim has to initialize before it is deleted. Default: Off.'
      lifecycle_pool_initialization_ttls:
        type: raw
        description: Each pool's own time to initialize, as in C(gpu=45m).
      lifecycle_max_deletions:
        type: raw
        description: 'The most claims that C(liveness) deletes in one pass. Default: C(100).'
      lifecycle_missing_taint:
        type: raw
        description: 'Whether to C(register) or C(reject) a Node that joined without the unregistered
          taint. Default: C(register).'
      lifecycle_sync_startup_taints:
        type: raw
        description: 'Whether a claim''s startup taints are copied onto its Node. Default: C(true).'
      lifecycle_roll_up:
        type: raw
        description: 'Whether a claim''s C(Ready) also depends on C(NodeReady). Default: C(false).'
      lifecycle_defer_to_karpenter:
        type: raw
        description: 'With C(false), the role treats no claim as controlled. Default: C(true).'
      lifecycle_names:
        type: raw
        description: 'Only these Nodes or claims are worked on. Default: Every claim.'
      lifecycle_node_pools:
        type: raw
        description: 'Only these pools are worked on. Default: Every pool.'
      lifecycle_label_selectors:
        type: raw
        description: Only claims that match all of these selectors are worked on.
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
