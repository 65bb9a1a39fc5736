---
# For Debian and Ubuntu. It runs on each host once its Node is drained.
- name: Upgrade the packages
  ansible.builtin.apt:
    update_cache: true
    upgrade: safe

- name: See whether an upgrade needs a reboot
  ansible.builtin.stat:
    path: /var/run/reboot-required
  register: reboot_flag

- name: Reboot
  ansible.builtin.reboot:
  when: reboot_flag.stat.exists
