---
# "" is unset. meta/argument_specs.yml says what each one means.
disruption_names: ""
disruption_node_pools: ""
disruption_label_selectors: ""
disruption_owner: reconcile
disruption_reason: ""
disruption_key: ""
disruption_force: ""
disruption_defer_to_karpenter: ""
