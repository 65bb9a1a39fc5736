---
# Any variable of the roles can go here. A misspelt one stops the pass.
lifecycle_max_deletions: 100

# Retirement replaces the nodes that are due. This rule takes those older than 30 days, on Saturday nights.
# retirement_rules:
#   - name: monthly
#     older_than: 30d
#     window: {schedule: "0 2 * * sat", duration: 4h, time_zone: Europe/Paris}
#     max_in_flight: 1

# Repair deletes the claim of a Node that has been unhealthy for this long.
# repair_conditions:
#   - {type: Ready, status: Unknown, ttl: 15m}
#   - {type: Ready, status: "False", ttl: 30m}

# Repair also deletes a claim whose Node has been gone for this long.
# repair_missing_node_ttl: 10m

# Your own task files launch and terminate the machines of pools that have no controller. Add both files to the
# ConfigMap, and add the termination overlay. The job's activeDeadlineSeconds must cover the wait and the files.
# machines_node_pools: [metal]
# machines_launch_tasks: /etc/karpenter-reconciler/launch.yml
# machines_terminate_tasks: /etc/karpenter-reconciler/terminate.yml
# machines_scaling: true
# machines_wait: 2m
