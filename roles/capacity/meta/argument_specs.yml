---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Relabel reserved capacity that has become on-demand
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
    author: The nodeops.karpenter authors
    options:
      capacity_instances:
        type: raw
        description: What the cloud says of each machine, as in C(aws:///eu-west-1a/i-0a1b=on-demand).
      capacity_ec2_cluster_name:
        type: raw
        description: The EKS cluster to ask EC2 about, in place of C(capacity_instances).
      capacity_ec2_region:
        type: raw
        description: 'The AWS region. Default: As boto3.'
      capacity_ec2_profile:
        type: raw
        description: 'The AWS profile. Default: As boto3.'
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
