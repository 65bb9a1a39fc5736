---
- name: End the pause
  ansible.builtin.import_playbook: pause.yml
  vars:
    pause_state: absent
