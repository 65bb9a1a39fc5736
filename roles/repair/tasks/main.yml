---
# The step takes its options from the role's variables.
- name: Delete the claims of broken nodes
  nodeops.karpenter.repair:
  register: repair_result
  tags: [repair]
