---
# A job template needs a playbook file in its project, and cannot name a collection's.
- name: Reconcile Karpenter's nodes
  ansible.builtin.import_playbook: nodeops.karpenter.reconcile
