"""ec2_capacity_info against an endpoint on loopback, so that botocore builds each request and parses each reply."""

import json
from urllib.parse import parse_qsl

import pytest
import yaml

from ..looks import labels
from ..sandbox import builders as b
from ..sandbox.proxy import Reply, serving
from .documents import plugin_text
from .state import versions

AWS_SECRET = "aws-s3cr3t"
RESERVATION = "<capacityReservationId>cr-1</capacityReservationId>"
PREFERENCE = (
    "<capacityReservationSpecification><capacityReservationPreference>{}"
    "</capacityReservationPreference></capacityReservationSpecification>"
)
PAGES = [
    {
        "reserved": RESERVATION + PREFERENCE.format("capacity-reservations-only"),
        "open": RESERVATION + PREFERENCE.format("open"),
    },
    {},
    {
        "spot": "<spotInstanceRequestId>sir-1</spotInstanceRequestId>" + RESERVATION,
        "ended": PREFERENCE.format("capacity-reservations-only"),
    },
]
DENIED = Reply(
    403,
    b"<Response><Errors><Error><Code>UnauthorizedOperation</Code><Message>No.</Message></Error></Errors></Response>",
)


def form(call):
    return dict(parse_qsl(call.body.decode()))


def page(call):
    number = int(form(call).get("NextToken", 0))
    instances = "".join(
        f"<item><instanceId>i-{name}</instanceId><placement><availabilityZone>eu-west-1a</availabilityZone></placement>{rest}</item>"
        for name, rest in PAGES[number].items()
    )
    token = f"<nextToken>{number + 1}</nextToken>" if number + 1 < len(PAGES) else ""
    body = f"<reservationSet><item><instancesSet>{instances}</instancesSet></item></reservationSet>{token}"
    return Reply(200, f"<DescribeInstancesResponse>{body}</DescribeInstancesResponse>".encode())


@pytest.fixture
def ec2(monkeypatch):
    with serving(page) as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint.url)
        monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "testing")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", AWS_SECRET)
        yield endpoint


@pytest.fixture
def reserved(cluster):
    cluster.create(*(b.running(name, labels={b.CAPACITY_TYPE: "reserved"}) for name in ("open", "reserved")))
    return lambda: [labels(claim)[b.CAPACITY_TYPE] for claim in cluster.list("NodeClaim")]


def test_reads_every_page_with_karpenters_filters(ec2, module):
    instances = module("ec2_capacity_info", cluster_name="prod")["instances"]
    expected = {"reserved": "reserved", "open": "on-demand", "spot": "spot", "ended": "on-demand"}
    assert instances == {b.provider_id(name): capacity for name, capacity in expected.items()}
    assert len(ec2.calls) == 3
    sent = form(ec2.calls[-1])
    assert [(sent[f"Filter.{n}.Name"], sent[f"Filter.{n}.Value.1"]) for n in (1, 2, 3, 4)] == [
        ("tag-key", "karpenter.sh/nodepool"),
        ("tag-key", "karpenter.k8s.aws/ec2nodeclass"),
        ("tag:eks:eks-cluster-name", "prod"),
        ("instance-state-name", "pending"),
    ]


def test_names_missing_credentials_and_a_wildcard(ec2, module, monkeypatch):
    assert "Invalid cluster_name" in module("ec2_capacity_info", cluster_name="prod*")["msg"]
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "Unable to locate credentials" in module("ec2_capacity_info", cluster_name="prod")["msg"]
    assert ec2.calls == []


def test_the_role_relabels_nothing_after_an_error_on_a_later_page(ec2, cluster, reserved, playbook):
    before = versions(cluster)
    ec2.answer(lambda call: "NextToken" in form(call), DENIED)
    output = playbook("reconcile", "--tags", "capacity_type", "-vvv", capacity_ec2_cluster_name="prod", status=2)
    assert "ec2_capacity_info: FAILED. Cannot list the EC2 instances" in output
    assert AWS_SECRET not in output
    assert versions(cluster) == before
    ec2.handle = page
    playbook("reconcile", "--tags", "capacity", capacity_ec2_cluster_name="prod")
    assert reserved() == ["on-demand", "reserved"]


def test_the_example_runs(ec2, reserved, command, tmp_path):
    tasks = yaml.safe_load(plugin_text("modules/ec2_capacity_info", "EXAMPLES"))
    (tmp_path / "example.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    command("ansible-playbook", "example.yml")
    assert reserved() == ["on-demand", "reserved"]


def test_finding_no_instance_is_a_warning_that_names_the_tags(ec2, module):
    ec2.handle = lambda call: Reply(200, b"<DescribeInstancesResponse><reservationSet/></DescribeInstancesResponse>")
    warnings = str(module("ec2_capacity_info", cluster_name="prod")["warnings"])
    assert "karpenter.sh/nodepool, karpenter.k8s.aws/ec2nodeclass and eks:eks-cluster-name=prod" in warnings
