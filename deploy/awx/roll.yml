---
- name: Roll Karpenter's nodes
  ansible.builtin.import_playbook: nodeops.karpenter.roll
