---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _repair_failures | join(', ') }}."
  vars:
    _repair_failures: "{{ lookup('nodeops.karpenter.results', 'repair', failed=true) | list }}"
  when: _repair_failures | length > 0
  tags: [always]
