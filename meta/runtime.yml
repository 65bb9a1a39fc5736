---
requires_ansible: ">=2.16.0"
action_groups:
  k8s:
    - capacity_type
    - disruption_taint
    - initialization
    - liveness
    - node_info
    - ready_condition
    - registration
  # The roles set their connection on this group, so that a play's own defaults for k8s still apply.
  in_roles:
    - metadata:
        extend_group: [nodeops.karpenter.k8s]
