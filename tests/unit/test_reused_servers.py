"""Sequences of ordinary events that must not take the wrong machine, or take one in a pause."""

import pytest

from ..looks import taint_keys, verdict
from ..sandbox import builders as b
from .retiring import ailing, old_fleet, served
from .test_termination import FINALIZER, PAUSED, POOL, evictions, handed_over, leaving, machine, run, settle, with_id_of
from .world import World, waiting

SERVER = b.provider_id("a")
DARK = {"conditions": [{"type": "Ready", "status": "Unknown", "ttl": "15m"}]}


def stamp(world):
    return world.now.strftime("%Y-%m-%dT%H:%M:%SZ")


def join_now(world, **fields):
    node = b.node("a", name="node-new", **fields)
    node["metadata"]["creationTimestamp"] = stamp(world)
    world.add(node)


def launch_on_the_server(world):
    world.run("launch", **POOL)
    world.pass_time(minutes=3)
    world.run("launch", launched={"uid-new": SERVER}, **POOL)


def test_a_node_that_came_back_is_not_counted_as_lost_from_the_time_before():
    claim, node = served("a", pool=None)
    for obj in (claim, node):
        del obj["metadata"]["labels"][b.POOL]
    world = World(claim)
    world.run("ready_condition")
    world.add(node)
    world.run("ready_condition")
    world.pass_time(days=14)
    world.remove("Node", "node-a")
    world.run("ready_condition")
    assert waiting(world.run("repair", missing_node_ttl="10m")) == {"a": "WithinTTL"}


@pytest.mark.parametrize("paused", ["default", "db"])
@pytest.mark.parametrize(
    ("build", "step", "options"),
    [
        (leaving, "termination", {"names": ["a"]}),
        (lambda: served("a"), "retirement", {"rules": [{"older_than": "30d", "min_nodes": 0}]}),
        (lambda: ailing("a"), "repair", DARK),
        (lambda: served("a"), "disruption_taint", {"names": ["a"], "force": True}),
    ],
    ids=["termination", "retirement", "repair", "disruption_taint"],
)
def test_a_machine_whose_claim_was_moved_to_another_pool_obeys_the_pause_of_either(build, step, options, paused):
    claim, node = build()
    claim["metadata"]["labels"][b.POOL] = "db"
    world = World(
        [b.pool(name, annotations=PAUSED if name == paused else None) for name in ("default", "db")], claim, node
    )
    assert (list(waiting(world.run(step, **options)).values()), world.writes) == (["Paused"], [])


def test_a_node_that_was_deleted_while_a_claim_was_queued_is_not_that_claims():
    old = b.node("a", name="old", ready="Unknown", deleting=True, finalizers=["example.com/slow"])
    world = World(b.pool(), old, b.claim("new", launched=False, age=5))
    launch_on_the_server(world)
    assert (handed_over(settle(world)), world.deleting()) == ([], [])


def test_a_silent_node_of_the_servers_last_use_is_not_registered_until_it_speaks():
    world = World(b.pool(), b.node("a", ready="Unknown"), b.claim("new", launched=False, age=1))
    launch_on_the_server(world)
    assert waiting(world.run("registration")) == {"new": "NodeNotFound"}
    assert "finalizers" not in world.node("a")["metadata"]
    world.add(b.node("a", ready="False"))
    world.run("registration")
    assert verdict(world.claim("new"), "Registered")[0] == "True"


def test_a_claim_that_was_handed_over_never_takes_the_next_machines_node():
    world = World(b.pool(), leaving())
    assert handed_over(settle(world)) == ["uid-a"]
    world.pass_time(minutes=10)
    join_now(world)
    assert handed_over(settle(world)) == []
    assert (world.claim("a"), taint_keys(world.node("new"))) == (None, [b.UNREGISTERED["key"]])


def test_a_leaving_claim_never_takes_the_node_that_joined_for_its_successor():
    world = World(b.pool(), leaving()[0], with_id_of("a", b.claim("new", age=1)), b.pod("web", "new"))
    world.pass_time(minutes=10)
    join_now(world)
    world.run("registration")
    settle(world)
    assert (evictions(world), verdict(world.claim("new"), "Registered")[0]) == ([], "True")
    assert world.node("new")


def test_a_claim_gets_its_ttl_only_once_the_servers_former_node_has_gone():
    old = machine()[1]
    old["metadata"]["deletionTimestamp"] = b.ago(1)
    world = World(b.pool(), old, with_id_of("a", b.claim("new", age=0.5, finalizers=[FINALIZER])))
    world.pass_time(minutes=30)
    world.run("registration")
    assert waiting(world.run("liveness")) == {"new": "ProviderIDInUse"}
    settle(world)
    world.run("registration")
    assert [entry.details for entry in world.run("liveness").waiting] == [{"ttl_left": 900}]


def test_an_overdue_claim_is_spared_while_a_younger_one_waits_for_the_same_server():
    world = World(b.overdue("a"), with_id_of("a", b.claim("new", age=1)))
    assert waiting(world.run("liveness")) == {"a": "ProviderIDInUse", "new": "WithinTTL"}


def test_a_machine_that_waits_to_be_terminated_still_spends_the_budget():
    world = World(b.pool("default", "1"), *(machine(f"n{number}", age=99999 - number) for number in range(6)))
    for _ in range(3):
        world.run("retirement", rules=[{"older_than": "30d", "min_nodes": 1, "max_in_flight": 4}])
        settle(world)
    assert world.deleting() == ["n0"]


def test_a_launch_that_outlasts_its_timeout_is_not_terminated_in_a_pause():
    world = World(b.pool(), b.claim("a", launched=False))
    world.run("launch", **POOL)
    world.claim("a")["metadata"]["deletionTimestamp"] = stamp(world)
    world.pass_time(minutes=31)
    run(world)
    world.add(b.pool(annotations=PAUSED))
    assert world.run("launch", launched={"uid-a": SERVER}, **POOL).returned["to_terminate"] == []
    world.add(b.pool())
    assert [entry["provider_id"] for entry in run(world).returned["to_terminate"]] == [SERVER]


def test_a_node_that_is_recreated_before_it_initializes_gets_no_startup_taint_back():
    world = World(b.claim("a", b.condition("Registered"), startupTaints=[b.taint("agent")]), b.node("a"))
    world.run("registration")
    assert taint_keys(world.node("a")) == []


def test_a_claims_do_not_disrupt_holds_repair_back_until_its_node_is_synced():
    claim, _node = served("a", claim_annotations={b.DO_NOT_DISRUPT: "true"})
    world = World(b.pool(), claim, b.node("a", ready="Unknown"))
    world.pass_time(minutes=20)
    assert waiting(world.run("repair", **DARK)) == {"a": "NodeDoNotDisrupt"}


def test_the_circuit_breaker_counts_a_repaired_machine_after_its_node_has_gone():
    world = World(b.pool(), ailing("a"), old_fleet(4))
    world.run("ready_condition")
    world.run("repair", **DARK)
    world.remove("Node", "node-a")
    world.add(ailing("n0"))
    assert waiting(world.run("repair", **DARK)) == {"n0": "TooManyUnhealthy"}


def test_a_machine_is_not_handed_over_undrained_because_of_letter_case():
    node = b.node("a", taints=())
    node["spec"]["providerID"] = SERVER.upper()
    plan = run(World(b.pool(), b.claim("a", deleting=True, finalizers=[FINALIZER]), node))
    assert (handed_over(plan), waiting(plan)) == ([], {"a": "ProviderIDCaseDiffers"})
