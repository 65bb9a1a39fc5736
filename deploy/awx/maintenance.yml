---
# The account needs the overlay deploy/kubernetes/maintenance. Launch it with the nodes' inventory and credential.
- name: Patch the nodes
  hosts: all
  become: true
  gather_facts: false
  roles:
    - role: nodeops.karpenter.maintenance
      vars:
        maintenance_tasks: tasks/patch-and-reboot.yml
