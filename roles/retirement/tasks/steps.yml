---
# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Retire the nodes that are due
  nodeops.karpenter.retirement:
    rules: "{{ retirement_rules }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'retirement') }}"
  register: retirement_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: retirement_rules | nodeops.karpenter.setting is not none
  tags: [retirement]
