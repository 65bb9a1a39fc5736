---
- name: Say what would go wrong later
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default(none) is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  # No cluster waits for a slow one.
  strategy: "{{ 'free' if karpenter_clusters | default('') else 'linear' }}"
  become: false
  gather_facts: false
  vars:
    _karpenter_playbook: doctor
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Check the variables
      nodeops.karpenter.begin_pass:
      tags: [always]

    - name: Examine the cluster
      nodeops.karpenter.doctor_report:
      register: doctor_result

    - name: Show the findings
      ansible.builtin.debug:
        msg: "{{ doctor_result.lines }}"

    - name: Fail on an error
      ansible.builtin.fail:
        msg: "{{ doctor_result.msg }}"
      when: doctor_result.errors > 0
