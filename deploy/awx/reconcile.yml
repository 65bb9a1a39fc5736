---
# AWX lets through an answer that is only spaces or line breaks. It would unset what the inventory says.
- name: Check the survey's answers
  hosts: localhost:all
  gather_facts: false
  tasks:
    - name: Stop on an answer that only looks blank  # noqa: run-once[task]
      vars:
        awx_questions: "{{ (lookup('ansible.builtin.file', 'survey.json') | from_json).spec | map(attribute='variable') | list }}"
        awx_only_space: >-
          {{ dict(awx_questions | zip(query('ansible.builtin.vars', *awx_questions, default='') | map('string')))
             | dict2items | selectattr('value', 'match', '\s+$') | map(attribute='key') | list }}
      ansible.builtin.assert:
        that: awx_only_space | length == 0
        fail_msg: "The answer for {{ awx_only_space | join(', ') }} is only white space. Clear it, or give a value."
        quiet: true
      run_once: true
      tags: [always]

# A job template needs a playbook file in its project, and cannot name a collection's.
- name: Reconcile Karpenter's nodes
  ansible.builtin.import_playbook: nodeops.karpenter.reconcile
