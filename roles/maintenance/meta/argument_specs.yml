---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Drain each host's Node, run your tasks on it, and return it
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
