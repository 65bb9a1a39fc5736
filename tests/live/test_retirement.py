"""We choose the machines, and a running Karpenter drains and replaces them."""

from ..looks import annotations, taint_keys
from ..sandbox import builders as b
from ..sandbox.waiting import eventually
from ..sandbox.watching import serving_pods, watching, watching_ready_pods
from .passes import STEPS, Passes

DEADLINE = "karpenter.sh/nodeclaim-termination-timestamp"
NO_CONSOLIDATION = {"consolidateAfter": "Never"}


def test_one_rule_rolls_a_pool_under_a_pdb_and_then_changes_nothing(karpenter, engine, proxy):
    cluster = karpenter.cluster
    karpenter.add_pool(registration_delay="2s", disruption=NO_CONSOLIDATION, claim_spec={"expireAfter": "Never"})
    karpenter.add_workload("web", 3)
    cluster.create(b.pdb("web", {"app": "web"}, minAvailable=2))
    eventually(lambda: karpenter.is_settled(3, web=3))
    first = cluster.names("NodeClaim")
    for days, name in enumerate(reversed(first), start=31):
        cluster.age(name, days * 24 * 60)

    leaving, counts = set(), []

    def count_leaving(change, claim):
        if change == "DELETED":
            leaving.discard(claim["metadata"]["name"])
        elif "deletionTimestamp" in claim["metadata"]:
            leaving.add(claim["metadata"]["name"])
        counts.append(len(leaving))

    passes = Passes(engine, STEPS | {"retirement": {"rules": [{"older_than": "30d", "replacement": "after"}]}})
    with watching_ready_pods(cluster, "web") as seen, watching(cluster, "NodeClaim", count_leaving):
        passes.run_until(lambda: set(first).isdisjoint(cluster.names("NodeClaim")) and karpenter.is_settled(3, web=3))
    assert (seen.minimum, max(counts)) == (2, 1)
    assert [line["claim"] for line in cluster.history()] == first
    assert [taint_keys(node) for node in cluster.list("Node")] == [[], [], []]

    passes.run_until(lambda: not cluster.ledger("in_flight"))
    proxy.calls.clear()
    passes.run_for(3)
    assert proxy.calls
    assert proxy.writes == []


def test_drain_timeout_ends_a_repair_that_a_pdb_would_hold_for_ever(karpenter, engine):
    cluster = karpenter.cluster
    karpenter.add_pool(disruption=NO_CONSOLIDATION)
    karpenter.add_workload("web", 1, terminationGracePeriodSeconds=1)
    cluster.create(b.pdb("web", {"app": "web"}, minAvailable=1))
    eventually(lambda: karpenter.is_settled(1, web=1))
    [claim], [node], [pod] = cluster.names("NodeClaim"), cluster.list("Node"), serving_pods(cluster, "web")
    conditions = [*node["status"]["conditions"], b.condition("KernelDeadlock", minutes_ago=0)]
    cluster.patch("Node", node["metadata"]["name"], {"status": {"conditions": conditions}})

    options = {"conditions": [{"type": "KernelDeadlock", "status": "True", "ttl": "1s"}]}
    passes = Passes(engine, {"repair": options})
    passes.run_until(lambda: passes.changes)
    passes.run_for(5)
    assert passes.changes == [("repair", claim, "NodeUnhealthy")]
    assert DEADLINE not in annotations(cluster.get("NodeClaim", claim))
    assert [one["metadata"]["uid"] for one in serving_pods(cluster, "web")] == [pod["metadata"]["uid"]]

    passes = Passes(engine, {"repair": options | {"drain_timeout": "10s"}})
    passes.run_until(lambda: claim not in cluster.names("NodeClaim") and karpenter.is_settled(1, web=1))
    assert passes.changes == [("repair", claim, "NodeUnhealthy")]
