---
- name: Stay on the controller
  ansible.builtin.import_tasks: stay_local.yml

# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Drain the machines that are leaving
  nodeops.karpenter.termination:
    wait: "{{ machines_wait | nodeops.karpenter.setting(omit) }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ _machines_termination_options }}"
  register: machines_termination_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"

- name: Start a record of the terminations
  ansible.builtin.set_fact:
    _machines_termination_calls: []
    _machines_termination_errors: []

- name: Terminate each machine
  ansible.builtin.include_tasks: terminate_one.yml
  loop: >-
    {{ [] if machines_termination_result.check_mode | default(true) or not _machines_files.terminate
       else machines_termination_result.to_terminate | default([]) }}
  loop_control:
    loop_var: _machines_entry
    label: "{{ _machines_entry.node_claim or _machines_entry.node }}"

- name: See what is still waiting
  nodeops.karpenter.termination:
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ _machines_termination_options }}"
  check_mode: true
  diff: false
  changed_when: false
  register: _machines_termination_outlook
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: _machines_termination_calls | length > 0
