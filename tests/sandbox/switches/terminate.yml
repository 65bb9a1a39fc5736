---
- name: Switch the pretend server off
  ansible.builtin.copy:
    content: "off"
    dest: "{{ hostvars[machine.host].switch }}"
    mode: "0644"
