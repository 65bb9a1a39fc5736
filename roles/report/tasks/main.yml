---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _report_failures | join(', ') }}."
  vars:
    _report_failures: "{{ lookup('nodeops.karpenter.results', 'report', failed=true) | list }}"
  when: _report_failures | length > 0
  tags: [always]
