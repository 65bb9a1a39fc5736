---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Relabel reserved capacity that has become on-demand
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
