---
- name: Reconcile Karpenter's nodes
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default('') | nodeops.karpenter.setting is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  # No cluster waits for a slow one.
  strategy: "{{ 'free' if karpenter_clusters | default('') else 'linear' }}"
  become: false
  gather_facts: false
  vars:
    _karpenter_in_playbook: true
  # The roles' variables are all raw, which leaves nothing for a validation task to check.
  tasks:
    - name: Check the variables
      nodeops.karpenter.begin_pass:
      register: _karpenter_check
      tags: [always]

    - name: Note the time
      ansible.builtin.set_fact:
        karpenter_pass_started: "{{ now().timestamp() }}"
      tags: [always]

    - name: Run the lifecycle
      ansible.builtin.import_role:
        name: nodeops.karpenter.lifecycle
        tasks_from: steps
        rolespec_validate: false
      # Not the play's variables, which would also apply to the servers that the machines role's task files delegate to.
      vars: &on_the_controller
        ansible_connection: local
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
        ansible_pipelining: true
      tags: [lifecycle]

    - name: Sync the capacity type
      ansible.builtin.import_role:
        name: nodeops.karpenter.capacity
        tasks_from: steps
        rolespec_validate: false
      vars: *on_the_controller
      tags: [capacity]

    - name: Apply the disruption taint
      ansible.builtin.import_role:
        name: nodeops.karpenter.disruption
        tasks_from: steps
        rolespec_validate: false
      vars: *on_the_controller
      tags: [disruption]

    - name: Repair broken nodes
      ansible.builtin.import_role:
        name: nodeops.karpenter.repair
        tasks_from: steps
        rolespec_validate: false
      vars: *on_the_controller
      tags: [repair]

    - name: Retire due nodes
      ansible.builtin.import_role:
        name: nodeops.karpenter.retirement
        tasks_from: steps
        rolespec_validate: false
      vars: *on_the_controller
      tags: [retirement]

    - name: Launch, drain and terminate machines
      ansible.builtin.import_role:
        name: nodeops.karpenter.machines
        tasks_from: steps
        rolespec_validate: false
      tags: [machines]

    - name: Report
      ansible.builtin.import_role:
        name: nodeops.karpenter.report
        tasks_from: steps
        rolespec_validate: false
      vars: *on_the_controller
      tags: [always, report]

    - name: Fail if a step failed
      ansible.builtin.fail:
        msg: "These steps failed: {{ _karpenter_failures | join(', ') }}."
      vars:
        _karpenter_failures: "{{ lookup('nodeops.karpenter.results', failed=true) | list }}"
      when: _karpenter_failures | length > 0
      # It runs even with --skip-tags always, since ansible-core 2.16 ignores a step whose options cannot be worked out.
      tags: ["{{ 'always' if 'always' not in ansible_skip_tags else ansible_run_tags | difference(ansible_skip_tags) }}"]
