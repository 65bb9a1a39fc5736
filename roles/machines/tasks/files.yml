---
- name: Run each machine's file
  ansible.builtin.include_tasks:
    file: job.yml
    apply:
      tags: ["{{ _machines_job.step }}"]
  loop: "{{ _machines_jobs }}"
  loop_control:
    loop_var: _machines_job
    label: "{{ _machines_job.step }} {{ _machines_job.name }}"
  tags: [always]
