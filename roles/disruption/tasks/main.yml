---
- name: Taint the selected nodes, and release the others
  nodeops.karpenter.disruption_taint:
    exclusive: true
    owner: "{{ disruption_owner | nodeops.karpenter.setting('reconcile') }}"
    within_pools: "{{ karpenter_node_pools | default('') | nodeops.karpenter.setting(omit, 'list') }}"
    reason: "{{ disruption_reason | nodeops.karpenter.setting(omit) }}"
    key: "{{ disruption_key | nodeops.karpenter.setting(omit) }}"
    force: "{{ disruption_force | nodeops.karpenter.setting(omit) }}"
    defer_to_karpenter: "{{ disruption_defer_to_karpenter | nodeops.karpenter.setting(omit) }}"
  vars:
    # With no selection, an empty one: taint nothing, and release what this owner had tainted.
    disruption_selection: >-
      {{ disruption_node_pools | nodeops.karpenter.selection(names=disruption_names, label_selectors=disruption_label_selectors)
         or {'names': []} }}
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.connection') | combine(disruption_selection) }}"
  register: disruption_result
  tags: [disruption_taint]
