---
- name: Show Karpenter's nodes
  ansible.builtin.import_playbook: nodeops.karpenter.status
