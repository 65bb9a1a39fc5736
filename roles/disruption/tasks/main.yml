---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _disruption_failures | join(', ') }}."
  vars:
    _disruption_failures: "{{ lookup('nodeops.karpenter.results', 'disruption', failed=true) | list }}"
  when: _disruption_failures | length > 0
  tags: [always]
