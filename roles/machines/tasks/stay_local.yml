---
# The playbook's hosts only stand for clusters. These are facts, since a play's variables would also apply to each server
# that a task file delegates to, and its tasks would then run on the controller.
- name: Run this host's tasks on the controller  # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  when: _karpenter_in_playbook | default(false)
