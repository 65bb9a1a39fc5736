---
- name: Maintain every Node
  hosts: all
  connection: local
  gather_facts: false
  roles:
    - role: nodeops.karpenter.maintenance
      vars:
        maintenance_tasks: do_nothing.yml
