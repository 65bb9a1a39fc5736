---
# It does nothing to a server that is on already, so it can run twice for one machine.
- name: Switch the server on
  community.general.redfish_command:
    category: Systems
    command: PowerOn
    baseuri: "{{ hostvars[machine.host].bmc }}"
    username: "{{ hostvars[machine.host].bmc_user }}"
    password: "{{ hostvars[machine.host].bmc_password }}"
