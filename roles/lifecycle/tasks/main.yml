---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _lifecycle_failures | join(', ') }}."
  vars:
    _lifecycle_failures: "{{ lookup('nodeops.karpenter.results', 'lifecycle', failed=true) | list }}"
  when: _lifecycle_failures | length > 0
  tags: [always]
