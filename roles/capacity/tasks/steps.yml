---
# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Ask EC2 for each instance's capacity type
  nodeops.karpenter.ec2_capacity_info:
    cluster_name: >-
      {{ undef(hint='Set capacity_instances or capacity_ec2_cluster_name, not both.')
         if _capacity_has_instances else capacity_ec2_cluster_name }}
    region: "{{ capacity_ec2_region | nodeops.karpenter.setting(omit) }}"
    profile: "{{ capacity_ec2_profile | nodeops.karpenter.setting(omit) }}"
  register: capacity_ec2_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: _capacity_has_ec2
  tags: [capacity_type]

- name: Relabel reserved capacity that has become on-demand
  nodeops.karpenter.capacity_type:
    instances: "{{ capacity_instances | nodeops.karpenter.setting(capacity_ec2_result.instances | default({}), 'mapping') }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'capacity') }}"
  register: capacity_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: capacity_ec2_result is not failed and (_capacity_has_instances or _capacity_has_ec2)
  tags: [capacity_type]
