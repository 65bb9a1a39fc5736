---
- name: Stay on the controller
  ansible.builtin.import_tasks: stay_local.yml

# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Find the claims that need a machine
  nodeops.karpenter.launch:
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ _machines_options }}"
  register: machines_launch_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"

- name: Start a record of the launches
  ansible.builtin.set_fact:
    _machines_launch_calls: []
    _machines_launch_errors: []

- name: Launch each machine
  ansible.builtin.include_tasks: launch_one.yml
  loop: "{{ [] if machines_launch_result.check_mode | default(true) else machines_launch_result.to_launch | default([]) }}"
  loop_control:
    loop_var: _machines_entry
    label: "{{ _machines_entry.node_claim }}"
