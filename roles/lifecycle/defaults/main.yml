---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
lifecycle_ttl:
lifecycle_pool_ttls:
lifecycle_launch_ttl:
lifecycle_initialization_ttl:
lifecycle_pool_initialization_ttls:
lifecycle_max_deletions:
lifecycle_missing_taint:
lifecycle_sync_startup_taints:
lifecycle_roll_up:
lifecycle_defer_to_karpenter:
lifecycle_names:
lifecycle_node_pools:
lifecycle_label_selectors:
