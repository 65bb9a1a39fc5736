---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _retirement_failures | join(', ') }}."
  vars:
    _retirement_failures: "{{ lookup('nodeops.karpenter.results', 'retirement', failed=true) | list }}"
  when: _retirement_failures | length > 0
  tags: [always]
