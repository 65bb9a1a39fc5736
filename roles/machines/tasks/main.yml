---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _machines_failures | join(', ') }}."
  vars:
    _machines_failures: "{{ lookup('nodeops.karpenter.results', 'machines', failed=true) | list }}"
  when: _machines_failures | length > 0
  tags: [always]
