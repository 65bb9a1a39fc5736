---
- name: Check that the claim still needs a machine
  nodeops.karpenter.launch:
    uids: ["{{ _machines_entry.uid }}"]
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ _machines_options }}"
  register: _machines_check
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"

- name: Forget the previous machine
  ansible.builtin.set_fact:
    machine_provider_id: ""  # noqa: var-naming[no-role-prefix]
    _machines_errors: []

- name: Make the machine
  when: _machines_check.to_launch | default([]) | length > 0
  # A play that ignores errors must not make a file that failed look like one that succeeded.
  ignore_errors: false
  ignore_unreachable: false
  block:
    - name: Run the launch file
      ansible.builtin.include_tasks: "{{ _machines_files.launch }}"
      vars:
        machine: "{{ _machines_check.to_launch[0] }}"

    - name: Check that the launch file named the machine
      ansible.builtin.fail:
        msg: The launch file ended without setting the fact machine_provider_id
      when: machine_provider_id | nodeops.karpenter.setting is none

    - name: Check the provider ID
      ansible.builtin.fail:
        msg: The fact machine_provider_id must be one word, such as metal://rack-1/server-7
      when: machine_provider_id is not string or machine_provider_id.split() | length != 1
  rescue:
    - name: Note why the launch failed
      ansible.builtin.set_fact:
        _machines_errors: ["{{ _machines_failure | combine({'reason': 'LaunchFailed'}) }}"]

# By name, since the claim's labels may have changed while the file ran.
- name: Record the launch
  nodeops.karpenter.launch:
    uids: ["{{ _machines_entry.uid }}"]
    launched: "{{ {} if _machines_errors else {_machines_entry.uid: machine_provider_id} }}"
    launch_errors: "{{ {_machines_entry.uid: _machines_errors[0].message} if _machines_errors else {} }}"
  module_defaults:
    group/nodeops.karpenter.in_roles: >-
      {{ _machines_options | combine({'names': [_machines_entry.node_claim], 'node_pools': none, 'label_selectors': none}) }}
  register: _machines_record
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: _machines_check.to_launch | default([]) | length > 0

# No later pass can find this machine, so not even a pause holds it back. It has never served.
- name: Terminate a machine whose claim went while it was being made
  when: _machines_record.to_terminate | default([]) | length > 0
  ignore_errors: false
  ignore_unreachable: false
  block:
    - name: Check that there is a terminate file
      ansible.builtin.fail:
        msg: machines_terminate_tasks is not set
      when: not _machines_files.terminate

    - name: Run the terminate file
      ansible.builtin.include_tasks: "{{ _machines_files.terminate }}"
      vars:
        machine:
          node_claim: "{{ _machines_entry.node_claim }}"
          uid: "{{ _machines_entry.uid }}"
          node:
          node_pool: "{{ _machines_entry.node_pool }}"
          provider_id: "{{ _machines_record.to_terminate[0].provider_id }}"
          addresses: []
  rescue:
    - name: Note that the machine is left over
      ansible.builtin.set_fact:
        _machines_errors: "{{ _machines_errors + [_machines_left_over] }}"

- name: Keep the launch for the report
  ansible.builtin.set_fact:
    _machines_launch_calls: "{{ _machines_launch_calls + [_machines_check, _machines_record] }}"
    _machines_launch_errors: "{{ _machines_launch_errors + _machines_errors }}"
