---
# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Taint the selected nodes, and release the others
  nodeops.karpenter.disruption_taint:
    exclusive: true
    owner: "{{ disruption_owner | nodeops.karpenter.setting('reconcile') }}"
    reason: "{{ disruption_reason | nodeops.karpenter.setting(omit) }}"
    key: "{{ disruption_key | nodeops.karpenter.setting(omit) }}"
    force: "{{ disruption_force | nodeops.karpenter.setting(omit) }}"
    defer_to_karpenter: "{{ disruption_defer_to_karpenter | nodeops.karpenter.setting(omit) }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'disruption') }}"
  register: disruption_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  tags: [disruption_taint]
