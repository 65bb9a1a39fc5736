---
# Each step takes its options from the role's variables, and one that fails stops no later one.
- name: Keep up the pauses and holds
  nodeops.karpenter.upkeep:
  register: lifecycle_upkeep_result
  tags: [upkeep]

- name: Register the Nodes that have joined
  nodeops.karpenter.registration:
  register: lifecycle_registration_result
  tags: [registration]

- name: Initialize the nodes that are fit for pods
  nodeops.karpenter.initialization:
  register: lifecycle_initialization_result
  tags: [initialization]

- name: Delete the claims that ran out of time
  nodeops.karpenter.liveness:
  register: lifecycle_liveness_result
  tags: [liveness]

- name: Mirror each Node's readiness
  nodeops.karpenter.ready_condition:
  register: lifecycle_ready_condition_result
  tags: [ready_condition]
