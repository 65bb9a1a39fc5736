#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: ec2_capacity_info
short_description: Get the capacity type of a cluster's EC2 instances
description:
  - Lists the instances that Karpenter launched for one EKS cluster, in the form that
    M(nodeops.karpenter.capacity_type) takes.
  - It uses boto3's usual credentials, region and endpoint, and needs C(ec2:DescribeInstances).
requirements:
  - Python 3.10 or later
  - The Python library C(boto3)
options:
  cluster_name:
    description: The value of the instances' C(eks:eks-cluster-name) tag.
    type: str
    required: true
  region:
    description: The AWS region, in place of E(AWS_DEFAULT_REGION) or the profile's.
    type: str
  profile:
    description: The AWS profile, in place of E(AWS_PROFILE).
    type: str
  endpoint_url:
    description: The EC2 endpoint, in place of E(AWS_ENDPOINT_URL) or the region's own.
    type: str
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
extends_documentation_fragment:
  - nodeops.karpenter._cluster.read_only
"""

EXAMPLES = r"""
- name: Ask EC2
  nodeops.karpenter.ec2_capacity_info:
    cluster_name: prod-eu
    region: eu-west-1
  register: ec2

- name: Relabel the machines whose reservation has ended
  nodeops.karpenter.capacity_type:
    instances: "{{ ec2.instances }}"
"""

RETURN = r"""
instances:
  description: Maps each provider ID to C(reserved), C(on-demand) or C(spot).
  returned: success
  type: dict
  sample: {"aws:///eu-west-1a/i-0a1b2c3d4e5f67890": on-demand}
"""

from ..module_utils._ansible.module import run_task
from ..module_utils._cloud import ec2


def main() -> None:
    run_task(
        ec2.describe,
        {
            "cluster_name": {"type": "str", "required": True},
            "region": {"type": "str"},
            "profile": {"type": "str"},
            "endpoint_url": {"type": "str"},
        },
        ["boto3"],
    )


if __name__ == "__main__":
    main()
