---
all:
  vars:
    machines_node_pools: [metal]
    machines_scaling: true
    machines_hosts: rack
    machines_launch_tasks: launch.yml
    machines_terminate_tasks: terminate.yml
    retirement_rules:
      - {name: template, node_pools: [metal], drifted: true}
rack:
  hosts:
    server-1: {bmc: bmc-1.example.com}
    server-2: {bmc: bmc-2.example.com}
    server-3: {bmc: bmc-3.example.com}
    server-4: {bmc: bmc-4.example.com}
  vars:
    bmc_user: operator
    bmc_password: "{{ lookup('ansible.builtin.env', 'BMC_PASSWORD') }}"
