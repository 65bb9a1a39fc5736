---
- name: List the Nodes and NodeClaims, with the same play settings that reconcile has
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: List the Nodes
      kubernetes.core.k8s_info:
        kind: Node

    - name: List the NodeClaims
      kubernetes.core.k8s_info:
        api_version: karpenter.sh/v1
        kind: NodeClaim
