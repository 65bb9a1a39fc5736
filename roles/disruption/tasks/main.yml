---
# The step takes its options from the role's variables.
- name: Taint the selected nodes, and release the others
  nodeops.karpenter.disruption_taint:
  register: disruption_result
  tags: [disruption_taint]
