---
# "" is unset. meta/argument_specs.yml says what each one means.
capacity_instances: ""
capacity_ec2_cluster_name: ""
capacity_ec2_region: ""
capacity_ec2_profile: ""
