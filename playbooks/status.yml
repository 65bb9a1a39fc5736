---
- name: Show Karpenter's nodes
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default('') | nodeops.karpenter.setting is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  strategy: "{{ 'free' if karpenter_clusters | default('') else 'linear' }}"
  connection: local
  become: false
  gather_facts: false
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
    _karpenter_in_playbook: true
  tasks:
    - name: Check the variables
      nodeops.karpenter.begin_pass:
        roles: false
      tags: [always]

    - name: Read the fleet
      nodeops.karpenter.node_info:
        ttl: "{{ lifecycle_ttl | default('') | nodeops.karpenter.setting(omit) }}"
        pool_ttls: "{{ lifecycle_pool_ttls | default('') | nodeops.karpenter.setting(omit, 'mapping') }}"
        limit: "{{ status_limit | default('') | nodeops.karpenter.setting(200) }}"
        fields: [node, node_pool, state, capacity_type, allocatable, pod_requests, ttl_left, blockers, held_by_budget]
      module_defaults:
        group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'status') }}"
      register: status_fleet

    - name: Show the fleet
      ansible.builtin.debug:
        msg: >-
          {{ status_fleet | nodeops.karpenter.status_table(
            cluster=inventory_hostname if karpenter_clusters | default('') else '',
            explain=status_names | default('') | nodeops.karpenter.setting is not none) }}
