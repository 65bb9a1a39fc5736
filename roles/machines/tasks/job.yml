---
- name: Check that the machine still needs its file
  nodeops.karpenter.machine_job:
    stage: begin
    job: "{{ _machines_job }}"
  register: _machines_begun

- name: Forget the previous machine
  ansible.builtin.set_fact:
    machine_provider_id: ""  # noqa: var-naming[no-role-prefix]
    _machines_ended: {}

- name: Run the file, and report back
  when: _machines_begun.file is defined
  # A play that ignores errors must not make a file that failed look like one that succeeded.
  ignore_errors: false
  ignore_unreachable: false
  block:
    - name: Run the file
      ansible.builtin.include_tasks: "{{ _machines_begun.file }}"
      vars:
        machine: "{{ _machines_begun.machine }}"

    - name: Record that it has succeeded
      nodeops.karpenter.machine_job:
        stage: succeed
        job: "{{ _machines_job }}"
      register: _machines_ended
  rescue:
    - name: Record why it has failed
      nodeops.karpenter.machine_job:
        stage: fail
        job: "{{ _machines_job }}"
      register: _machines_ended

- name: Terminate a machine whose claim went while it was being made
  ansible.builtin.include_tasks: job.yml
  when: _machines_ended.again | default(false)
