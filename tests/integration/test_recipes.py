"""Runs the commands of docs/ad-hoc.md as they are printed."""

import os

import pytest

from ..looks import verdict
from ..sandbox import binaries
from ..sandbox import builders as b
from .documents import code_blocks
from .state import tainted, versions


@pytest.fixture
def recipe(command, tmp_path):
    def run(heading, block=0):
        path = f"{binaries.find('kubectl').parent}:{os.environ['PATH']}"
        return command("sh", "-ec", code_blocks("docs/ad-hoc.md", heading)[block], PATH=path, KUBECACHEDIR=tmp_path)

    return run


def test_every_module_runs_ad_hoc_in_check_mode(cluster, recipe):
    cluster.create(
        b.pool(),
        b.joined("new"),
        b.registered("gpu", pool="gpu"),
        b.overdue("old", 11),
        b.running("1", labels={"env": "dev"}),
        b.running("0a1b", labels={b.CAPACITY_TYPE: "reserved"}),
    )
    before = versions(cluster)
    output = recipe("Modules")
    assert (output.count("localhost | CHANGED"), output.count("localhost | SUCCESS")) == (6, 1)
    assert versions(cluster) == before


def test_a_shorter_ttl_for_one_pool_beside_karpenter(cluster, recipe):
    cluster.create(b.karpenter_lease(), b.overdue("batch", 6, pool="batch"), b.overdue("web", 16))
    recipe("A shorter TTL for one pool, beside Karpenter")
    assert cluster.names("NodeClaim") == ["web"]


@pytest.mark.every_crd_set
def test_node_ready_on_a_kaito_cluster(cluster, recipe):
    cluster.create(
        *(
            b.running(name, labels={f"kaito.sh/{name}": "x"}, ready="False")
            for name in ("other", "ragengine", "workspace")
        )
    )
    recipe("NodeReady on a KAITO cluster")
    assert [verdict(claim, "Ready")[0] for claim in cluster.list("NodeClaim")] == ["True", "False", "False"]


def test_the_whole_lifecycle_with_no_controller(cluster, recipe):
    unlaunched = b.claim("unlaunched", b.condition("Launched", "Unknown", minutes_ago=11), launched=False)
    cluster.create(b.joined("a"), unlaunched, b.registered("stuck", minutes=31, ready="False"))
    recipe("The whole lifecycle, where no controller runs")
    assert [verdict(claim, "Ready") for claim in cluster.list("NodeClaim")] == [("True", "Ready")]


def test_a_pool_goes_out_of_service_and_comes_back(cluster, recipe):
    cluster.create(b.pool("batch", "1"), b.fleet(3, pool="batch"), b.running("web"))
    recipe("Take a pool out of service")
    assert tainted(cluster) == ["n0"]
    recipe("Put it back")
    cluster.create(b.karpenter_lease())
    recipe("Take a pool out of service", block=1)
    assert (tainted(cluster), tainted(cluster, "example.com/out-of-service")) == ([], ["n0", "n1", "n2"])
    assert cluster.get("NodePool", "batch")["spec"]["limits"] == {"cpu": "0"}
    recipe("Put it back")
    assert tainted(cluster, "example.com/out-of-service") == []
