"""Sequences of ordinary events that must take no wrong machine, and leave nothing behind."""

import json

import pytest

from ..sandbox import builders as b
from ..sandbox import servers
from .retiring import MONTHLY, RETIRING, served, terminate, with_karpenter
from .test_maintenance import CONTROL_PLANE, Heartbeats, maintain, plain
from .test_scaling import POOL, RACK, claims, hosts_given, running, scale
from .world import World

SURGING = {"name": "monthly", "older_than": "30d"}


def boots(world, host):
    node = b.node("", name=host, taints=())
    node["spec"]["providerID"] = f"ansible://{host}"
    pod = b.replica("db", 1, "")
    pod["spec"]["nodeName"] = host
    world.add(node, pod)


def switched_off(world):
    return [one["host"] for one in world.run("termination", **RACK).returned["to_terminate"]]


def failed_launch():
    """The pool's one claim has s1, and its launch file has failed."""
    world = World(servers.pool(1))
    world.run("scaling", **POOL)
    [(name, host)] = hosts_given(world).items()
    assert host == "s1"
    world.run("launch", launch_errors={f"uid-{name}": "the BMC timed out"}, **RACK)
    return world, name


def test_a_server_that_is_reserved_is_adopted_only_once_that_claim_has_gone():
    world, name = failed_launch()
    boots(world, "s1")
    world.run("pause", **POOL)
    assert f"reserved for NodeClaim {name}" in world.result("adoption", names=["s1"], node_pool="metal")["msg"]
    world.run("pause", state="absent", **POOL)
    world.claim(name)["metadata"]["deletionTimestamp"] = b.ago()
    assert (switched_off(world), claims(world)) == ([], {})
    world.run("pause", **POOL)
    world.run("adoption", names=["s1"], node_pool="metal")
    assert (list(claims(world)), world.ledger("hosts")) == (["s1"], {})


def test_liveness_spares_a_claim_whose_host_is_a_ready_node():
    world, _name = failed_launch()
    boots(world, "s1")
    world.run("registration")
    world.pass_time(minutes=16)
    world.run("liveness")
    assert (world.deleting(), switched_off(world)) == ([], [])


def test_a_pool_does_not_shrink_by_a_server_that_has_joined_although_its_launch_failed():
    world, name = failed_launch()
    boots(world, "s1")
    assert [(one.subject.name, one.reason) for one in scale(world, 0).waiting] == [(name, "NodeHasJoined")]
    assert switched_off(world) == []


def test_a_second_launch_that_ends_after_the_release_does_not_leave_the_server_on():
    world = World(servers.pool(1))
    world.run("scaling", **POOL)
    [name] = claims(world)
    uid = f"uid-{name}"
    assert hosts_given(world) == hosts_given(world) == {name: "s1"}
    world.run("launch", launch_errors={uid: "the BMC is busy"}, **RACK)
    scale(world, 0)
    assert switched_off(world) == ["s1"]
    world.run("termination", terminated=[uid], **RACK)
    # The other pass's file now switches s1 on, and reports.
    world.run("launch", launched={uid: "ansible://s1"}, **RACK)
    assert switched_off(world) == ["s1"]


def create_again(world, replicas):
    pool = servers.pool(replicas)
    pool["metadata"]["uid"] = "uid-second"
    world.add(pool)


@pytest.mark.parametrize("replacement", ["before", "after"])
def test_a_rule_does_not_shrink_a_pool_that_was_created_again(replacement):
    world = World(servers.pool(4), running("a", "b", "c", "d"))
    world.run("scaling", **POOL)
    create_again(world, 1)
    for _ in range(8):
        held = world.run("scaling", **POOL)
        world.run("retirement", rules=[SURGING | {"replacement": replacement}])
        terminate(world, *world.deleting())
    assert (len(claims(world)), {one.reason for one in held.waiting}) == (4, {"PoolRecreated"})
    scale(world, 1)
    assert world.deleting() == []
    scale(world, 3)
    assert len(world.deleting()) == 1


@pytest.mark.parametrize("between", ["missing", "terminating", "a pass with scaling off"])
def test_a_pool_that_is_created_again_is_known(between):
    world = World(servers.pool(3), running("a", "b", "c"))
    world.run("scaling", **POOL)
    if between == "terminating":
        world.pool("metal")["metadata"] |= {"deletionTimestamp": b.ago(), "finalizers": ["foregroundDeletion"]}
    else:
        world.remove("NodePool", "metal")
    world.run("scaling", enabled=between != "a pass with scaling off", **POOL)
    create_again(world, 0)
    world.run("scaling", **POOL)
    assert world.deleting() == []


def test_a_surge_whose_pool_is_deleted_does_not_delete():
    world = World(servers.pool(2), running("a", "b"))
    world.run("scaling", **POOL)
    world.run("retirement", rules=[SURGING])
    world.remove("NodePool", "metal")
    world.run("retirement", rules=[SURGING])
    assert world.deleting() == []


def test_every_pass_gives_one_replacement_to_the_same_node():
    world = World(servers.pool(2), running("a", "b"))
    world.run("scaling", **POOL)
    runs = [{"rules": [SURGING | {"name": name, "names": [name]}], "owner": name} for name in "ab"]
    for run in runs:
        world.run("retirement", **run)
    assert [flight["method"] for flight in world.ledger("in_flight").values()] == ["surge"] * 2
    world.add(served("new", pool="metal", node_class=servers.NODE_CLASS, days=0))
    world.run("retirement", **runs[1])
    assert world.deleting() == []
    for run in runs:
        world.run("retirement", **run)
    assert world.deleting() == ["a"]


def drained_shop(**fields):
    """Node a is drained, and its pod has not come back."""
    world = Heartbeats(plain("a", **fields), plain("b", **fields), b.deployment("shop", 2))
    world.add(b.replica("shop", 1, "a"), b.replica("shop", 2, "b"))

    def kubelet(request):
        for name in world.deleting("Pod"):
            world.remove("Pod", name)

    world.before = kubelet
    assert maintain(world, "drained") == []
    return world


def test_a_node_that_its_tasks_create_again_is_waited_for():
    world = drained_shop()
    again = plain("a", ready="False")
    again["metadata"]["uid"] = "uid-again"
    world.add(again)
    returned = maintain(world, "returned")
    maintain(world, "drained", "b")
    assert (bool(returned), [pod["metadata"]["name"] for pod in world.all("Pod")]) == (True, ["shop-2"])


def test_a_hold_on_a_node_that_has_been_returned_ends_after_its_duration():
    world = drained_shop()
    assert maintain(world, "returned") == ["RollStalled"]
    assert maintain(world, "held", duration="1h") == []
    world.add(b.replica("shop", 3, "b"))
    for _ in range(3):
        world.pass_time(days=1)
        world.run("upkeep")
        world.run("retirement")
    assert (world.node("a")["spec"].get("unschedulable"), list(world.ledger("in_flight"))) == (None, [])


@pytest.mark.parametrize("brake", ["ControlPlaneIsOut", "OutsideWindow", "NodeDoNotDisrupt"])
def test_an_entry_that_is_over_does_not_take_a_node_past_the_brakes(brake):
    world = drained_shop(labels=CONTROL_PLANE)
    assert maintain(world, "returned") == ["RollStalled"]
    world.add(b.replica("shop", 3, "a"))
    world.pass_time(days=7)
    options = {"owner": "next week"}
    if brake == "ControlPlaneIsOut":
        world.node("b")["status"]["conditions"][0]["status"] = "Unknown"
        world.add(plain("c"), b.replica("shop", 2, "c"))
    elif brake == "OutsideWindow":
        options["window"] = {"schedule": "0 2 * * sat", "duration": "1h"}
    else:
        world.node("a")["metadata"]["annotations"] = {b.DO_NOT_DISRUPT: "true"}
    assert maintain(world, "drained", **options) == [brake]


def test_a_pod_that_came_during_an_earlier_hold_is_evicted_once():
    world = Heartbeats(plain("a"))
    maintain(world, "held")
    world.pass_time(hours=1)
    pod = b.replica("ingress", 1, "a", tolerations=[{"operator": "Exists"}])
    pod["metadata"]["creationTimestamp"] = b.ago(-30)
    world.add(pod)
    maintain(world, "drained")
    assert world.deleting("Pod") == ["ingress-1"]


def test_a_retirement_of_version_1_1_that_is_still_draining_counts():
    note = {RETIRING: json.dumps({"rule": "monthly", "time": b.ago(2)})}
    world = with_karpenter(b.pool(), served("a", claim_deleting=True, claim_annotations=note), served("b"))
    world.add(b.deployment("shop", 2), b.replica("shop", 1, "a", deleting=True), b.replica("shop", 2, "b"))
    world.run("retirement", rules=[MONTHLY])
    assert world.deleting() == ["a"]


def test_a_rule_that_is_renamed_keeps_its_limit():
    world = with_karpenter(b.pool(), served("a"), served("b"))
    rule = {key: value for key, value in MONTHLY.items() if key != "name"}
    world.run("retirement", rules=[rule | {"name": "monthly"}])
    world.run("retirement", rules=[rule | {"name": "every-month"}])
    assert world.deleting() == ["a"]


def test_a_min_nodes_that_is_raised_holds_a_surge():
    world = World(servers.pool(2), running("a", "b"))
    world.run("scaling", **POOL)
    world.run("retirement", rules=[SURGING])
    world.add(served("new", pool="metal", node_class=servers.NODE_CLASS, days=0))
    world.run("retirement", rules=[SURGING | {"min_nodes": 5}])
    assert world.deleting() == []
