---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Replace the nodes that are due
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
    author: The nodeops.karpenter authors
    options:
      retirement_rules:
        type: raw
        description: 'The rules that say which nodes are due, and when they may go. Default: Off.'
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
