---
- name: Run the steps
  ansible.builtin.import_tasks: steps.yml

- name: Fail if a step failed
  ansible.builtin.fail:
    msg: "These steps failed: {{ _machines_failures | join(', ') }}."
  vars:
    _machines_failures: "{{ lookup('nodeops.karpenter.results', 'machines', failed=true) | list }}"
  when: _machines_failures | length > 0
  # It runs even with --skip-tags always, since ansible-core 2.16 ignores a step whose options cannot be worked out.
  tags: ["{{ 'always' if 'always' not in ansible_skip_tags else ansible_run_tags | difference(ansible_skip_tags) }}"]
