---
# "" is unset. meta/argument_specs.yml says what each one means.
machines_names: ""
machines_node_pools: ""
machines_label_selectors: ""
machines_launch_tasks: ""
machines_terminate_tasks: ""
machines_wait: ""
machines_launch_timeout: ""
