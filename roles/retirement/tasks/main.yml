---
# The step takes its options from the role's variables.
- name: Retire the nodes that are due, and follow those in flight
  nodeops.karpenter.retirement:
  register: retirement_result
  tags: [retirement]
