"""launch and termination leave Karpenter's machines alone, and serve a class of their own beside them."""

from ..integration.machines import uid_of
from ..looks import verdict
from ..sandbox import rack as racks
from ..sandbox.waiting import eventually

BOTH_POOLS = ["default", racks.POOL]


def written(proxy):
    """The names of the claims, Nodes and pods that were written to."""
    paths = [call.path.removesuffix("/status") for call in proxy.writes if not call.writes_to("events")]
    return {path.rpartition("/")[2] for path in paths}


def hold_a_leaving_machine(karpenter):
    """Returns the name of a claim that Karpenter is draining, and whose pod does not let it finish."""
    cluster = karpenter.cluster
    karpenter.add_pool()
    karpenter.add_workload("job", 1, annotations={"karpenter.sh/do-not-disrupt": "true"})
    eventually(lambda: karpenter.is_settled(1, job=1))
    [name] = cluster.names("NodeClaim")
    cluster.delete("NodeClaim", name)
    eventually(lambda: verdict(cluster.get("NodeClaim", name), "Drained"))
    return name


def test_its_lease_keeps_both_steps_from_every_claim(karpenter, engine, proxy):
    cluster, leaving = karpenter.cluster, hold_a_leaving_machine(karpenter)
    cluster.create(racks.pool(), racks.claim("metal-1"))
    launch = engine("launch", node_pools=BOTH_POOLS)
    termination = engine("termination", node_pools=BOTH_POOLS, terminated=[uid_of(cluster, leaving)], wait="10s")
    assert (launch["to_launch"], termination["to_terminate"], proxy.writes) == ([], [], [])
    waiting = {(entry["name"], entry["reason"]) for entry in launch["waiting"] + termination["waiting"]}
    assert {(leaving, "KarpenterIsRunning"), ("metal-1", "KarpenterIsRunning")} <= waiting


def test_a_rack_is_served_beside_it_with_controlled_node_classes(karpenter, playbook, proxy, tmp_path):
    cluster, leaving = karpenter.cluster, hold_a_leaving_machine(karpenter)
    rack = racks.Rack(cluster, tmp_path / "rack", 1)
    variables = rack.variables | {
        "machines_node_pools": ",".join(BOTH_POOLS),
        "machines_wait": "1m",
        "karpenter_controlled_node_classes": "KWOKNodeClass",
    }

    def one_pass():
        playbook("reconcile", "--skip-tags=ready_condition", **variables)

    # The taint keeps the pods of the workload off the rack.
    cluster.create(racks.pool(), racks.claim("metal-1", taints=[{"key": "rack", "effect": "NoSchedule"}]))
    one_pass()
    assert rack.boot() == ["server-1"]
    one_pass()
    assert verdict(cluster.get("NodeClaim", "metal-1"), "Initialized")[0] == "True"
    cluster.delete("NodeClaim", "metal-1")
    one_pass()

    assert (cluster.get("NodeClaim", "metal-1"), cluster.get("Node", "server-1"), rack.running()) == (None, None, [])
    assert written(proxy) == {"metal-1", "server-1", racks.POOL, "nodeops-karpenter-history", "selfsubjectreviews"}
    assert leaving in cluster.names("NodeClaim")
