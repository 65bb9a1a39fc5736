# yamllint disable-file
# Recorded from release 1d8d986 by record.py.
---
playbooks: [reconcile, status]
tags: [capacity, capacity_type, disruption, disruption_taint, initialization, lifecycle, liveness, ready_condition, registration,
  report]
variables: [capacity_ec2_cluster_name, capacity_ec2_profile, capacity_ec2_region, capacity_instances, disruption_defer_to_karpenter,
  disruption_force, disruption_key, disruption_label_selectors, disruption_names, disruption_node_pools, disruption_owner,
  disruption_reason, karpenter_api_key, karpenter_ca_cert, karpenter_client_cert, karpenter_client_key, karpenter_clusters,
  karpenter_concurrency, karpenter_context, karpenter_host, karpenter_kubeconfig, karpenter_no_proxy, karpenter_node_pools,
  karpenter_proxy, karpenter_request_timeout, karpenter_validate_certs, lifecycle_defer_to_karpenter, lifecycle_initialization_ttl,
  lifecycle_label_selectors, lifecycle_launch_ttl, lifecycle_max_deletions, lifecycle_missing_taint, lifecycle_names, lifecycle_node_pools,
  lifecycle_pool_ttls, lifecycle_roll_up, lifecycle_sync_startup_taints, lifecycle_ttl, report_fail_on_drift, status_limit,
  status_names]
