---
# Launches come first, since a drain may be waiting for their room.
- name: Launch machines
  ansible.builtin.include_tasks:
    file: launch.yml
    apply:
      tags: [launch]
  register: machines_launch_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: _machines_have_a_selection and machines_launch_tasks | nodeops.karpenter.setting is not none
  tags: [launch]

- name: Drain and terminate machines
  ansible.builtin.include_tasks:
    file: termination.yml
    apply:
      tags: [termination]
  register: machines_termination_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: _machines_have_a_selection
  tags: [termination]
