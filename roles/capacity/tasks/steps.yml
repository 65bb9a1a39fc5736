---
# Each step takes its options from the role's variables, and one that fails stops no later one.
- name: Ask EC2 for each instance's capacity type
  nodeops.karpenter.ec2_capacity_info:
  register: capacity_ec2_result
  tags: [capacity_type]

- name: Relabel reserved capacity that has become on-demand
  nodeops.karpenter.capacity_type:
  register: capacity_result
  tags: [capacity_type]
