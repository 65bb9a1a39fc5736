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
      register: _karpenter_check
      tags: [always]

    # The task reads status_limit, the paths, the TTLs and retirement_rules from the variables.
    - name: Read the fleet
      nodeops.karpenter.fleet_report:
      module_defaults:
        group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'status') }}"
      register: status_fleet

    - name: Show the fleet
      ansible.builtin.debug:
        msg: "{{ status_fleet.lines }}"
