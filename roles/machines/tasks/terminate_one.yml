---
- name: Check that the machine may still be terminated
  nodeops.karpenter.termination:
    uids: ["{{ _machines_entry.uid }}"]
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ _machines_termination_options }}"
  register: _machines_check
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"

- name: Forget the previous machine
  ansible.builtin.set_fact:
    _machines_errors: []

- name: Terminate the machine
  when: _machines_check.to_terminate | default([]) | length > 0
  # A play that ignores errors must not make a file that failed look like one that succeeded.
  ignore_errors: false
  ignore_unreachable: false
  block:
    - name: Run the terminate file
      ansible.builtin.include_tasks: "{{ _machines_files.terminate }}"
      vars:
        machine: "{{ _machines_check.to_terminate[0] }}"
  rescue:
    - name: Note why the termination failed
      ansible.builtin.set_fact:
        _machines_errors: ["{{ _machines_failure | combine({'reason': 'TerminationFailed'}) }}"]

- name: Release the machine
  nodeops.karpenter.termination:
    uids: ["{{ _machines_entry.uid }}"]
    terminated: ["{{ _machines_entry.uid }}"]
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ _machines_termination_options }}"
  register: _machines_record
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: _machines_check.to_terminate | default([]) | length > 0 and _machines_errors | length == 0

- name: Keep the termination for the report
  ansible.builtin.set_fact:
    _machines_termination_calls: "{{ _machines_termination_calls + [_machines_check, _machines_record] }}"
    _machines_termination_errors: "{{ _machines_termination_errors + _machines_errors }}"
