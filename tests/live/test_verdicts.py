"""Karpenter judges our verdicts: it takes a drifted node that we call Eligible, and leaves the others."""

import time

from ..looks import conditions
from ..sandbox import builders as b
from ..sandbox.waiting import eventually

# Karpenter looks for something to disrupt every 10 seconds.
TWO_ROUNDS = 22
NO_DRIFT = {"nodes": "0", "reasons": ["Drifted"]}
KEEP = {"disruption": {"consolidateAfter": "Never"}}


def verdicts(engine):
    nodes = engine("node_info", fields=["node_claim", "node_pool", "verdict"])["nodes"]
    return {node["node_claim"]: (node["node_pool"], node["verdict"]["reason"]) for node in nodes}


def by_pool(found):
    return dict(found.values())


def start_drifted(karpenter, pools):
    """One drifted machine in each pool, which a zero budget holds until the test lifts it."""
    cluster = karpenter.cluster
    for pool, (fields, pod_annotations) in pools.items():
        karpenter.add_pool(pool, "0", **fields)
        if "replicas" not in fields:
            karpenter.add_workload(pool, 1, nodeSelector={b.POOL: pool}, annotations=pod_annotations)
    eventually(lambda: karpenter.is_settled(len(pools)))
    for pool in pools:
        karpenter.drift(pool)
    eventually(lambda: all("Drifted" in conditions(claim) for claim in cluster.list("NodeClaim")))


def set_budgets(cluster, pool, *budgets):
    cluster.patch("NodePool", pool, {"spec": {"disruption": {"budgets": list(budgets)}}})


def test_it_takes_the_drifted_nodes_that_we_call_eligible_and_leaves_the_rest(karpenter, engine):
    cluster, protected = karpenter.cluster, {b.DO_NOT_DISRUPT: "true"}
    pools = {
        "free": (KEEP, None),
        "other-reason": (KEEP, None),
        "graceful": (KEEP | {"claim_spec": {"terminationGracePeriod": "5s"}}, protected),
        "protected": (KEEP, protected),
        "guarded": (KEEP, None),
        "frozen": (KEEP, None),
        "full": ({"replicas": 1, "limits": {"nodes": "1"}}, None),
    }
    start_drifted(karpenter, pools)
    cluster.create(b.pdb("guarded", {"app": "guarded"}))
    budgets = {"frozen": NO_DRIFT, "other-reason": {"nodes": "0", "reasons": ["Underutilized"]}}
    with karpenter.standing_still():
        for pool in pools:
            set_budgets(cluster, pool, budgets.get(pool, {"nodes": "1"}))
        before = verdicts(engine)
    eligible = {claim for claim, (pool, _reason) in before.items() if pool in ("free", "other-reason", "graceful")}
    assert by_pool({claim: before[claim] for claim in before.keys() - eligible}) == {
        "protected": "Blocked",
        "guarded": "Blocked",
        "frozen": "HeldByBudget",
        "full": "NoRoomForReplacement",
    }
    assert [before[claim][1] for claim in eligible] == ["Eligible"] * 3

    eventually(lambda: eligible.isdisjoint(cluster.names("NodeClaim")), timeout=180)
    time.sleep(TWO_ROUNDS)
    after = verdicts(engine)
    assert {claim: after.get(claim) for claim in before.keys() - eligible} == {
        claim: before[claim] for claim in before.keys() - eligible
    }
    (blocked,) = engine("node_info", node_pools=["guarded"], fields=["events"])["nodes"]
    assert "DisruptionBlocked" in [event["reason"] for event in blocked["events"]]


def test_our_taint_spends_none_of_its_budget(karpenter, engine):
    cluster = karpenter.cluster
    karpenter.add_pool("default", "0", **KEEP)
    karpenter.add_workload("web", 2)
    eventually(lambda: karpenter.is_settled(2, web=2))
    ours, other = cluster.names("NodeClaim")
    cluster.patch(
        "Node",
        cluster.get("NodeClaim", ours)["status"]["nodeName"],
        {"metadata": {"annotations": {b.DO_NOT_DISRUPT: "true"}}},
    )
    assert engine("disruption_taint", names=[ours], key="example.com/drain", force=True)["changed"]
    karpenter.drift()
    eventually(lambda: verdicts(engine)[other] == ("default", "HeldByBudget"))
    with karpenter.standing_still():
        set_budgets(cluster, "default", {"nodes": "1"})
        assert verdicts(engine)[other] == ("default", "Eligible")
    eventually(lambda: cluster.get("NodeClaim", other) is None, timeout=120)


def only_verdict(engine, pool):
    return engine("node_info", node_pools=[pool], fields=["verdict"])["nodes"][0]["verdict"]


def test_a_node_that_a_budget_holds_goes_at_the_expiry_that_we_name(karpenter, engine):
    cluster = karpenter.cluster
    start_drifted(karpenter, {"short": (KEEP | {"claim_spec": {"expireAfter": "30s"}}, None)})
    [claim], found = cluster.names("NodeClaim"), only_verdict(engine, "short")
    assert found["reason"] == "HeldByBudget"
    eventually(lambda: cluster.get("NodeClaim", claim) is None)
    assert b.ago(20 / 60) <= found["until"] <= b.ago()


def test_it_consolidates_a_drifted_node_that_only_a_budget_for_drift_holds(karpenter, engine):
    cluster = karpenter.cluster
    start_drifted(karpenter, {"idle": ({}, None)})
    [claim] = cluster.names("NodeClaim")
    karpenter.scale("idle", 0)
    eventually(lambda: not cluster.list("Pod") and "Consolidatable" in conditions(cluster.get("NodeClaim", claim)))
    with karpenter.standing_still():
        set_budgets(cluster, "idle", NO_DRIFT)
        assert only_verdict(engine, "idle")["reason"] == "Eligible"
    eventually(lambda: cluster.get("NodeClaim", claim) is None, timeout=120)


def test_it_replaces_a_drifted_node_in_a_pool_at_its_limit_and_leaves_one_in_a_pool_above_it(karpenter, engine):
    cluster, limits = karpenter.cluster, {"at": "2", "above": "1"}
    start_drifted(karpenter, dict.fromkeys(limits, (KEEP, None)))
    with karpenter.standing_still():
        for pool, cpu in limits.items():
            cluster.patch("NodePool", pool, {"spec": {"limits": {"cpu": cpu}}})
            set_budgets(cluster, pool, {"nodes": "1"})
            assert "limits.cpu" in only_verdict(engine, pool)["message"]
        before = verdicts(engine)
    assert by_pool(before) == {"at": "Eligible", "above": "NoRoomForReplacement"}
    claim_of = {pool: claim for claim, (pool, _reason) in before.items()}
    eventually(lambda: cluster.get("NodeClaim", claim_of["at"]) is None, timeout=120)
    time.sleep(TWO_ROUNDS)
    assert verdicts(engine)[claim_of["above"]] == before[claim_of["above"]]


def test_it_shrinks_the_static_pool_whose_node_we_say_is_on_its_way_out(karpenter, engine):
    karpenter.add_pool("default", "0", replicas=2)
    eventually(lambda: karpenter.is_settled(2))
    with karpenter.standing_still():
        karpenter.cluster.patch("NodePool", "default", {"spec": {"replicas": 1}})
        assert "on its way out" in only_verdict(engine, "default")["message"]
    eventually(lambda: karpenter.is_settled(1))
