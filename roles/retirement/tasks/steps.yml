---
# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Retire the nodes that are due
  nodeops.karpenter.retirement:
    # Before ansible-core 2.19, a template garbles a list that holds a date.
    rules: "{{ retirement_rules if retirement_rules is string else retirement_rules | to_json(ensure_ascii=false) }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'retirement') }}"
  register: retirement_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: retirement_rules | nodeops.karpenter.setting is not none
  tags: [retirement]
