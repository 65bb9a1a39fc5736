---
- name: Show Karpenter's nodes
  ansible.builtin.import_playbook: nodeops.karpenter.status
  vars:
    karpenter_strict: true
