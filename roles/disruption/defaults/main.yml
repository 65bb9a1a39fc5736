---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
disruption_names:
disruption_node_pools:
disruption_label_selectors:
disruption_owner:
disruption_key:
disruption_reason:
disruption_force:
disruption_defer_to_karpenter:
