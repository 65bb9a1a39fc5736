---
- name: Taint Nodes one by one
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Taint a Node
      kubernetes.core.k8s_taint:
        name: "{{ item }}"
        taints:
          - {key: example.com/benchmark, effect: NoSchedule}
      loop: "{{ nodes }}"
