---
_capacity_has_instances: "{{ capacity_instances | nodeops.karpenter.setting is not none }}"
_capacity_has_ec2: "{{ capacity_ec2_cluster_name | nodeops.karpenter.setting is not none }}"
