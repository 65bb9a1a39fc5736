---
# Every type is raw, because a typed spec refuses or mangles what -e and AWX surveys deliver.
argument_specs:
  main:
    short_description: Launch, drain and terminate machines through your own task files
    version_added: 1.1.0
    author: The nodeops.karpenter authors
    description: Every variable may be given as a string, and a blank one is unset.
    options:
      machines_names:
        type: raw
        description: Select these Nodes or NodeClaims, as a list or separated by commas or line breaks.
      machines_node_pools:
        type: raw
        description: Select these pools, within O(karpenter_node_pools).
      machines_label_selectors:
        type: raw
        description: Select NodeClaims by these label selectors, as a list or one a line.
      machines_launch_tasks:
        type: raw
        description: >-
          A task file that makes the machine for the claim in C(machine), and sets the fact C(machine_provider_id). With
          none, nothing is launched.
      machines_terminate_tasks:
        type: raw
        description: >-
          A task file that terminates the machine in C(machine). With none, machines are drained and then wait.
      machines_wait:
        type: raw
        description: >-
          How long one pass waits for drains. It does not wait if unset. See
          O(nodeops.karpenter.termination#module:wait).
      machines_launch_timeout:
        type: raw
        description: >-
          How long a deleted claim waits for its launch. 30m if unset. See
          O(nodeops.karpenter.termination#module:launch_timeout).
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
