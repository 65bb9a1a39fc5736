---
requires_ansible: ">=2.16.0"
action_groups:
  k8s:
    - capacity_type
    - disruption_taint
    - fleet_report
    - initialization
    - launch
    - liveness
    - node_info
    - pause
    - ready_condition
    - registration
    - repair
    - retirement
    - termination
  # The roles set their connection on this group, so that a play's own defaults for k8s still apply.
  in_roles:
    - metadata:
        extend_group: [nodeops.karpenter.k8s]
plugin_routing:
  # The action plugin runs a step on the controller where that is safe, and otherwise runs its module.
  modules:
    capacity_type: {action_plugin: nodeops.karpenter.step}
    disruption_taint: {action_plugin: nodeops.karpenter.step}
    initialization: {action_plugin: nodeops.karpenter.step}
    launch: {action_plugin: nodeops.karpenter.step}
    liveness: {action_plugin: nodeops.karpenter.step}
    node_info: {action_plugin: nodeops.karpenter.step}
    pause: {action_plugin: nodeops.karpenter.step}
    ready_condition: {action_plugin: nodeops.karpenter.step}
    registration: {action_plugin: nodeops.karpenter.step}
    repair: {action_plugin: nodeops.karpenter.step}
    retirement: {action_plugin: nodeops.karpenter.step}
    termination: {action_plugin: nodeops.karpenter.step}
