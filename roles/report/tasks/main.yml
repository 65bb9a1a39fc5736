---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  nodeops.karpenter.end_pass:
  tags: [always]
