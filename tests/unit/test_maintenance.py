"""The module maintenance. The role is tested on the real server."""

import copy

import pytest

from ..looks import annotations, labels
from ..sandbox import builders as b
from .interleaving import Pass, at_random, interleave, some_passes
from .retiring import ailing, served
from .world import World

ZONE = "topology.kubernetes.io/zone"
CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}


class Heartbeats(World):
    """Each Node's kubelet reports whenever time passes."""

    def pass_time(self, **length):
        super().pass_time(**length)
        for node in self.all("Node"):
            node["status"]["conditions"][0]["lastHeartbeatTime"] = self.now.isoformat()


def plain(name, **fields):
    return b.node(name, taints=(), **fields)


def maintain(world, state, name="a", **options):
    result = world.result("maintenance", names=[f"node-{name}"], state=state, **{"timeout": "10s", **options})
    return (
        [error["reason"] for error in result["errors"]] if result["errors"] or not result["failed"] else result["msg"]
    )


def essence(node):
    return labels(node), annotations(node), node["spec"].get("unschedulable")


@pytest.mark.parametrize("is_marked", [False, True])
def test_a_node_is_as_it_was_afterwards_with_whatever_others_had_put_on_it(is_marked):
    node = plain("a", labels={"node.kubernetes.io/exclude-from-external-load-balancers": "yes"} if is_marked else {})
    node["spec"] |= {"unschedulable": True} if is_marked else {}
    world = Heartbeats(copy.deepcopy(node))
    assert maintain(world, "drained") == []
    assert (world.node("a")["spec"]["unschedulable"], annotations(world.node("a"))[b.DO_NOT_DISRUPT]) == (True, "true")
    assert maintain(world, "returned") == []
    assert (essence(world.node("a")), world.ledger("in_flight")) == (essence(node), {})
    assert [line["action"] for line in world.history()] == ["maintenance_began", "maintenance_ended"]


@pytest.mark.parametrize(
    ("items", "options", "reason"),
    [
        (lambda: [b.ledger(pauses={"1": {"reason": "INC-42"}})], {}, "Paused"),
        (list, {"window": {"schedule": "0 2 * * sat", "duration": "1h"}}, "OutsideWindow"),
        (lambda: [b.pool("default", "0"), served("a")], {}, "DisruptionBudget"),
        (lambda: [plain("a", annotations={b.DO_NOT_DISRUPT: "true"})], {}, "NodeDoNotDisrupt"),
        (lambda: [b.replica("job", 1, "a", protected="true")], {}, "PodDoNotDisrupt"),
        (lambda: [b.replica("db", 1, "a"), b.pdb("db", {"app": "db"})], {"force": True}, "PodDisruptionBudget"),
        (lambda: [b.pod("bare", "a")], {}, "PodHasNoController"),
    ],
)
def test_a_node_that_may_not_be_taken_is_not_written_to(items, options, reason):
    world = Heartbeats(plain("a"), *items())
    assert (maintain(world, "drained", **options), world.fleet_writes) == ([reason], [])


@pytest.mark.parametrize(
    ("first", "second", "most", "reasons"),
    [
        ({}, {}, "1", ["MaxInFlight"]),
        ({ZONE: "a"}, {ZONE: "b"}, "2", ["OtherZone"]),
        (CONTROL_PLANE, CONTROL_PLANE, "2", ["ControlPlaneIsOut"]),
        ({ZONE: "a"}, {ZONE: "a"} | CONTROL_PLANE, "2", []),
    ],
)
def test_which_nodes_may_be_out_together(first, second, most, reasons):
    world = Heartbeats(plain("a", labels=first), plain("b", labels=second))
    maintain(world, "drained")
    assert maintain(world, "drained", "b", max_in_flight=most) == reasons


def test_a_node_that_still_says_ready_from_before_its_reboot_is_not_back():
    world = World(plain("a"))
    maintain(world, "drained")
    assert maintain(world, "returned") == ["NodeNotBack"]
    assert world.node("a")["spec"]["unschedulable"]


def test_a_node_that_is_not_drained_in_time_is_given_back():
    world = Heartbeats(plain("a"), b.replica("slow", 1, "a"))
    assert maintain(world, "drained") == ["NotDrained"]
    assert essence(world.node("a")) == ({}, {}, None)


def test_another_owner_takes_a_place_over_only_with_force():
    world = Heartbeats(plain("a"))
    maintain(world, "drained", owner="first")
    assert maintain(world, "returned") == ["InMaintenance"]
    assert maintain(world, "returned", force=True) == []


def test_a_node_that_has_been_deleted_holds_no_place():
    world = Heartbeats(plain("a"), plain("b"))
    maintain(world, "drained")
    world.remove("Node", "node-a")
    assert maintain(world, "drained", "b") == []


def test_a_hold_takes_no_place_keeps_repair_off_and_ends_after_its_duration():
    world = World(b.pool(), ailing("a"))
    repair = {"conditions": [{"type": "Ready", "status": "Unknown", "ttl": "1m"}]}
    maintain(world, "held", duration="1h")
    assert (world.ledger("in_flight"), world.result("repair", **repair)["waiting"][0]["reason"]) == (
        {},
        "InMaintenance",
    )
    world.pass_time(hours=1)
    world.run("upkeep")
    world.run("repair", **repair)
    assert world.deleting() == ["a"]


@pytest.mark.parametrize("writes", range(2, 5))
def test_a_run_that_is_killed_at_any_write_is_explained_and_then_finished(writes):
    world = Heartbeats(plain("a"))
    world.kill_after(writes)
    assert world.survive("maintenance", names=["node-a"], state="drained")
    assert world.result("node_info")["nodes"][0]["verdict"]["reason"] == "InMaintenance"
    assert maintain(world, "drained") == maintain(world, "returned") == []
    assert (essence(world.node("a")), world.ledger("in_flight")) == (({}, {}, None), {})


def test_runs_that_overlap_keep_the_limit(chance):
    world, names = Heartbeats(*map(plain, "abcd")), iter("abcd")

    def closed():
        return len([node for node in world.all("Node") if node["spec"].get("unschedulable")])

    def a_run():
        name = next(names)
        return Pass("maintenance", {"names": [f"node-{name}"], "state": "drained", "owner": name, "timeout": "20s"})

    def between():
        world.pass_time(seconds=0.2)
        assert closed() <= 1

    interleave(world, some_passes(chance, a_run), at_random(chance), between, ["MaxInFlight"])
    assert maintain(world, "drained", "d", max_in_flight="2") == []
