---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
machines_node_pools:
machines_names:
machines_label_selectors:
machines_scaling:
machines_hosts:
machines_retry_hosts:
machines_launch_tasks:
machines_terminate_tasks:
machines_wait:
machines_launch_timeout:
