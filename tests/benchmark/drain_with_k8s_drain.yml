---
- name: Drain Nodes one by one
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Drain a Node
      kubernetes.core.k8s_drain:
        name: "{{ item }}"
        delete_options:
          wait_timeout: 600
      loop: "{{ nodes }}"
