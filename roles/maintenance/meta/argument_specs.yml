---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Drain each host's Node, run your tasks on it, and return it
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
    author: The nodeops.karpenter authors
    options:
      maintenance_tasks:
        type: raw
        description: The task file that runs on each host once its Node is drained. It is required.
      maintenance_node:
        type: raw
        description: 'The name of the host''s Node. Default: The inventory plugin''s, or the host''s name.'
      maintenance_max_in_flight:
        type: raw
        description: 'How many Nodes of the cluster may be in maintenance, as a number or a percentage.
          Default: C(1).'
      maintenance_window:
        type: raw
        description: 'When a Node may be taken, written as the window of a rule. Default: Always.'
      maintenance_timeout:
        type: raw
        description: 'How long each wait may take. Default: C(30m).'
      maintenance_force:
        type: raw
        description: 'Whether to evict pods that have no controller, and to take over from a run that
          was killed. Default: C(false).'
      maintenance_reason:
        type: raw
        description: 'Why, for the status and the history. Default: The play''s name.'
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
