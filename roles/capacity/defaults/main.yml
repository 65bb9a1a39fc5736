---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
capacity_instances:
capacity_ec2_cluster_name:
capacity_ec2_region:
capacity_ec2_profile:
