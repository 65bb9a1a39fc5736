---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Scale pools, and launch, drain and terminate their machines through your own task
      files
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
    author: The nodeops.karpenter authors
    options:
      machines_node_pools:
        type: raw
        description: The pools whose machines you provide.
      machines_names:
        type: raw
        description: The Nodes or claims whose machines you provide.
      machines_label_selectors:
        type: raw
        description: The selectors that those claims match.
      machines_scaling:
        type: raw
        description: 'Whether each of those pools is kept at its C(spec.replicas). Default: C(false).'
      machines_hosts:
        type: raw
        description: The inventory group of the servers. The host variable C(machine_node_pools) limits
          one to some pools.
      machines_retry_hosts:
        type: raw
        description: The servers whose failures are to be forgotten.
      machines_launch_tasks:
        type: raw
        description: The task file that makes a machine. Without it, nothing is launched.
      machines_terminate_tasks:
        type: raw
        description: The task file that terminates a machine. Without it, machines are drained and then
          wait.
      machines_wait:
        type: raw
        description: 'How long one pass keeps going while a machine drains. Default: No wait.'
      machines_launch_timeout:
        type: raw
        description: 'How long a task file that has not reported back is taken to be still running. Default:
          C(30m).'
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
