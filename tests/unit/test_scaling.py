"""A pool with no controller keeps its size, and its claims get servers from the inventory."""

import pytest

from ..looks import annotations, labels, verdict
from ..sandbox import builders as b
from ..sandbox import servers
from .interleaving import Pass, at_random, interleave, some_passes
from .retiring import FINALIZER, served
from .world import World, waiting, warned

POOL = {"node_pools": ["metal"]}
RACK = POOL | {"hosts": dict.fromkeys(["s1", "s2", "s3"])}


def running(*names):
    return [obj for name in names for obj in served(name, pool="metal", node_class=servers.NODE_CLASS)]


def claims(world):
    return {claim["metadata"]["name"]: claim for claim in world.all("NodeClaim")}


def scale(world, replicas):
    pool = world.pool("metal")
    pool["spec"]["replicas"] = replicas
    pool["metadata"]["generation"] += 1
    return world.run("scaling", **POOL)


def test_claims_follow_the_template_and_have_no_owner():
    spec = {"taints": [b.taint("gpu")], "terminationGracePeriod": "1h"}
    world = World(servers.pool(2, claim_spec=spec))
    world.run("scaling", **POOL)
    assert len(claims(world)) == 2
    for claim in claims(world).values():
        assert claim["spec"].items() >= spec.items()
        assert (labels(claim)[servers.IMAGE], claim["metadata"]["finalizers"]) == ("v1", [FINALIZER])
        assert "ownerReferences" not in claim["metadata"]


def test_overlapping_and_killed_passes_make_no_claim_too_many_and_give_no_host_twice(chance):
    world = World(servers.pool(3))

    def check():
        assert len(claims(world)) <= 3
        reserved = [host["uid"] for host in world.ledger("hosts").values()]
        assert len(reserved) == len(set(reserved))

    for _ in range(3):
        passes = some_passes(chance, lambda: Pass(*chance.choice([("scaling", POOL), ("launch", RACK)])))
        interleave(world, passes, at_random(chance), check)
    world.run("scaling", **POOL)
    launches = world.run("launch", **RACK).returned["to_launch"]
    assert sorted(machine["host"] for machine in launches) == ["s1", "s2", "s3"]


def test_it_shrinks_by_the_unlaunched_then_the_unready_then_the_emptiest():
    world = World(servers.pool(4), running("busy", "empty"), b.pod("app", "busy"))
    world.add(served("dark", pool="metal", ready="False"), b.claim("queued", pool="metal", launched=False))
    scale(world, 3)
    assert "queued" not in claims(world)
    for replicas, name in ((2, "dark"), (1, "empty")):
        scale(world, replicas)
        assert world.deleting() == [name]
        world.remove("NodeClaim", name)
        world.remove("Node", f"node-{name}")


def test_it_shrinks_by_one_node_at_a_time_and_not_during_a_pause():
    world = World(servers.pool(3), running("a", "b", "c"))
    world.run("pause")
    assert waiting(scale(world, 0)) == {"metal": "Paused"}
    world.run("pause", state="absent")
    assert list(waiting(scale(world, 0)).values()) == ["MaxInFlight"] * 2
    assert world.deleting() == ["a"]


@pytest.mark.parametrize(
    "pool",
    [
        servers.pool(3, conditions=[b.condition("NodeRegistrationHealthy", "False")]),
        servers.pool(3, limits={"nodes": "1"}),
    ],
    ids=["unhealthy", "limited"],
)
def test_a_pool_that_is_unhealthy_or_limited_gets_one_claim_and_says_why(pool):
    world = World(pool)
    world.run("scaling", **POOL)
    assert waiting(world.run("scaling", **POOL))["metal"] in ("NodePoolUnhealthy", "LimitReached")
    assert len(claims(world)) == 1


def test_with_scaling_off_a_wrong_size_is_a_warning():
    world = World(servers.pool(7), running("a"))
    [warning] = world.run("scaling", enabled=False, **POOL).warnings
    assert ("machines_scaling: true" in warning, world.writes) == (True, [])


def test_only_a_claim_with_our_hash_drifts_and_it_stops_when_the_change_is_undone():
    world = World(servers.pool(2), running("older"))
    world.run("scaling", **POOL)
    [made] = claims(world).keys() - {"older"}
    for image, drifted in (("v2", ("True", "NodePoolDrifted")), ("v1", None)):
        world.pool("metal")["spec"]["template"]["metadata"]["labels"][servers.IMAGE] = image
        world.run("scaling", **POOL)
        assert [verdict(world.claim(name), "Drifted") for name in (made, "older")] == [drifted, None]


def wanted(name):
    return b.claim(name, pool="metal", launched=False, age=0)


def hosts_given(world, **options):
    return {one["node_claim"]: one["host"] for one in world.run("launch", **RACK | options).returned["to_launch"]}


def test_a_host_that_a_node_stands_for_or_that_is_for_another_pool_is_not_free():
    world = World(wanted("a"), wanted("b"), b.node("x", name="s1"))
    assert hosts_given(world, hosts={"s1": None, "s2": ["gpu"], "s3": "Metal"}) == {"a": "s3"}
    assert verdict(world.claim("b"), "Launched") == ("Unknown", "NoFreeHost")


def never_joins(world, name, rack):
    """Returns the host that the claim got, once that has been switched off again."""
    world.add(wanted(name))
    host = hosts_given(world, **rack).get(name)
    if host:
        world.run("launch", launched={f"uid-{name}": ""}, **rack)
        world.run("registration")
        world.pass_time(minutes=16)
        world.run("liveness")
        [machine] = world.run("termination", **rack).returned["to_terminate"]
        assert (machine["host"], machine["reason"]) == (host, "RegistrationTimeout")
        world.run("termination", terminated=[machine["uid"]], **rack)
    return host


def test_a_server_that_never_joins_is_used_last_and_then_not_at_all_until_it_is_retried():
    world, rack = World(), POOL | {"hosts": {"s1": None, "s2": None}}
    assert [never_joins(world, name, rack) for name in "abcde"] == ["s1", "s2", "s1", "s2", None]
    assert warned(world.run("launch", **rack)) == ["s1", "s2"]
    assert hosts_given(world, retry_hosts=["S2"], **rack) == {"e": "s2"}


def test_a_server_from_before_the_role_is_switched_off_or_the_pass_fails():
    world = World(served("a", pool="metal", claim_deleting=True))
    world.remove("Node", "node-a")
    assert [error["reason"] for error in world.result("termination", **RACK)["errors"]] == ["UnknownHost"]
    [machine] = world.run("termination", hosts={"node-a": None}, **POOL).returned["to_terminate"]
    assert machine["host"] == "node-a"


def test_a_server_whose_id_a_second_claim_had_is_freed_when_that_one_goes_too():
    world = World(wanted("first"))
    hosts_given(world)
    world.run("launch", launched={"uid-first": ""}, **RACK)
    world.add(b.claim("second", pool="metal", launched=False, status={"providerID": "ansible://s1"}))
    for name in ("first", "second"):
        world.run("termination", **RACK)
        world.claim(name)["metadata"]["deletionTimestamp"] = b.ago()
        for _ in range(3):
            handed = world.run("termination", **RACK).returned["to_terminate"]
            assert name == "second" or not handed
            world.run("termination", terminated=[machine["uid"] for machine in handed], **RACK)
    assert (claims(world), world.ledger("hosts")) == ({}, {})


def test_adoption_in_a_pool_that_is_scaled_needs_a_pause():
    world = World(servers.pool(0), b.node("a", taints=()))
    world.run("scaling", **POOL)
    assert "Pause the pool" in world.result("adoption", names=["node-a"], node_pool="metal")["msg"]
    world.run("pause", **POOL)
    world.run("adoption", names=["node-a"], node_pool="metal")
    assert "nodeops.karpenter/adopted" in annotations(world.claim("node-a"))


@pytest.mark.parametrize("writes", range(1, 4))
def test_an_adoption_that_is_killed_is_neither_launched_nor_timed_out_and_the_next_run_finishes_it(writes):
    world = World(servers.pool(None), b.node("", name="s1", taints=()))
    world.kill_after(writes)
    world.survive("adoption", names=["s1"], node_pool="metal")
    world.pass_time(hours=1)
    world.run("liveness")
    assert (hosts_given(world), world.deleting()) == ({}, [])
    world.run("adoption", names=["s1"], node_pool="metal")
    assert verdict(world.claim("s1"), "Initialized")[0] == "True"
