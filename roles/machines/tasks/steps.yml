---
# Each step takes its options from the role's variables, and one that fails stops no later one.
- name: Keep each pool at its size
  nodeops.karpenter.scaling:
  register: machines_scaling_result
  tags: [scaling]

- name: Drain the machines that are leaving
  nodeops.karpenter.termination:
  register: machines_termination_result
  tags: [termination]

- name: Find the claims that need a machine
  nodeops.karpenter.launch:
  register: machines_launch_result
  tags: [launch]
