---
- name: Do nothing
  ansible.builtin.debug:
