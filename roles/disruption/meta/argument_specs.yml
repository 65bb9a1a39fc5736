---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Keep the disruption taint on the selected nodes
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
    author: The nodeops.karpenter authors
    options:
      disruption_names:
        type: raw
        description: The Nodes or claims to taint.
      disruption_node_pools:
        type: raw
        description: The pools to taint.
      disruption_label_selectors:
        type: raw
        description: The selectors that a Node must match to be tainted.
      disruption_owner:
        type: raw
        description: 'Whose taints and retirements these are. Give each schedule its own owner. Default:
          C(reconcile).'
      disruption_key:
        type: raw
        description: 'The taint''s key. Beside Karpenter, give one of your own. Default: C(karpenter.sh/disrupted).'
      disruption_reason:
        type: raw
        description: 'Which budgets apply: all of them, or those for C(Drifted), C(Empty) or C(Underutilized).
          Default: C(Requested).'
      disruption_force:
        type: raw
        description: 'Whether to go past blockers and budgets. Default: C(false).'
      disruption_defer_to_karpenter:
        type: raw
        description: 'With C(false), the default key is allowed on controlled nodes too. Default: C(true).'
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
