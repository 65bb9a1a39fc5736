---
# Each step is in the "always" of the one before, so that a failure stops no later step and still fails the play.
- name: Run the lifecycle
  vars:
    lifecycle_selection: >-
      {{ lifecycle_node_pools | nodeops.karpenter.selection(
        within=karpenter_node_pools | default(''), names=lifecycle_names, label_selectors=lifecycle_label_selectors) }}
    # On a settled fleet, two tasks and their lists are saved.
    lifecycle_is_settled: "{{ lifecycle_registration_result.unfinished | default(1) == 0 }}"
    # Liveness still runs if it may object to a setting, so that a wrong one shows before it matters.
    lifecycle_liveness_options:
      ttl: "{{ lifecycle_ttl }}"
      pool_ttls: "{{ lifecycle_pool_ttls }}"
      launch_ttl: "{{ lifecycle_launch_ttl }}"
      initialization_ttl: "{{ lifecycle_initialization_ttl }}"
      max_deletions: "{{ lifecycle_max_deletions }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.connection') | combine(lifecycle_selection) }}"
  block:
    - name: Register the Nodes that have joined
      nodeops.karpenter.registration:
        missing_taint: "{{ lifecycle_missing_taint | nodeops.karpenter.setting(omit) }}"
        sync_startup_taints: "{{ lifecycle_sync_startup_taints | nodeops.karpenter.setting(omit) }}"
        defer_to_karpenter: "{{ lifecycle_defer_to_karpenter | nodeops.karpenter.setting(omit) }}"
      register: lifecycle_registration_result
      tags: [registration]
  always:
    - name: Go on after registration
      block:
        - name: Initialize the nodes that are fit for pods
          nodeops.karpenter.initialization:
            defer_to_karpenter: "{{ lifecycle_defer_to_karpenter | nodeops.karpenter.setting(omit) }}"
          register: lifecycle_initialization_result
          when: not lifecycle_is_settled
          tags: [initialization]
      always:
        - name: Go on after initialization
          block:
            - name: Delete the claims that ran out of time
              nodeops.karpenter.liveness:
                ttl: "{{ lifecycle_ttl | nodeops.karpenter.setting(omit) }}"
                pool_ttls: "{{ lifecycle_pool_ttls | nodeops.karpenter.setting(omit, 'mapping') }}"
                launch_ttl: "{{ lifecycle_launch_ttl | nodeops.karpenter.setting(omit) }}"
                initialization_ttl: "{{ lifecycle_initialization_ttl | nodeops.karpenter.setting(omit) }}"
                max_deletions: "{{ lifecycle_max_deletions | nodeops.karpenter.setting(omit) }}"
              register: lifecycle_liveness_result
              when: not (lifecycle_is_settled and lifecycle_liveness_options | nodeops.karpenter.is_routine)
              tags: [liveness]
          always:
            - name: Mirror each Node's readiness
              nodeops.karpenter.ready_condition:
                roll_up: "{{ lifecycle_roll_up | nodeops.karpenter.setting(omit) }}"
              register: lifecycle_ready_condition_result
              tags: [ready_condition]
