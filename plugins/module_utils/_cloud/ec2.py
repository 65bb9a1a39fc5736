"""The capacity type of each EC2 instance that Karpenter launched for a cluster."""

from __future__ import annotations

import re

from .._common.errors import Failure, InvalidOption
from .._common.prose import counted, shortened
from .._karpenter import keys
from .._kubernetes.objects import Object, field

_NODE_CLASS_TAG = "karpenter.k8s.aws/ec2nodeclass"
_CLUSTER_TAG = "eks:eks-cluster-name"
_LIVE_STATES = ["pending", "running", "stopping", "stopped", "shutting-down"]


def describe(params: Object, _check_mode: bool) -> Object:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.parsers import ResponseParserError

    cluster = params["cluster_name"].strip()
    # In a filter, * and ? are wildcards, and would reach into other clusters.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", cluster):
        raise InvalidOption("cluster_name", "it must be the name of one EKS cluster, such as prod-eu.")
    region, profile, endpoint_url = (
        (params[name] or "").strip() or None for name in ("region", "profile", "endpoint_url")
    )
    try:
        config = Config(connect_timeout=10, read_timeout=30, retries={"mode": "standard"})
        client = boto3.Session(profile_name=profile, region_name=region).client(
            "ec2", endpoint_url=endpoint_url, config=config
        )
        pages = client.get_paginator("describe_instances").paginate(
            Filters=[
                {"Name": "tag-key", "Values": [keys.NODE_POOL_LABEL]},
                {"Name": "tag-key", "Values": [_NODE_CLASS_TAG]},
                {"Name": f"tag:{_CLUSTER_TAG}", "Values": [cluster]},
                {"Name": "instance-state-name", "Values": _LIVE_STATES},
            ],
            PaginationConfig={"PageSize": 1000},
        )
        instances = {
            _provider_id(one): _capacity_type(one) for one in pages.search("Reservations[].Instances[]") if one
        }
    except (BotoCoreError, ClientError, ResponseParserError, ValueError) as error:
        raise Failure(
            f"Cannot list the EC2 instances of the cluster {cluster}: {shortened(str(error), 300).rstrip('.')}. "
            "Check the AWS credentials and region, and that they allow ec2:DescribeInstances."
        ) from None
    warnings = []
    if not instances:
        warnings.append(
            f"No instance has the tags {keys.NODE_POOL_LABEL}, {_NODE_CLASS_TAG} and {_CLUSTER_TAG}={cluster}. "
            "Check the cluster's name and the region. The instances of EKS Auto Mode have other tags."
        )
    message = f"Found {counted(len(instances), 'instance')}."
    return {"changed": False, "msg": message, "instances": instances, "warnings": warnings}


def _provider_id(instance: Object) -> str:
    return f"aws:///{field(instance, 'Placement', 'AvailabilityZone')}/{instance['InstanceId']}"


def _capacity_type(instance: Object) -> str:
    if instance.get("SpotInstanceRequestId"):
        return keys.SPOT
    # An on-demand instance can land in an open reservation by chance. Karpenter asks for its own explicitly.
    preference = field(instance, "CapacityReservationSpecification", "CapacityReservationPreference")
    is_reserved = instance.get("CapacityReservationId") and preference == "capacity-reservations-only"
    return keys.RESERVED if is_reserved else keys.ON_DEMAND
