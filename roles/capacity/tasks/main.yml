---
- name: Sync the capacity type
  vars:
    capacity_has_instances: "{{ capacity_instances | nodeops.karpenter.setting is not none }}"
    capacity_has_ec2: "{{ capacity_ec2_cluster_name | nodeops.karpenter.setting is not none }}"
  tags: [capacity_type]
  block:
    - name: Ask EC2 for each instance's capacity type
      nodeops.karpenter.ec2_capacity_info:
        cluster_name: >-
          {{ undef(hint='Set capacity_instances or capacity_ec2_cluster_name, not both.')
             if capacity_has_instances else capacity_ec2_cluster_name }}
        region: "{{ capacity_ec2_region | nodeops.karpenter.setting(omit) }}"
        profile: "{{ capacity_ec2_profile | nodeops.karpenter.setting(omit) }}"
      register: capacity_ec2_result
      when: capacity_has_ec2

    - name: Relabel reserved capacity that has become on-demand
      nodeops.karpenter.capacity_type:
        instances: "{{ capacity_instances | nodeops.karpenter.setting(capacity_ec2_result.instances | default({}), 'mapping') }}"
        node_pools: "{{ karpenter_node_pools | default('') | nodeops.karpenter.setting(omit, 'list') }}"
      module_defaults:
        group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.connection') }}"
      register: capacity_result
      when: capacity_has_instances or capacity_has_ec2
