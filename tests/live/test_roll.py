"""A roll beside a running Karpenter never costs a service, and a pause or a maintenance keeps Karpenter off."""

import time
from contextlib import contextmanager

from ..looks import annotations, conditions, taint_keys
from ..sandbox import builders as b
from ..sandbox.background import repeating
from ..sandbox.waiting import eventually
from ..sandbox.watching import serving_pods, watching, watching_ready_pods
from .test_verdicts import KEEP, TWO_ROUNDS, set_budgets, start_drifted

NODES = 3


@contextmanager
def unscheduled_seconds(cluster):
    """Yields a list that gets, for each pod, how long it went without a node."""
    since, waits = {}, []

    def see(change, pod):
        uid = pod["metadata"]["uid"]
        if change != "DELETED" and not pod["spec"].get("nodeName"):
            since.setdefault(uid, time.monotonic())
        elif uid in since:
            waits.append(time.monotonic() - since.pop(uid))

    with watching(cluster, "Pod", see):
        yield waits


def web(karpenter, nodes=NODES, **fields):
    karpenter.add_pool("default", "1", **KEEP, **fields)
    karpenter.add_workload("web", nodes)
    eventually(lambda: karpenter.is_settled(nodes, web=nodes))
    return set(karpenter.cluster.names("NodeClaim"))


def has_no_marks(cluster):
    return not any(
        "nodeops" in str([annotations(obj), obj["spec"].get("taints")])
        for kind in ("NodeClaim", "Node")
        for obj in cluster.list(kind)
    )


def set_limits(cluster, pool, cpu):
    cluster.patch("NodePool", pool, {"spec": {"limits": {"cpu": cpu}}})


def test_pods_wait_for_a_node_no_longer_than_under_karpenters_own_drift(karpenter, playbook):
    cluster, first = karpenter.cluster, web(karpenter, registration_delay="10s")
    with unscheduled_seconds(cluster) as under_drift:
        karpenter.drift()
        eventually(lambda: first.isdisjoint(cluster.names("NodeClaim")) and karpenter.is_settled(NODES, web=NODES), 300)
    second = set(cluster.names("NodeClaim"))
    with unscheduled_seconds(cluster) as under_roll, watching_ready_pods(cluster, "web") as seen:
        playbook("roll", roll_node_pools="default")
    print(f"Unscheduled pod-seconds: {sum(under_roll):.2f} in the roll, {sum(under_drift):.2f} under drift.")
    assert (second.isdisjoint(cluster.names("NodeClaim")), seen.minimum, len(under_roll)) == (True, NODES - 1, NODES)
    assert sum(under_roll) <= sum(under_drift) + NODES


def test_at_the_pools_limits_no_node_is_lost_and_the_roll_fails_with_the_cause(karpenter, playbook):
    cluster, first = karpenter.cluster, web(karpenter)
    set_limits(cluster, "default", "0")
    output = playbook("roll", roll_node_pools="default", roll_timeout="25s", status=2)
    assert ("NoReplacement" in output, "limits" in output, "Karpenter's latest Event" in output) == (True, True, True)
    assert (set(cluster.names("NodeClaim")), len(serving_pods(cluster, "web"))) == (first, NODES)
    assert has_no_marks(cluster)


def test_when_new_pods_never_become_ready_one_node_goes_and_no_more(karpenter, playbook):
    cluster, first = karpenter.cluster, web(karpenter)
    cluster.kubelets.spoil_new_nodes()
    assert "RollStalled" in playbook("roll", roll_node_pools="default", roll_timeout="40s", status=2)
    assert len(first & set(cluster.names("NodeClaim"))) == len(serving_pods(cluster, "web")) == NODES - 1


def test_a_window_a_pause_and_a_blocker_each_take_a_mark_back_and_karpenter_leaves_the_node(karpenter, engine):
    cluster, pools = karpenter.cluster, ["window", "pause", "blocker", "control"]
    for pool in pools:
        karpenter.add_pool(pool, **KEEP)
        karpenter.add_workload(pool, 1, nodeSelector={b.POOL: pool})
    eventually(lambda: karpenter.is_settled(len(pools)))
    first = {claim["metadata"]["labels"][b.POOL]: claim for claim in cluster.list("NodeClaim")}
    # With no room, Karpenter sees the drift and cannot act on it yet.
    for pool in pools:
        set_limits(cluster, pool, "0")
    now = b.now()
    rules = [{"name": pool, "node_pools": [pool], "older_than": "1s"} for pool in pools]
    rules[0]["window"] = {"schedule": f"{now.minute} {now.hour} * * *", "duration": f"{now.second + 12}s"}
    engine("retirement", rules=rules)
    eventually(lambda: all("Drifted" in conditions(claim) for claim in cluster.list("NodeClaim")))

    engine("pause", node_pools=["pause"], stop_karpenter=False)
    cluster.patch("Node", first["blocker"]["status"]["nodeName"], {"spec": {"unschedulable": True}})
    eventually(lambda: [flight["rule"] for flight in engine("retirement", rules=rules)["in_flight"]] == ["control"])
    for pool in pools:
        set_limits(cluster, pool, "100")
    eventually(lambda: first["control"]["metadata"]["name"] not in cluster.names("NodeClaim"), 120)
    time.sleep(TWO_ROUNDS)
    for pool in pools[:3]:
        claim = cluster.get("NodeClaim", first[pool]["metadata"]["name"])
        assert (annotations(claim), "Drifted" in conditions(claim)) == (annotations(first[pool]), False)
        assert b.DISRUPTED not in taint_keys(cluster.get("Node", claim["status"]["nodeName"]))


def test_a_static_pool_rolls_too(karpenter, playbook):
    cluster, first = karpenter.cluster, web(karpenter, 2, replicas=2, registration_delay="3s")
    with watching_ready_pods(cluster, "web") as seen:
        playbook("roll", roll_node_pools="default")
    assert (first.isdisjoint(cluster.names("NodeClaim")), seen.minimum) == (True, 1)


def test_drifted_nodes_stay_until_a_pause_ends(karpenter, engine):
    cluster = karpenter.cluster
    start_drifted(karpenter, {"one": (KEEP, None), "two": (KEEP, None)})
    first = cluster.names("NodeClaim")
    engine("pause")
    for pool in ("one", "two"):
        set_budgets(cluster, pool, {"nodes": "1"})
    time.sleep(TWO_ROUNDS)
    assert cluster.names("NodeClaim") == first
    engine("pause", state="absent")
    eventually(lambda: set(first).isdisjoint(cluster.names("NodeClaim")), 120)


def test_a_drained_node_is_not_consolidated_repaired_or_retired_until_it_is_returned(karpenter, engine):
    cluster = karpenter.cluster
    karpenter.add_pool()
    karpenter.add_workload("web", 1)
    eventually(lambda: karpenter.is_settled(1, web=1))
    [claim], [node] = cluster.names("NodeClaim"), cluster.names("Node")
    assert not engine("maintenance", names=[node], state="drained")["failed"]
    cluster.kubelets.go_dark(node)
    time.sleep(TWO_ROUNDS)
    repaired = engine("repair", conditions=[{"type": "Ready", "status": "Unknown", "ttl": "1s"}])
    retired = engine("retirement", rules=[{"names": [claim], "replacement": "after"}])
    assert [result["waiting"][0]["reason"] for result in (repaired, retired)] == ["InMaintenance"] * 2
    cluster.kubelets.come_back(node)
    time.sleep(TWO_ROUNDS)
    assert "deletionTimestamp" not in cluster.get("NodeClaim", claim)["metadata"]
    with repeating(cluster.kubelets.renew_leases):
        assert not engine("maintenance", names=[node], state="returned")["failed"]
    eventually(lambda: karpenter.is_settled(1, web=1), 120)
