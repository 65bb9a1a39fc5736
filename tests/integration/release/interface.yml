# yamllint disable-file
# Recorded from release 1d8d986 by record.py.
---
filter is_routine: {}
filter is_routine option _input: {required: true, type: dict}
filter is_routine returns _value: {type: bool}
filter selection: {}
filter selection option _input: {required: true, type: raw}
filter selection option label_selectors: {type: raw}
filter selection option names: {type: raw}
filter selection option within: {type: raw}
filter selection returns _value: {type: dict}
filter setting:
  positional: [unset, kind]
filter setting option _input: {required: true, type: raw}
filter setting option kind:
  choices: [flag, lines, list, mapping, path, text]
  default: text
  type: str
filter setting option unset: {type: raw}
filter setting returns _value: {type: raw}
filter status_table: {}
filter status_table option _input: {required: true, type: dict}
filter status_table option cluster: {type: str}
filter status_table option explain: {default: false, type: bool}
filter status_table returns _value: {elements: str, type: list}
filter summary: {}
filter summary option _input: {required: true, type: dict}
filter summary option check_mode: {default: false, type: bool}
filter summary option cluster: {default: default, type: str}
filter summary option most_entries: {default: 200, type: int}
filter summary option started: {type: float}
filter summary returns _value: {type: dict}
filter summary_lines: {}
filter summary_lines option _input: {required: true, type: dict}
filter summary_lines returns _value: {elements: str, type: list}
group in_roles has capacity_type: {}
group in_roles has disruption_taint: {}
group in_roles has initialization: {}
group in_roles has liveness: {}
group in_roles has node_info: {}
group in_roles has ready_condition: {}
group in_roles has registration: {}
group k8s has capacity_type: {}
group k8s has disruption_taint: {}
group k8s has initialization: {}
group k8s has liveness: {}
group k8s has node_info: {}
group k8s has ready_condition: {}
group k8s has registration: {}
inventory nodes: {}
inventory nodes option api_key: {type: str}
inventory nodes option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
inventory nodes option cache: {}
inventory nodes option cache_connection: {}
inventory nodes option cache_plugin: {}
inventory nodes option cache_prefix: {}
inventory nodes option cache_timeout: {}
inventory nodes option client_cert:
  aliases: [cert_file]
  type: path
inventory nodes option client_key:
  aliases: [key_file]
  type: path
inventory nodes option compose: {}
inventory nodes option concurrency: {default: 8, type: int}
inventory nodes option context: {type: str}
inventory nodes option fields: {elements: str, type: list}
inventory nodes option groups: {}
inventory nodes option host: {type: str}
inventory nodes option keyed_groups: {}
inventory nodes option kubeconfig: {type: raw}
inventory nodes option label_selectors: {elements: str, type: list}
inventory nodes option leading_separator: {}
inventory nodes option names: {elements: str, type: list}
inventory nodes option no_proxy: {type: str}
inventory nodes option node_pools: {elements: str, type: list}
inventory nodes option plugin:
  choices: [nodeops.karpenter.nodes]
  required: true
  type: str
inventory nodes option pool_ttls: {type: dict}
inventory nodes option proxy: {type: str}
inventory nodes option request_timeout: {default: 30s, type: str}
inventory nodes option strict: {}
inventory nodes option ttl: {default: 15m, type: str}
inventory nodes option use_extra_vars: {}
inventory nodes option validate_certs:
  aliases: [verify_ssl]
  type: bool
lookup connection: {}
lookup connection returns _raw: {elements: dict, type: list}
lookup mistakes: {}
lookup mistakes returns _raw: {elements: str, type: list}
module capacity_type: {}
module capacity_type option api_key: {type: str}
module capacity_type option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module capacity_type option client_cert:
  aliases: [cert_file]
  type: path
module capacity_type option client_key:
  aliases: [key_file]
  type: path
module capacity_type option concurrency: {default: 8, type: int}
module capacity_type option context: {type: str}
module capacity_type option host: {type: str}
module capacity_type option instances: {required: true, type: dict}
module capacity_type option kubeconfig: {type: raw}
module capacity_type option label_selectors: {elements: str, type: list}
module capacity_type option names: {elements: str, type: list}
module capacity_type option no_proxy: {type: str}
module capacity_type option node_pools: {elements: str, type: list}
module capacity_type option proxy: {type: str}
module capacity_type option request_timeout: {default: 30s, type: str}
module capacity_type option validate_certs:
  aliases: [verify_ssl]
  type: bool
module capacity_type returns changes: {elements: dict, type: list}
module capacity_type returns counts: {type: dict}
module capacity_type returns errors: {elements: dict, type: list}
module capacity_type returns totals: {elements: dict, type: list}
module capacity_type returns truncated: {type: bool}
module capacity_type returns waiting: {elements: dict, type: list}
module capacity_type returns waiting_totals: {elements: dict, type: list}
module disruption_taint: {}
module disruption_taint option api_key: {type: str}
module disruption_taint option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module disruption_taint option client_cert:
  aliases: [cert_file]
  type: path
module disruption_taint option client_key:
  aliases: [key_file]
  type: path
module disruption_taint option concurrency: {default: 8, type: int}
module disruption_taint option context: {type: str}
module disruption_taint option defer_to_karpenter: {default: true, type: bool}
module disruption_taint option exclusive: {default: false, type: bool}
module disruption_taint option force: {default: false, type: bool}
module disruption_taint option host: {type: str}
module disruption_taint option key: {default: karpenter.sh/disrupted, type: str}
module disruption_taint option kubeconfig: {type: raw}
module disruption_taint option label_selectors: {elements: str, type: list}
module disruption_taint option names: {elements: str, type: list}
module disruption_taint option no_proxy: {type: str}
module disruption_taint option node_pools: {elements: str, type: list}
module disruption_taint option owner: {default: manual, type: str}
module disruption_taint option proxy: {type: str}
module disruption_taint option reason:
  choices: [Requested, Underutilized, Empty, Drifted]
  default: Requested
  type: str
module disruption_taint option request_timeout: {default: 30s, type: str}
module disruption_taint option state:
  choices: [present, absent]
  default: present
  type: str
module disruption_taint option validate_certs:
  aliases: [verify_ssl]
  type: bool
module disruption_taint option within_pools: {elements: str, type: list}
module disruption_taint returns changes: {elements: dict, type: list}
module disruption_taint returns counts: {type: dict}
module disruption_taint returns errors: {elements: dict, type: list}
module disruption_taint returns tainted: {elements: str, type: list}
module disruption_taint returns totals: {elements: dict, type: list}
module disruption_taint returns truncated: {type: bool}
module disruption_taint returns waiting: {elements: dict, type: list}
module disruption_taint returns waiting_totals: {elements: dict, type: list}
module ec2_capacity_info: {}
module ec2_capacity_info option cluster_name: {required: true, type: str}
module ec2_capacity_info option endpoint_url: {type: str}
module ec2_capacity_info option profile: {type: str}
module ec2_capacity_info option region: {type: str}
module ec2_capacity_info returns instances: {type: dict}
module initialization: {}
module initialization option api_key: {type: str}
module initialization option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module initialization option client_cert:
  aliases: [cert_file]
  type: path
module initialization option client_key:
  aliases: [key_file]
  type: path
module initialization option concurrency: {default: 8, type: int}
module initialization option context: {type: str}
module initialization option defer_to_karpenter: {default: true, type: bool}
module initialization option host: {type: str}
module initialization option kubeconfig: {type: raw}
module initialization option label_selectors: {elements: str, type: list}
module initialization option names: {elements: str, type: list}
module initialization option no_proxy: {type: str}
module initialization option node_pools: {elements: str, type: list}
module initialization option proxy: {type: str}
module initialization option request_timeout: {default: 30s, type: str}
module initialization option validate_certs:
  aliases: [verify_ssl]
  type: bool
module initialization returns changes: {elements: dict, type: list}
module initialization returns counts: {type: dict}
module initialization returns errors: {elements: dict, type: list}
module initialization returns totals: {elements: dict, type: list}
module initialization returns truncated: {type: bool}
module initialization returns waiting: {elements: dict, type: list}
module initialization returns waiting_totals: {elements: dict, type: list}
module liveness: {}
module liveness option api_key: {type: str}
module liveness option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module liveness option client_cert:
  aliases: [cert_file]
  type: path
module liveness option client_key:
  aliases: [key_file]
  type: path
module liveness option concurrency: {default: 8, type: int}
module liveness option context: {type: str}
module liveness option host: {type: str}
module liveness option initialization_ttl: {type: str}
module liveness option kubeconfig: {type: raw}
module liveness option label_selectors: {elements: str, type: list}
module liveness option launch_ttl: {type: str}
module liveness option max_deletions: {default: 100, type: int}
module liveness option names: {elements: str, type: list}
module liveness option no_proxy: {type: str}
module liveness option node_pools: {elements: str, type: list}
module liveness option pool_ttls: {type: dict}
module liveness option proxy: {type: str}
module liveness option request_timeout: {default: 30s, type: str}
module liveness option ttl: {default: 15m, type: str}
module liveness option validate_certs:
  aliases: [verify_ssl]
  type: bool
module liveness returns changes: {elements: dict, type: list}
module liveness returns counts: {type: dict}
module liveness returns errors: {elements: dict, type: list}
module liveness returns totals: {elements: dict, type: list}
module liveness returns truncated: {type: bool}
module liveness returns waiting: {elements: dict, type: list}
module liveness returns waiting_totals: {elements: dict, type: list}
module node_info: {}
module node_info option api_key: {type: str}
module node_info option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module node_info option client_cert:
  aliases: [cert_file]
  type: path
module node_info option client_key:
  aliases: [key_file]
  type: path
module node_info option concurrency: {default: 8, type: int}
module node_info option context: {type: str}
module node_info option fields: {elements: str, type: list}
module node_info option host: {type: str}
module node_info option kubeconfig: {type: raw}
module node_info option label_selectors: {elements: str, type: list}
module node_info option limit: {type: int}
module node_info option names: {elements: str, type: list}
module node_info option no_proxy: {type: str}
module node_info option node_pools: {elements: str, type: list}
module node_info option pool_ttls: {type: dict}
module node_info option proxy: {type: str}
module node_info option request_timeout: {default: 30s, type: str}
module node_info option ttl: {default: 15m, type: str}
module node_info option validate_certs:
  aliases: [verify_ssl]
  type: bool
module node_info returns node_pools: {elements: dict, type: list}
module node_info returns node_pools allowed: {type: dict}
module node_info returns node_pools budgets: {elements: dict, type: list}
module node_info returns node_pools disrupting: {type: int}
module node_info returns node_pools exists: {type: bool}
module node_info returns node_pools health: {type: str}
module node_info returns node_pools health_reason: {type: str}
module node_info returns node_pools initialized: {type: int}
module node_info returns node_pools message: {type: str}
module node_info returns node_pools name: {type: str}
module node_info returns node_pools nodes: {type: int}
module node_info returns node_pools ready: {type: int}
module node_info returns nodes: {elements: dict, type: list}
module node_info returns nodes addresses: {elements: dict, type: list}
module node_info returns nodes allocatable: {type: dict}
module node_info returns nodes annotations: {type: dict}
module node_info returns nodes available: {type: dict}
module node_info returns nodes blockers: {elements: dict, type: list}
module node_info returns nodes capacity: {type: dict}
module node_info returns nodes capacity_type: {type: str}
module node_info returns nodes conditions: {elements: dict, type: list}
module node_info returns nodes daemonset_limits: {type: dict}
module node_info returns nodes daemonset_requests: {type: dict}
module node_info returns nodes deleting: {type: bool}
module node_info returns nodes disruptable: {type: bool}
module node_info returns nodes held_by_budget: {type: bool}
module node_info returns nodes host_ports: {elements: dict, type: list}
module node_info returns nodes hostname: {type: str}
module node_info returns nodes initialized: {type: bool}
module node_info returns nodes labels: {type: dict}
module node_info returns nodes managed: {type: bool}
module node_info returns nodes name: {type: str}
module node_info returns nodes node: {type: str}
module node_info returns nodes node_claim: {type: str}
module node_info returns nodes node_pool: {type: str}
module node_info returns nodes nominated: {type: bool}
module node_info returns nodes pod_limits: {type: dict}
module node_info returns nodes pod_requests: {type: dict}
module node_info returns nodes pods: {elements: str, type: list}
module node_info returns nodes provider_id: {type: str}
module node_info returns nodes ready: {type: bool}
module node_info returns nodes registered: {type: bool}
module node_info returns nodes reschedulable_pods: {elements: str, type: list}
module node_info returns nodes state: {type: str}
module node_info returns nodes taints: {elements: dict, type: list}
module node_info returns nodes ttl_left: {type: int}
module node_info returns nodes volumes: {type: dict}
module node_info returns states: {type: dict}
module node_info returns total: {type: int}
module ready_condition: {}
module ready_condition option api_key: {type: str}
module ready_condition option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module ready_condition option client_cert:
  aliases: [cert_file]
  type: path
module ready_condition option client_key:
  aliases: [key_file]
  type: path
module ready_condition option concurrency: {default: 8, type: int}
module ready_condition option context: {type: str}
module ready_condition option host: {type: str}
module ready_condition option kubeconfig: {type: raw}
module ready_condition option label_selectors: {elements: str, type: list}
module ready_condition option names: {elements: str, type: list}
module ready_condition option no_proxy: {type: str}
module ready_condition option node_pools: {elements: str, type: list}
module ready_condition option proxy: {type: str}
module ready_condition option request_timeout: {default: 30s, type: str}
module ready_condition option roll_up: {default: false, type: bool}
module ready_condition option validate_certs:
  aliases: [verify_ssl]
  type: bool
module ready_condition returns changes: {elements: dict, type: list}
module ready_condition returns counts: {type: dict}
module ready_condition returns errors: {elements: dict, type: list}
module ready_condition returns totals: {elements: dict, type: list}
module ready_condition returns truncated: {type: bool}
module ready_condition returns waiting: {elements: dict, type: list}
module ready_condition returns waiting_totals: {elements: dict, type: list}
module registration: {}
module registration option api_key: {type: str}
module registration option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module registration option client_cert:
  aliases: [cert_file]
  type: path
module registration option client_key:
  aliases: [key_file]
  type: path
module registration option concurrency: {default: 8, type: int}
module registration option context: {type: str}
module registration option defer_to_karpenter: {default: true, type: bool}
module registration option host: {type: str}
module registration option kubeconfig: {type: raw}
module registration option label_selectors: {elements: str, type: list}
module registration option missing_taint:
  choices: [register, reject]
  default: register
  type: str
module registration option names: {elements: str, type: list}
module registration option no_proxy: {type: str}
module registration option node_pools: {elements: str, type: list}
module registration option proxy: {type: str}
module registration option request_timeout: {default: 30s, type: str}
module registration option sync_startup_taints: {default: true, type: bool}
module registration option validate_certs:
  aliases: [verify_ssl]
  type: bool
module registration returns changes: {elements: dict, type: list}
module registration returns counts: {type: dict}
module registration returns errors: {elements: dict, type: list}
module registration returns totals: {elements: dict, type: list}
module registration returns truncated: {type: bool}
module registration returns unfinished: {type: int}
module registration returns waiting: {elements: dict, type: list}
module registration returns waiting_totals: {elements: dict, type: list}
module write_report: {}
module write_report option json_path: {type: path}
module write_report option markdown_path: {type: path}
module write_report option metrics_path: {type: path}
module write_report option path_per_cluster: {default: false, type: bool}
module write_report option pushgateway_url: {type: str}
module write_report option summary: {required: true, type: dict}
module write_report returns written: {elements: str, type: list}
role capacity: {}
role capacity option capacity_ec2_cluster_name: {type: raw}
role capacity option capacity_ec2_profile: {type: raw}
role capacity option capacity_ec2_region: {type: raw}
role capacity option capacity_instances: {type: raw}
role capacity option karpenter_context: {type: raw}
role capacity option karpenter_kubeconfig: {type: raw}
role capacity option karpenter_node_pools: {type: raw}
role disruption: {}
role disruption option disruption_defer_to_karpenter: {type: raw}
role disruption option disruption_force: {type: raw}
role disruption option disruption_key: {type: raw}
role disruption option disruption_label_selectors: {type: raw}
role disruption option disruption_names: {type: raw}
role disruption option disruption_node_pools: {type: raw}
role disruption option disruption_owner: {default: reconcile, type: raw}
role disruption option disruption_reason: {type: raw}
role disruption option karpenter_context: {type: raw}
role disruption option karpenter_kubeconfig: {type: raw}
role disruption option karpenter_node_pools: {type: raw}
role lifecycle: {}
role lifecycle option karpenter_context: {type: raw}
role lifecycle option karpenter_kubeconfig: {type: raw}
role lifecycle option karpenter_node_pools: {type: raw}
role lifecycle option lifecycle_defer_to_karpenter: {type: raw}
role lifecycle option lifecycle_initialization_ttl: {type: raw}
role lifecycle option lifecycle_label_selectors: {type: raw}
role lifecycle option lifecycle_launch_ttl: {type: raw}
role lifecycle option lifecycle_max_deletions: {type: raw}
role lifecycle option lifecycle_missing_taint: {type: raw}
role lifecycle option lifecycle_names: {type: raw}
role lifecycle option lifecycle_node_pools: {type: raw}
role lifecycle option lifecycle_pool_ttls: {type: raw}
role lifecycle option lifecycle_roll_up: {type: raw}
role lifecycle option lifecycle_sync_startup_taints: {type: raw}
role lifecycle option lifecycle_ttl: {type: raw}
role report: {}
role report option karpenter_context: {type: raw}
role report option karpenter_kubeconfig: {type: raw}
role report option karpenter_node_pools: {type: raw}
role report option report_cluster: {type: raw}
role report option report_fail_on_drift: {default: false, type: raw}
role report option report_json_path: {type: raw}
role report option report_markdown_path: {type: raw}
role report option report_metrics_path: {type: raw}
role report option report_pushgateway_url: {type: raw}
