# yamllint disable-file
# Recorded from release b553772 by record.py.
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
filter task_file:
  positional: [playbook_dir]
filter task_file option _input: {required: true, type: raw}
filter task_file option playbook_dir: {required: true, type: str}
filter task_file returns _value: {type: str}
group in_roles has capacity_type: {}
group in_roles has disruption_taint: {}
group in_roles has fleet_report: {}
group in_roles has initialization: {}
group in_roles has launch: {}
group in_roles has liveness: {}
group in_roles has node_info: {}
group in_roles has pause: {}
group in_roles has ready_condition: {}
group in_roles has registration: {}
group in_roles has repair: {}
group in_roles has retirement: {}
group in_roles has termination: {}
group k8s has capacity_type: {}
group k8s has disruption_taint: {}
group k8s has fleet_report: {}
group k8s has initialization: {}
group k8s has launch: {}
group k8s has liveness: {}
group k8s has node_info: {}
group k8s has pause: {}
group k8s has ready_condition: {}
group k8s has registration: {}
group k8s has repair: {}
group k8s has retirement: {}
group k8s has termination: {}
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
inventory nodes option controlled_node_classes: {elements: str, type: list}
inventory nodes option fields: {elements: str, type: list}
inventory nodes option groups: {}
inventory nodes option host: {type: str}
inventory nodes option impersonate_groups: {elements: str, type: list}
inventory nodes option impersonate_user: {type: str}
inventory nodes option keyed_groups: {}
inventory nodes option kubeconfig: {type: raw}
inventory nodes option label_selectors: {elements: str, type: list}
inventory nodes option leading_separator: {}
inventory nodes option names: {elements: str, type: list}
inventory nodes option no_proxy: {type: str}
inventory nodes option node_classes: {elements: str, type: list}
inventory nodes option node_pools: {elements: str, type: list}
inventory nodes option plugin:
  choices: [nodeops.karpenter.nodes]
  required: true
  type: str
inventory nodes option pool_ttls: {type: dict}
inventory nodes option proxy: {type: str}
inventory nodes option request_timeout: {default: 30s, type: str}
inventory nodes option retirement_rules: {type: raw}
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
lookup results: {}
lookup results option _terms: {elements: str, type: list}
lookup results option failed: {default: false, type: bool}
lookup results returns _raw: {elements: dict, type: list}
lookup role_options: {}
lookup role_options option _terms: {elements: str, required: true, type: list}
lookup role_options returns _raw: {elements: dict, type: list}
module begin_pass: {}
module begin_pass option roles: {default: true, type: bool}
module begin_pass returns findings: {elements: str, type: list}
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
module capacity_type option controlled_node_classes: {elements: str, type: list}
module capacity_type option host: {type: str}
module capacity_type option impersonate_groups: {elements: str, type: list}
module capacity_type option impersonate_user: {type: str}
module capacity_type option instances: {required: true, type: dict}
module capacity_type option kubeconfig: {type: raw}
module capacity_type option label_selectors: {elements: str, type: list}
module capacity_type option names: {elements: str, type: list}
module capacity_type option no_proxy: {type: str}
module capacity_type option node_classes: {elements: str, type: list}
module capacity_type option node_pools: {elements: str, type: list}
module capacity_type option proxy: {type: str}
module capacity_type option request_timeout: {default: 30s, type: str}
module capacity_type option validate_certs:
  aliases: [verify_ssl]
  type: bool
module capacity_type returns changes: {elements: dict, type: list}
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
module disruption_taint option controlled_node_classes: {elements: str, type: list}
module disruption_taint option defer_to_karpenter: {default: true, type: bool}
module disruption_taint option exclusive: {default: false, type: bool}
module disruption_taint option force: {default: false, type: bool}
module disruption_taint option host: {type: str}
module disruption_taint option impersonate_groups: {elements: str, type: list}
module disruption_taint option impersonate_user: {type: str}
module disruption_taint option key: {default: karpenter.sh/disrupted, type: str}
module disruption_taint option kubeconfig: {type: raw}
module disruption_taint option label_selectors: {elements: str, type: list}
module disruption_taint option names: {elements: str, type: list}
module disruption_taint option no_proxy: {type: str}
module disruption_taint option node_classes: {elements: str, type: list}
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
module disruption_taint returns tainted: {elements: str, type: list}
module disruption_taint returns waiting: {elements: dict, type: list}
module ec2_capacity_info: {}
module ec2_capacity_info option cluster_name: {required: true, type: str}
module ec2_capacity_info option endpoint_url: {type: str}
module ec2_capacity_info option profile: {type: str}
module ec2_capacity_info option region: {type: str}
module ec2_capacity_info returns instances: {type: dict}
module fleet_report: {}
module fleet_report option api_key: {type: str}
module fleet_report option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module fleet_report option client_cert:
  aliases: [cert_file]
  type: path
module fleet_report option client_key:
  aliases: [key_file]
  type: path
module fleet_report option concurrency: {default: 8, type: int}
module fleet_report option context: {type: str}
module fleet_report option controlled_node_classes: {elements: str, type: list}
module fleet_report option host: {type: str}
module fleet_report option impersonate_groups: {elements: str, type: list}
module fleet_report option impersonate_user: {type: str}
module fleet_report option kubeconfig: {type: raw}
module fleet_report option label_selectors: {elements: str, type: list}
module fleet_report option names: {elements: str, type: list}
module fleet_report option no_proxy: {type: str}
module fleet_report option node_classes: {elements: str, type: list}
module fleet_report option node_pools: {elements: str, type: list}
module fleet_report option proxy: {type: str}
module fleet_report option request_timeout: {default: 30s, type: str}
module fleet_report option validate_certs:
  aliases: [verify_ssl]
  type: bool
module fleet_report returns cluster: {type: str}
module fleet_report returns cordoned: {type: int}
module fleet_report returns lines: {elements: str, type: list}
module fleet_report returns nodes: {elements: dict, type: list}
module fleet_report returns written: {elements: str, type: list}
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
module initialization option controlled_node_classes: {elements: str, type: list}
module initialization option defer_to_karpenter: {default: true, type: bool}
module initialization option host: {type: str}
module initialization option impersonate_groups: {elements: str, type: list}
module initialization option impersonate_user: {type: str}
module initialization option kubeconfig: {type: raw}
module initialization option label_selectors: {elements: str, type: list}
module initialization option names: {elements: str, type: list}
module initialization option no_proxy: {type: str}
module initialization option node_classes: {elements: str, type: list}
module initialization option node_pools: {elements: str, type: list}
module initialization option proxy: {type: str}
module initialization option request_timeout: {default: 30s, type: str}
module initialization option validate_certs:
  aliases: [verify_ssl]
  type: bool
module initialization returns changes: {elements: dict, type: list}
module initialization returns waiting: {elements: dict, type: list}
module launch: {}
module launch option api_key: {type: str}
module launch option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module launch option client_cert:
  aliases: [cert_file]
  type: path
module launch option client_key:
  aliases: [key_file]
  type: path
module launch option concurrency: {default: 8, type: int}
module launch option context: {type: str}
module launch option controlled_node_classes: {elements: str, type: list}
module launch option host: {type: str}
module launch option impersonate_groups: {elements: str, type: list}
module launch option impersonate_user: {type: str}
module launch option kubeconfig: {type: raw}
module launch option label_selectors: {elements: str, type: list}
module launch option launch_errors: {type: dict}
module launch option launched: {type: dict}
module launch option names: {elements: str, type: list}
module launch option no_proxy: {type: str}
module launch option node_classes: {elements: str, type: list}
module launch option node_pools: {elements: str, type: list}
module launch option proxy: {type: str}
module launch option request_timeout: {default: 30s, type: str}
module launch option uids: {elements: str, type: list}
module launch option validate_certs:
  aliases: [verify_ssl]
  type: bool
module launch returns changes: {elements: dict, type: list}
module launch returns to_launch: {elements: dict, type: list}
module launch returns to_terminate: {elements: dict, type: list}
module launch returns waiting: {elements: dict, type: list}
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
module liveness option controlled_node_classes: {elements: str, type: list}
module liveness option defer_to_karpenter: {default: true, type: bool}
module liveness option host: {type: str}
module liveness option impersonate_groups: {elements: str, type: list}
module liveness option impersonate_user: {type: str}
module liveness option initialization_ttl: {type: str}
module liveness option kubeconfig: {type: raw}
module liveness option label_selectors: {elements: str, type: list}
module liveness option launch_ttl: {type: str}
module liveness option max_deletions: {default: 100, type: int}
module liveness option names: {elements: str, type: list}
module liveness option no_proxy: {type: str}
module liveness option node_classes: {elements: str, type: list}
module liveness option node_pools: {elements: str, type: list}
module liveness option pool_initialization_ttls: {type: dict}
module liveness option pool_ttls: {type: dict}
module liveness option proxy: {type: str}
module liveness option request_timeout: {default: 30s, type: str}
module liveness option ttl: {default: 15m, type: str}
module liveness option validate_certs:
  aliases: [verify_ssl]
  type: bool
module liveness returns changes: {elements: dict, type: list}
module liveness returns waiting: {elements: dict, type: list}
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
module node_info option controlled_node_classes: {elements: str, type: list}
module node_info option fields: {elements: str, type: list}
module node_info option host: {type: str}
module node_info option impersonate_groups: {elements: str, type: list}
module node_info option impersonate_user: {type: str}
module node_info option kubeconfig: {type: raw}
module node_info option label_selectors: {elements: str, type: list}
module node_info option limit: {type: int}
module node_info option names: {elements: str, type: list}
module node_info option no_proxy: {type: str}
module node_info option node_classes: {elements: str, type: list}
module node_info option node_pools: {elements: str, type: list}
module node_info option pool_ttls: {type: dict}
module node_info option proxy: {type: str}
module node_info option request_timeout: {default: 30s, type: str}
module node_info option retirement_rules: {type: raw}
module node_info option ttl: {default: 15m, type: str}
module node_info option validate_certs:
  aliases: [verify_ssl]
  type: bool
module node_info returns context: {type: str}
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
module node_info returns nodes cordoned: {type: bool}
module node_info returns nodes created: {type: str}
module node_info returns nodes daemonset_limits: {type: dict}
module node_info returns nodes daemonset_requests: {type: dict}
module node_info returns nodes deleting: {type: bool}
module node_info returns nodes disruptable: {type: bool}
module node_info returns nodes drifted: {type: dict}
module node_info returns nodes events: {elements: dict, type: list}
module node_info returns nodes expires: {type: str}
module node_info returns nodes held_by_budget: {type: bool}
module node_info returns nodes host_ports: {elements: dict, type: list}
module node_info returns nodes hostname: {type: str}
module node_info returns nodes initialized: {type: bool}
module node_info returns nodes instance_type: {type: str}
module node_info returns nodes labels: {type: dict}
module node_info returns nodes managed: {type: bool}
module node_info returns nodes name: {type: str}
module node_info returns nodes node: {type: str}
module node_info returns nodes node_claim: {type: str}
module node_info returns nodes node_pool: {type: str}
module node_info returns nodes nominated: {type: bool}
module node_info returns nodes paused: {type: dict}
module node_info returns nodes pod_limits: {type: dict}
module node_info returns nodes pod_requests: {type: dict}
module node_info returns nodes pods: {elements: str, type: list}
module node_info returns nodes provider_id: {type: str}
module node_info returns nodes ready: {type: bool}
module node_info returns nodes registered: {type: bool}
module node_info returns nodes reschedulable_pods: {elements: str, type: list}
module node_info returns nodes reservation_ended: {type: dict}
module node_info returns nodes retirement: {type: dict}
module node_info returns nodes state: {type: str}
module node_info returns nodes taints: {elements: dict, type: list}
module node_info returns nodes ttl_left: {type: int}
module node_info returns nodes verdict: {type: dict}
module node_info returns nodes volumes: {type: dict}
module node_info returns nodes zone: {type: str}
module node_info returns paused: {elements: dict, type: list}
module node_info returns server: {type: str}
module node_info returns states: {type: dict}
module node_info returns time: {type: str}
module node_info returns total: {type: int}
module node_info returns verdicts: {elements: dict, type: list}
module pause: {}
module pause option api_key: {type: str}
module pause option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module pause option client_cert:
  aliases: [cert_file]
  type: path
module pause option client_key:
  aliases: [key_file]
  type: path
module pause option concurrency: {default: 8, type: int}
module pause option context: {type: str}
module pause option duration: {type: str}
module pause option host: {type: str}
module pause option impersonate_groups: {elements: str, type: list}
module pause option impersonate_user: {type: str}
module pause option kubeconfig: {type: raw}
module pause option no_proxy: {type: str}
module pause option node_classes: {elements: str, type: list}
module pause option node_pools: {elements: str, type: list}
module pause option proxy: {type: str}
module pause option reason: {type: str}
module pause option request_timeout: {default: 30s, type: str}
module pause option state:
  choices: [present, absent]
  default: present
  type: str
module pause option validate_certs:
  aliases: [verify_ssl]
  type: bool
module pause returns changes: {elements: dict, type: list}
module ready_condition: {}
module ready_condition option api_key: {type: str}
module ready_condition option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module ready_condition option cached: {default: false, type: bool}
module ready_condition option client_cert:
  aliases: [cert_file]
  type: path
module ready_condition option client_key:
  aliases: [key_file]
  type: path
module ready_condition option concurrency: {default: 8, type: int}
module ready_condition option context: {type: str}
module ready_condition option controlled_node_classes: {elements: str, type: list}
module ready_condition option host: {type: str}
module ready_condition option impersonate_groups: {elements: str, type: list}
module ready_condition option impersonate_user: {type: str}
module ready_condition option kubeconfig: {type: raw}
module ready_condition option label_selectors: {elements: str, type: list}
module ready_condition option names: {elements: str, type: list}
module ready_condition option no_proxy: {type: str}
module ready_condition option node_classes: {elements: str, type: list}
module ready_condition option node_pools: {elements: str, type: list}
module ready_condition option proxy: {type: str}
module ready_condition option request_timeout: {default: 30s, type: str}
module ready_condition option roll_up: {default: false, type: bool}
module ready_condition option validate_certs:
  aliases: [verify_ssl]
  type: bool
module ready_condition returns changes: {elements: dict, type: list}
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
module registration option controlled_node_classes: {elements: str, type: list}
module registration option defer_to_karpenter: {default: true, type: bool}
module registration option host: {type: str}
module registration option impersonate_groups: {elements: str, type: list}
module registration option impersonate_user: {type: str}
module registration option kubeconfig: {type: raw}
module registration option label_selectors: {elements: str, type: list}
module registration option missing_taint:
  choices: [register, reject]
  default: register
  type: str
module registration option names: {elements: str, type: list}
module registration option no_proxy: {type: str}
module registration option node_classes: {elements: str, type: list}
module registration option node_pools: {elements: str, type: list}
module registration option proxy: {type: str}
module registration option request_timeout: {default: 30s, type: str}
module registration option sync_startup_taints: {default: true, type: bool}
module registration option validate_certs:
  aliases: [verify_ssl]
  type: bool
module registration returns changes: {elements: dict, type: list}
module registration returns unfinished: {type: int}
module registration returns waiting: {elements: dict, type: list}
module repair: {}
module repair option api_key: {type: str}
module repair option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module repair option client_cert:
  aliases: [cert_file]
  type: path
module repair option client_key:
  aliases: [key_file]
  type: path
module repair option concurrency: {default: 8, type: int}
module repair option conditions: {type: raw}
module repair option context: {type: str}
module repair option controlled_node_classes: {elements: str, type: list}
module repair option drain_timeout: {type: str}
module repair option host: {type: str}
module repair option impersonate_groups: {elements: str, type: list}
module repair option impersonate_user: {type: str}
module repair option kubeconfig: {type: raw}
module repair option label_selectors: {elements: str, type: list}
module repair option max_unhealthy: {default: 20%, type: str}
module repair option missing_node_ttl: {type: str}
module repair option names: {elements: str, type: list}
module repair option no_proxy: {type: str}
module repair option node_classes: {elements: str, type: list}
module repair option node_pools: {elements: str, type: list}
module repair option proxy: {type: str}
module repair option request_timeout: {default: 30s, type: str}
module repair option validate_certs:
  aliases: [verify_ssl]
  type: bool
module repair returns changes: {elements: dict, type: list}
module repair returns waiting: {elements: dict, type: list}
module retirement: {}
module retirement option api_key: {type: str}
module retirement option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module retirement option client_cert:
  aliases: [cert_file]
  type: path
module retirement option client_key:
  aliases: [key_file]
  type: path
module retirement option concurrency: {default: 8, type: int}
module retirement option context: {type: str}
module retirement option controlled_node_classes: {elements: str, type: list}
module retirement option host: {type: str}
module retirement option impersonate_groups: {elements: str, type: list}
module retirement option impersonate_user: {type: str}
module retirement option kubeconfig: {type: raw}
module retirement option label_selectors: {elements: str, type: list}
module retirement option names: {elements: str, type: list}
module retirement option no_proxy: {type: str}
module retirement option node_classes: {elements: str, type: list}
module retirement option node_pools: {elements: str, type: list}
module retirement option proxy: {type: str}
module retirement option request_timeout: {default: 30s, type: str}
module retirement option rules: {required: true, type: raw}
module retirement option validate_certs:
  aliases: [verify_ssl]
  type: bool
module retirement returns changes: {elements: dict, type: list}
module retirement returns rules: {elements: dict, type: list}
module retirement returns waiting: {elements: dict, type: list}
module termination: {}
module termination option api_key: {type: str}
module termination option ca_cert:
  aliases: [ssl_ca_cert]
  type: path
module termination option client_cert:
  aliases: [cert_file]
  type: path
module termination option client_key:
  aliases: [key_file]
  type: path
module termination option concurrency: {default: 8, type: int}
module termination option context: {type: str}
module termination option controlled_node_classes: {elements: str, type: list}
module termination option host: {type: str}
module termination option impersonate_groups: {elements: str, type: list}
module termination option impersonate_user: {type: str}
module termination option kubeconfig: {type: raw}
module termination option label_selectors: {elements: str, type: list}
module termination option launch_timeout: {default: 30m, type: str}
module termination option names: {elements: str, type: list}
module termination option no_proxy: {type: str}
module termination option node_classes: {elements: str, type: list}
module termination option node_pools: {elements: str, type: list}
module termination option proxy: {type: str}
module termination option request_timeout: {default: 30s, type: str}
module termination option terminated: {elements: str, type: list}
module termination option uids: {elements: str, type: list}
module termination option validate_certs:
  aliases: [verify_ssl]
  type: bool
module termination option wait: {type: str}
module termination returns changes: {elements: dict, type: list}
module termination returns leaving: {elements: dict, type: list}
module termination returns to_terminate: {elements: dict, type: list}
module termination returns waiting: {elements: dict, type: list}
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
role capacity option karpenter_controlled_node_classes: {type: raw}
role capacity option karpenter_kubeconfig: {type: raw}
role capacity option karpenter_node_classes: {type: raw}
role capacity option karpenter_node_pools: {type: raw}
role capacity option karpenter_strict: {type: raw}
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
role disruption option karpenter_controlled_node_classes: {type: raw}
role disruption option karpenter_kubeconfig: {type: raw}
role disruption option karpenter_node_classes: {type: raw}
role disruption option karpenter_node_pools: {type: raw}
role disruption option karpenter_strict: {type: raw}
role lifecycle: {}
role lifecycle option karpenter_context: {type: raw}
role lifecycle option karpenter_controlled_node_classes: {type: raw}
role lifecycle option karpenter_kubeconfig: {type: raw}
role lifecycle option karpenter_node_classes: {type: raw}
role lifecycle option karpenter_node_pools: {type: raw}
role lifecycle option karpenter_strict: {type: raw}
role lifecycle option lifecycle_defer_to_karpenter: {type: raw}
role lifecycle option lifecycle_initialization_ttl: {type: raw}
role lifecycle option lifecycle_label_selectors: {type: raw}
role lifecycle option lifecycle_launch_ttl: {type: raw}
role lifecycle option lifecycle_max_deletions: {type: raw}
role lifecycle option lifecycle_missing_taint: {type: raw}
role lifecycle option lifecycle_names: {type: raw}
role lifecycle option lifecycle_node_pools: {type: raw}
role lifecycle option lifecycle_pool_initialization_ttls: {type: raw}
role lifecycle option lifecycle_pool_ttls: {type: raw}
role lifecycle option lifecycle_roll_up: {type: raw}
role lifecycle option lifecycle_sync_startup_taints: {type: raw}
role lifecycle option lifecycle_ttl: {type: raw}
role machines: {}
role machines option karpenter_context: {type: raw}
role machines option karpenter_controlled_node_classes: {type: raw}
role machines option karpenter_kubeconfig: {type: raw}
role machines option karpenter_node_classes: {type: raw}
role machines option karpenter_node_pools: {type: raw}
role machines option karpenter_strict: {type: raw}
role machines option machines_label_selectors: {type: raw}
role machines option machines_launch_tasks: {type: raw}
role machines option machines_launch_timeout: {type: raw}
role machines option machines_names: {type: raw}
role machines option machines_node_pools: {type: raw}
role machines option machines_terminate_tasks: {type: raw}
role machines option machines_wait: {type: raw}
role repair: {}
role repair option karpenter_context: {type: raw}
role repair option karpenter_controlled_node_classes: {type: raw}
role repair option karpenter_kubeconfig: {type: raw}
role repair option karpenter_node_classes: {type: raw}
role repair option karpenter_node_pools: {type: raw}
role repair option karpenter_strict: {type: raw}
role repair option repair_conditions: {type: raw}
role repair option repair_drain_timeout: {type: raw}
role repair option repair_label_selectors: {type: raw}
role repair option repair_max_unhealthy: {type: raw}
role repair option repair_missing_node_ttl: {type: raw}
role repair option repair_names: {type: raw}
role repair option repair_node_pools: {type: raw}
role report: {}
role report option karpenter_context: {type: raw}
role report option karpenter_controlled_node_classes: {type: raw}
role report option karpenter_kubeconfig: {type: raw}
role report option karpenter_node_classes: {type: raw}
role report option karpenter_node_pools: {type: raw}
role report option karpenter_strict: {type: raw}
role report option report_cluster: {type: raw}
role report option report_fail_on_drift: {default: false, type: raw}
role report option report_json_path: {type: raw}
role report option report_markdown_path: {type: raw}
role report option report_metrics_path: {type: raw}
role report option report_pushgateway_url: {type: raw}
role retirement: {}
role retirement option karpenter_context: {type: raw}
role retirement option karpenter_controlled_node_classes: {type: raw}
role retirement option karpenter_kubeconfig: {type: raw}
role retirement option karpenter_node_classes: {type: raw}
role retirement option karpenter_node_pools: {type: raw}
role retirement option karpenter_strict: {type: raw}
role retirement option retirement_rules: {type: raw}
