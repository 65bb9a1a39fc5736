---
- name: Check the hosts, their Nodes and the task file  # noqa: run-once[task]
  nodeops.karpenter.maintenance_round:
    stage: begin
  run_once: true

- name: Take the hosts in rounds
  ansible.builtin.import_tasks: rounds.yml

- name: Say who was done, who failed and who was not reached  # noqa: run-once[task]
  nodeops.karpenter.maintenance_round:
    stage: end
  run_once: true
  register: maintenance_result

- name: Fail the hosts that were not done
  ansible.builtin.fail:
    msg: "{{ maintenance_result.msg }}"
  when: inventory_hostname in maintenance_result.blamed | default([])
  any_errors_fatal: true
