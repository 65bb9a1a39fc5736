---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
repair_conditions:
repair_missing_node_ttl:
repair_max_unhealthy:
repair_drain_timeout:
repair_names:
repair_node_pools:
repair_label_selectors:
