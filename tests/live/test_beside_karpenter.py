"""The collection and a running Karpenter share a cluster without fighting."""

from collections import Counter

from ..looks import annotations, taint_keys, verdict
from ..sandbox import builders as b
from ..sandbox.cluster import path_of
from ..sandbox.waiting import eventually
from ..sandbox.watching import watching_ready_pods
from .passes import Passes

OWN_KEY = "example.com/retiring"
# Karpenter looks for something to disrupt, and for taints to strip, every 10 seconds.
ONE_ROUND = 12


def reasons(entries):
    return [(entry["name"], entry["reason"]) for entry in entries]


def test_default_passes_do_not_fight_it_while_it_provisions_drifts_and_consolidates(karpenter, engine, playbook, proxy):
    cluster, passes = karpenter.cluster, Passes(engine)
    karpenter.add_pool(registration_delay="2s")
    karpenter.add_workload("web", 3)
    cluster.create(b.pdb("web", {"app": "web"}, minAvailable=2))
    passes.run_until(lambda: karpenter.is_settled(3, web=3))

    first = set(cluster.names("NodeClaim"))
    with watching_ready_pods(cluster, "web") as seen:
        karpenter.drift()
        passes.run_until(lambda: first.isdisjoint(cluster.names("NodeClaim")) and karpenter.is_settled(3, web=3))
    assert seen.minimum == 2

    cluster.delete("PodDisruptionBudget", "web")
    karpenter.scale("web", 1)
    passes.run_until(lambda: karpenter.is_settled(1, web=1))

    # All that we wrote is NodeReady, and each value once: Karpenter never undid one.
    assert {step for step, _name, _reason in passes.changes} == {"ready_condition"}
    assert [change for change, times in Counter(passes.changes).items() if times > 1] == []
    assert {(call.method, call.path.rpartition("/")[2]) for call in proxy.writes} == {("PATCH", "status")}
    [claim] = cluster.list("NodeClaim")
    assert verdict(claim, "NodeReady")[0] == "True"

    proxy.calls.clear()
    passes.run_for(ONE_ROUND)
    assert "changed=0" in playbook("reconcile")
    assert proxy.calls
    assert proxy.writes == []


def launch_one_slow_machine(karpenter):
    """Returns the name of a claim whose Node will not come. The machines after it join at once."""
    cluster = karpenter.cluster
    karpenter.add_pool(registration_delay="1h")
    karpenter.add_workload("web", 1)
    [slow] = eventually(lambda: cluster.names("NodeClaim"))
    eventually(lambda: verdict(cluster.get("NodeClaim", slow), "Registered") == ("Unknown", "NodeNotFound"))
    cluster.patch("KWOKNodeClass", "default", {"spec": {"nodeRegistrationDelay": "0s"}})
    return slow


def test_a_shorter_ttl_deletes_a_slow_claim_and_karpenter_replaces_it(karpenter, engine, proxy):
    slow = launch_one_slow_machine(karpenter)
    assert reasons(engine("liveness", ttl="15m")["waiting"]) == [(slow, "WithinTTL")]

    passes = Passes(engine, {"liveness": {"ttl": "8s"}})
    passes.run_until(lambda: karpenter.is_settled(1, web=1), timeout=90)
    assert ("liveness", slow, "RegistrationTimeout") in passes.changes
    assert [call.path for call in proxy.writes if call.method == "DELETE"] == [path_of("NodeClaim", slow)]
    assert slow not in karpenter.cluster.names("NodeClaim")


def test_one_timeout_does_not_leave_its_pool_unhealthy(karpenter, engine):
    """Karpenter takes a False that it finds for two failures, and then wants three machines to register."""
    launch_one_slow_machine(karpenter)
    Passes(engine, {"liveness": {"ttl": "8s"}}).run_until(lambda: karpenter.is_settled(1, web=1), timeout=90)
    assert verdict(karpenter.cluster.get("NodePool", "default"), "NodeRegistrationHealthy")[0] == "True"


def test_it_strips_the_default_taint_and_leaves_one_with_our_own_key(karpenter, engine):
    cluster = karpenter.cluster
    karpenter.add_pool(replicas=2)
    eventually(lambda: karpenter.is_settled(2))
    ours, other = cluster.names("Node")
    assert engine("disruption_taint", names=[ours], key=OWN_KEY)["counts"]["changed"] == 1

    # Once this one has gone, Karpenter has been through every Node.
    cluster.patch("Node", other, {"spec": {"taints": [b.taint(b.DISRUPTED)]}})
    eventually(lambda: taint_keys(cluster.get("Node", other)) == [])
    node = cluster.get("Node", ours)
    assert taint_keys(node) == [OWN_KEY]
    assert b.MARK in annotations(node)
    assert not engine("disruption_taint", names=[ours], key=OWN_KEY)["changed"]

    assert engine("disruption_taint", names=[ours], state="absent")["counts"]["changed"] == 1
    assert taint_keys(cluster.get("Node", ours)) == []


def test_the_default_key_is_refused_before_any_write(karpenter, playbook, proxy):
    karpenter.add_pool(replicas=1)
    eventually(lambda: karpenter.is_settled(1))
    output = playbook("reconcile", "--tags", "disruption", disruption_node_pools="default", status=2)
    assert "Karpenter is running" in output
    assert proxy.writes == []
