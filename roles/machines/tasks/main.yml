---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Run the task files
  ansible.builtin.import_tasks: files.yml

- name: See what has become of the machines
  nodeops.karpenter.machine_job:
    stage: close
  when: _machines_jobs | length > 0
  tags: [always]

- name: Fail if a step failed
  nodeops.karpenter.end_pass:
  tags: [always]
