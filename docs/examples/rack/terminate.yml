---
# It does nothing to a server that is off already, so it can run twice for one machine.
- name: Switch the server off
  community.general.redfish_command:
    category: Systems
    command: PowerForceOff
    baseuri: "{{ hostvars[machine.host].bmc }}"
    username: "{{ hostvars[machine.host].bmc_user }}"
    password: "{{ hostvars[machine.host].bmc_password }}"
