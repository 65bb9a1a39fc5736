"""With its controllers, the sandbox behaves as a cluster does."""

import time

import pytest

from ..looks import taint_keys
from ..sandbox import builders as b
from ..sandbox.cluster import path_of
from ..sandbox.waiting import eventually
from ..sandbox.watching import ready_status, serving_pods, watching_ready_pods


def hosts(cluster, app):
    return sorted(pod["spec"]["nodeName"] for pod in serving_pods(cluster, app))


def evict(cluster, name):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    return cluster.call("POST", path_of("Pod", name) + "/eviction", eviction)[0]


def test_a_deployment_moves_off_a_cordoned_node_only_as_fast_as_its_pdb_allows(controlled):
    controlled.create(b.running("a"), b.deployment("web", 2), b.pdb("web", {"app": "web"}))
    eventually(lambda: controlled.get("PodDisruptionBudget", "web")["status"]["disruptionsAllowed"] == 1)
    first, second = controlled.names("Pod")
    controlled.patch("Node", "node-a", {"spec": {"unschedulable": True}})
    with watching_ready_pods(controlled, "web") as seen:
        assert (evict(controlled, first), evict(controlled, second)) == (201, 429)
        controlled.create(b.running("b"))
        eventually(lambda: evict(controlled, second) == 201)
        eventually(lambda: hosts(controlled, "web") == ["node-b", "node-b"])
    assert seen.minimum == 1
    eventually(lambda: len(controlled.names("Pod")) == 2)


@pytest.mark.parametrize("lost", [0, 1])
def test_the_watch_sees_a_dip_in_the_last_moment(controlled, lost):
    controlled.create(b.running("a"), b.deployment("web", 3))
    eventually(lambda: len(hosts(controlled, "web")) == 3)
    with watching_ready_pods(controlled, "web") as seen:
        for name in controlled.names("Pod")[:lost]:
            controlled.delete("Pod", name)
    assert seen.minimum == 3 - lost


def test_nodes_turn_ready_and_each_runs_a_daemon_set(controlled):
    controlled.create(b.running("a", ready=None), b.running("b", ready="False"), b.daemon_set("agent"))
    eventually(lambda: hosts(controlled, "agent") == ["node-a", "node-b"])
    eventually(lambda: list(map(ready_status, controlled.list("Node"))) == ["True", "True"])


def test_a_node_is_collected_with_the_claim_that_owns_it(controlled):
    for claim in controlled.create(b.claim("a"), b.claim("b")):
        name = claim["metadata"]["name"]
        controlled.create(b.node(name, owners=[b.owner("NodeClaim", name, claim["metadata"]["uid"])]))
    controlled.delete("NodeClaim", "a")
    eventually(lambda: controlled.names("Node") == ["node-b"])


def test_a_held_pod_finishes_only_when_it_is_released(controlled):
    controlled.create(b.running("a"), b.pod("slow-1", "a"), b.pod("quick", "a"))
    controlled.kubelets.hold("slow-*")
    assert (evict(controlled, "slow-1"), evict(controlled, "quick")) == (201, 201)
    eventually(lambda: controlled.names("Pod") == ["slow-1"])
    time.sleep(0.5)
    assert controlled.names("Pod") == ["slow-1"]
    controlled.kubelets.release("slow-*")
    eventually(lambda: controlled.names("Pod") == [])


def test_a_dark_node_finishes_no_pod_and_takes_none_until_it_comes_back(controlled):
    controlled.create(b.running("a"), b.deployment("web"))
    [old] = [pod["metadata"]["name"] for pod in eventually(lambda: serving_pods(controlled, "web"))]
    controlled.kubelets.go_dark("node-a")
    node = controlled.get("Node", "node-a")
    assert (ready_status(node), taint_keys(node)) == ("Unknown", ["node.kubernetes.io/unreachable"])
    assert hosts(controlled, "web") == []
    assert evict(controlled, old) == 201
    controlled.create(b.running("b"))
    eventually(lambda: hosts(controlled, "web") == ["node-b"])
    assert old in controlled.names("Pod")
    controlled.kubelets.come_back("node-a")
    node = controlled.get("Node", "node-a")
    assert (ready_status(node), taint_keys(node)) == ("True", [])
    eventually(lambda: old not in controlled.names("Pod"))


def test_eventually_fails_with_the_last_failed_assertion():
    def check():
        raise AssertionError("Two pods are left.")

    with pytest.raises(AssertionError, match="Two pods are left"):
        eventually(check, timeout=0)
    with pytest.raises(AssertionError, match=r"still returns \[\]"):
        eventually(list, timeout=0)
