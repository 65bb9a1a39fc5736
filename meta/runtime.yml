---
requires_ansible: ">=2.16.0"
action_groups:
  k8s:
    - adoption
    - capacity_type
    - disruption_taint
    - doctor
    - fleet_report
    - initialization
    - launch
    - liveness
    - maintenance
    - node_info
    - pause
    - ready_condition
    - registration
    - repair
    - retirement
    - scaling
    - termination
    - upkeep
plugin_routing:
  # The action plugin gives a step its variables, and runs it on the controller where that is safe.
  modules:
    adoption: {action_plugin: nodeops.karpenter.step}
    capacity_type: {action_plugin: nodeops.karpenter.step}
    disruption_taint: {action_plugin: nodeops.karpenter.step}
    doctor: {action_plugin: nodeops.karpenter.step}
    ec2_capacity_info: {action_plugin: nodeops.karpenter.step}
    initialization: {action_plugin: nodeops.karpenter.step}
    launch: {action_plugin: nodeops.karpenter.step}
    liveness: {action_plugin: nodeops.karpenter.step}
    maintenance: {action_plugin: nodeops.karpenter.step}
    node_info: {action_plugin: nodeops.karpenter.step}
    pause: {action_plugin: nodeops.karpenter.step}
    ready_condition: {action_plugin: nodeops.karpenter.step}
    registration: {action_plugin: nodeops.karpenter.step}
    repair: {action_plugin: nodeops.karpenter.step}
    retirement: {action_plugin: nodeops.karpenter.step}
    scaling: {action_plugin: nodeops.karpenter.step}
    termination: {action_plugin: nodeops.karpenter.step}
    upkeep: {action_plugin: nodeops.karpenter.step}
