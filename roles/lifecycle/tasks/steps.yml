---
# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Register the Nodes that have joined
  nodeops.karpenter.registration:
    missing_taint: "{{ lifecycle_missing_taint | nodeops.karpenter.setting(omit) }}"
    sync_startup_taints: "{{ lifecycle_sync_startup_taints | nodeops.karpenter.setting(omit) }}"
    defer_to_karpenter: "{{ lifecycle_defer_to_karpenter | nodeops.karpenter.setting(omit) }}"
  module_defaults: &options
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'lifecycle') }}"
  register: lifecycle_registration_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  tags: [registration]

- name: Initialize the nodes that are fit for pods
  nodeops.karpenter.initialization:
    defer_to_karpenter: "{{ lifecycle_defer_to_karpenter | nodeops.karpenter.setting(omit) }}"
  module_defaults: *options
  register: lifecycle_initialization_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: not _lifecycle_is_settled
  tags: [initialization]

- name: Delete the claims that ran out of time
  nodeops.karpenter.liveness:
    ttl: "{{ lifecycle_ttl | nodeops.karpenter.setting(omit) }}"
    pool_ttls: "{{ lifecycle_pool_ttls | nodeops.karpenter.setting(omit, 'mapping') }}"
    launch_ttl: "{{ lifecycle_launch_ttl | nodeops.karpenter.setting(omit) }}"
    initialization_ttl: "{{ lifecycle_initialization_ttl | nodeops.karpenter.setting(omit) }}"
    pool_initialization_ttls: "{{ lifecycle_pool_initialization_ttls | nodeops.karpenter.setting(omit, 'mapping') }}"
    max_deletions: "{{ lifecycle_max_deletions | nodeops.karpenter.setting(omit) }}"
    defer_to_karpenter: "{{ lifecycle_defer_to_karpenter | nodeops.karpenter.setting(omit) }}"
  module_defaults: *options
  register: lifecycle_liveness_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: not (_lifecycle_is_settled and _lifecycle_liveness_options | nodeops.karpenter.is_routine)
  tags: [liveness]

- name: Mirror each Node's readiness
  nodeops.karpenter.ready_condition:
    roll_up: "{{ lifecycle_roll_up | nodeops.karpenter.setting(omit) }}"
    cached: "{{ _lifecycle_is_settled }}"
  module_defaults: *options
  register: lifecycle_ready_condition_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  tags: [ready_condition]
