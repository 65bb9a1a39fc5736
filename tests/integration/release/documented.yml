# yamllint disable-file
# Recorded from release b553772 by record.py.
---
playbooks: [reconcile, status]
tags: [capacity, capacity_type, disruption, disruption_taint, initialization, launch, lifecycle, liveness, machines, ready_condition,
  registration, repair, report, retirement, termination]
variables: [capacity_ec2_cluster_name, capacity_ec2_profile, capacity_ec2_region, capacity_instances, disruption_defer_to_karpenter,
  disruption_force, disruption_key, disruption_label_selectors, disruption_names, disruption_node_pools, disruption_owner,
  disruption_reason, karpenter_api_key, karpenter_ca_cert, karpenter_client_cert, karpenter_client_key, karpenter_clusters,
  karpenter_concurrency, karpenter_context, karpenter_controlled_node_classes, karpenter_host, karpenter_impersonate_groups,
  karpenter_impersonate_user, karpenter_kubeconfig, karpenter_no_proxy, karpenter_node_classes, karpenter_node_pools, karpenter_proxy,
  karpenter_request_timeout, karpenter_strict, karpenter_validate_certs, lifecycle_defer_to_karpenter, lifecycle_initialization_ttl,
  lifecycle_label_selectors, lifecycle_launch_ttl, lifecycle_max_deletions, lifecycle_missing_taint, lifecycle_names, lifecycle_node_pools,
  lifecycle_pool_initialization_ttls, lifecycle_pool_ttls, lifecycle_roll_up, lifecycle_sync_startup_taints, lifecycle_ttl,
  machines_label_selectors, machines_launch_tasks, machines_launch_timeout, machines_names, machines_node_pools, machines_terminate_tasks,
  machines_wait, repair_conditions, repair_drain_timeout, repair_label_selectors, repair_max_unhealthy, repair_missing_node_ttl,
  repair_names, repair_node_pools, report_cluster, report_fail_on_drift, report_json_path, report_markdown_path, report_metrics_path,
  report_pushgateway_url, retirement_rules, status_csv_path, status_html_path, status_json_path, status_limit, status_markdown_path,
  status_names]
