---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _capacity_failures | join(', ') }}."
  vars:
    _capacity_failures: "{{ lookup('nodeops.karpenter.results', 'capacity', failed=true) | list }}"
  when: _capacity_failures | length > 0
  tags: [always]
