---
- name: Reconcile Karpenter's nodes
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default('') | nodeops.karpenter.setting is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  # No cluster waits for a slow one.
  strategy: "{{ 'free' if karpenter_clusters | default('') else 'linear' }}"
  connection: local
  become: false
  gather_facts: false
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Stop on a mistyped variable
      ansible.builtin.fail:
        msg: "{{ query('nodeops.karpenter.mistakes') | join(' ') }}"
      when: query('nodeops.karpenter.mistakes') | length > 0
      tags: [always]

    - name: Note the time
      ansible.builtin.set_fact:
        karpenter_pass_started: "{{ now().timestamp() }}"
      tags: [always]

    # Each role is in the "always" of the one before, so that a failure stops no later one and still fails the play.
    # Their variables are all raw, which leaves nothing for a validation task to check.
    - name: Run the steps
      block:
        - name: Run the lifecycle
          ansible.builtin.import_role:
            name: nodeops.karpenter.lifecycle
            rolespec_validate: false
          tags: [lifecycle]
      always:
        - name: Go on after the lifecycle
          block:
            - name: Sync the capacity type
              ansible.builtin.import_role:
                name: nodeops.karpenter.capacity
                rolespec_validate: false
              tags: [capacity]
          always:
            - name: Go on after the capacity type
              block:
                - name: Apply the disruption taint
                  ansible.builtin.import_role:
                    name: nodeops.karpenter.disruption
                    rolespec_validate: false
                  tags: [disruption]
              always:
                - name: Report
                  ansible.builtin.import_role:
                    name: nodeops.karpenter.report
                    rolespec_validate: false
                  tags: [always, report]
