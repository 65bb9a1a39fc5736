---
- name: Switch the pretend server on
  ansible.builtin.copy:
    content: "on"
    dest: "{{ hostvars[machine.host].switch }}"
    mode: "0644"
