---
# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Delete the claims of broken nodes
  nodeops.karpenter.repair:
    conditions: "{{ repair_conditions }}"
    missing_node_ttl: "{{ repair_missing_node_ttl | nodeops.karpenter.setting(omit) }}"
    max_unhealthy: "{{ repair_max_unhealthy | nodeops.karpenter.setting(omit) }}"
    drain_timeout: "{{ repair_drain_timeout | nodeops.karpenter.setting(omit) }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'repair') }}"
  register: repair_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: repair_conditions | nodeops.karpenter.setting is not none or repair_missing_node_ttl | nodeops.karpenter.setting is not none
  tags: [repair]
