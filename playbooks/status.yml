---
- name: Show Karpenter's nodes
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default(none) is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  # No cluster waits for a slow one.
  strategy: "{{ 'free' if karpenter_clusters | default('') else 'linear' }}"
  become: false
  gather_facts: false
  vars:
    _karpenter_playbook: status
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Check the variables
      nodeops.karpenter.begin_pass:
      tags: [always]

    - name: Read the fleet
      nodeops.karpenter.fleet_report:
      register: status_fleet

    - name: Show the fleet
      ansible.builtin.debug:
        msg: "{{ status_fleet.lines }}"
