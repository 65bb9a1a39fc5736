---
# Every type is raw, because a typed spec refuses or mangles what -e and AWX surveys deliver.
argument_specs:
  main:
    short_description: Relabel reserved capacity that has become on-demand
    version_added: 1.0.0
    author: The nodeops.karpenter authors
    description: Every variable may be given as a string, and a blank one is unset.
    options:
      capacity_instances:
        type: raw
        description: >-
          Maps provider IDs to capacity types, as a mapping or as C(id=on-demand), one a line. See
          O(nodeops.karpenter.capacity_type#module:instances).
      capacity_ec2_cluster_name:
        type: raw
        description: Ask EC2 about this cluster's instances, in place of O(capacity_instances).
      capacity_ec2_region:
        type: raw
        description: The AWS region, in place of boto3's default.
      capacity_ec2_profile:
        type: raw
        description: The AWS profile, in place of boto3's default.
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
        version_added: 1.1.0
        description: The node classes that the whole pass is limited to.
      karpenter_controlled_node_classes:
        type: raw
        version_added: 1.1.0
        description: The node classes whose claims a controller looks after, in place of Karpenter's Lease.
      karpenter_strict:
        type: raw
        version_added: 1.1.0
        description: Whether an unknown variable with one of our prefixes stops the run. If unset, it gets a warning.
