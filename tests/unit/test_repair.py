import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..looks import annotations
from ..sandbox import builders as b
from ..steps import prepare
from .retiring import PAUSED, ailing, old_fleet, served, terminate
from .world import World, actions, done, waiting, warned

DARK = {"type": "Ready", "status": "Unknown", "ttl": "15m"}
DEADLOCK = {"type": "KernelDeadlock", "status": "True", "ttl": "5m"}
DEADLINE = "karpenter.sh/nodeclaim-termination-timestamp"
OPTIONS = {"conditions": [DARK, DEADLOCK], "missing_node_ttl": "10m"}


def repair(world, **options):
    return world.run("repair", **OPTIONS | options)


def lost(name, minutes=11, **fields):
    return served(name, b.condition("NodeReady", "Unknown", "NodeNotFound", minutes), **fields)[0]


def deadline(world, name="a"):
    return annotations(world.claim(name)).get(DEADLINE)


@pytest.mark.parametrize(
    ("machine", "reason"),
    [
        (lambda: ailing("a", minutes=15), "NodeUnhealthy"),
        (lambda: ailing("a", "KernelDeadlock", "True", minutes=5), "NodeUnhealthy"),
        (lambda: lost("a", minutes=10), "NodeNotFound"),
    ],
)
def test_deletes_the_claim_once_the_ttl_has_passed_and_leaves_an_event(machine, reason):
    world = World(b.pool(), old_fleet(4), machine())
    world.pass_time(seconds=-1)
    [held] = repair(world).waiting
    assert (held.reason, held.details, world.writes) == ("WithinTTL", {"ttl_left": 1}, [])
    world.pass_time(seconds=1)
    assert actions(world.plan("repair", **OPTIONS)) == {"a": "repaired"}
    repair(world)
    repair(world)
    assert [(write.verb, write.name) for write in world.fleet_writes] == [("patch", "a"), ("delete", "a")]
    assert world.events == [("a", reason)]


@pytest.mark.parametrize(
    "machine",
    [
        pytest.param(lambda: ailing("a", status="False"), id="another status"),
        pytest.param(lambda: ailing("a", "DiskPressure", "True"), id="another condition"),
        pytest.param(lambda: [b.registered("a")[0], ailing("a")[1]], id="not initialized"),
        pytest.param(lambda: ailing("a")[1], id="no claim"),
        pytest.param(lambda: served("a")[0], id="no Node, and not yet reported lost"),
        pytest.param(lambda: [lost("a"), served("a")[1]], id="reported lost, and back"),
        pytest.param(lambda: [*ailing("a"), b.node("a", name="rejoined")], id="back under another name"),
    ],
)
def test_leaves_alone_what_its_options_do_not_describe(machine):
    world = World(b.pool(), old_fleet(9), machine())
    assert (waiting(repair(world)), world.writes) == ({}, [])


def test_a_lost_node_is_repaired_only_with_missing_node_ttl():
    world = World(b.pool(), lost("a"))
    repair(world, missing_node_ttl=None)
    assert world.writes == []


def test_a_condition_that_is_older_than_the_claim_counts_from_the_claim():
    assert waiting(repair(World(b.pool(), ailing("a", minutes=500, age=10)))) == {"a": "WithinTTL"}


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (lambda: [b.pool(annotations={PAUSED: "incident"}), ailing("a")], "Paused"),
        (lambda: [ailing("a", annotations={b.DO_NOT_DISRUPT: "true"})], "NodeDoNotDisrupt"),
        (lambda: [lost("a", claim_annotations={b.DO_NOT_DISRUPT: "true"})], "NodeDoNotDisrupt"),
        (lambda: [ailing("a", claim_finalizers=[])], "NoTerminationFinalizer"),
        (lambda: [lost("a"), b.node("A")], "ProviderIDCaseDiffers"),
        (lambda: [lost("a"), b.node("a", deleting=True, owners=[b.owner("NodeClaim", "former")])], "NodeHasJoined"),
        (
            lambda: [lost("a"), b.claim("next", b.condition("Registered"), status={"providerID": b.provider_id("a")})],
            "ProviderIDInUse",
        ),
    ],
)
def test_a_broken_node_waits_and_says_for_what(items, reason):
    world = World(b.pool(), *items())
    assert (waiting(repair(world)), world.writes) == ({"a": reason}, [])


def test_budgets_and_pods_do_not_hold_it_back_and_no_pod_is_read():
    world = World(b.pool("default", "0"), ailing("a"), b.pod("job", "a", protected="true"))
    repair(world)
    assert (world.deleting(), set(world.reads)) == (["a"], {"nodepools", "nodeclaims", "nodes", "leases"})


@pytest.mark.parametrize(
    "third",
    [
        pytest.param(lambda: ailing("c", minutes=0.1), id="for a moment"),
        pytest.param(lambda: ailing("c", status="False"), id="not Ready in a way that no condition names"),
        pytest.param(lambda: ailing("c", "KernelDeadlock", "True"), id="with another condition"),
        pytest.param(lambda: ailing("c", claim_deleting=True), id="and already leaving"),
        pytest.param(lambda: served("c")[0], id="with its Node lost"),
    ],
)
def test_a_third_unhealthy_node_of_ten_trips_the_breaker_of_its_pool_alone(third):
    world = World(b.pool(), old_fleet(7), ailing("a"), ailing("b"), third(), ailing("other", pool="db"))
    world.add(old_fleet(9, "db", pool="db"))
    plan = repair(world, names=["a", "b", "other"])
    assert waiting(plan) == {"a": "TooManyUnhealthy", "b": "TooManyUnhealthy"}
    assert warned(plan) == ["a", "b"]
    assert {write.name for write in world.fleet_writes} == {"other"}


@pytest.mark.parametrize(
    ("healthy", "most", "repaired"), [(8, "20%", 2), (4, "20%", 2), (3, "20%", 0), (0, "2", 2), (50, "1", 0)]
)
def test_max_unhealthy_is_a_number_or_a_share_that_is_rounded_up(healthy, most, repaired):
    world = World(b.pool(), old_fleet(healthy), ailing("a"), ailing("b"))
    repair(world, max_unhealthy=most)
    assert len(world.deleting()) == repaired


def test_claims_with_no_pool_count_as_one_pool():
    world = World(ailing("a", pool=""), ailing("b", pool=""))
    assert set(waiting(repair(world)).values()) == {"TooManyUnhealthy"}


def test_a_refused_delete_stops_no_other():
    world = World(b.pool(), old_fleet(8), ailing("a"), ailing("b"))
    world.refuse(lambda request: request.name == "a")
    assert [subject.name for subject in world.outcome("repair", **OPTIONS).errors] == ["a"]
    assert world.deleting() == ["b"]


def test_the_drain_deadline_follows_the_delete():
    world = World(b.pool(), ailing("a"))
    assert done(world.outcome("repair", **OPTIONS, drain_timeout="10m")) == {"a": "repaired"}
    assert ([write.verb for write in world.fleet_writes], deadline(world)) == (["patch", "delete", "patch"], b.ago(-10))


def test_a_claim_whose_delete_is_refused_gets_no_deadline():
    world = World(b.pool(), ailing("a"))
    world.refuse(lambda request: request.verb == "delete")
    assert world.outcome("repair", **OPTIONS, drain_timeout="10m").errors
    assert deadline(world) is None


def test_the_pass_after_a_killed_one_sets_the_same_deadline():
    world = World(b.pool(), ailing("a"))
    world.kill_after(2)
    assert world.survive("repair", **OPTIONS, drain_timeout="10m")
    world.pass_time(minutes=3)
    assert done(world.outcome("repair", **OPTIONS, drain_timeout="10m")) == {"a": "deadline_set"}
    assert deadline(world) == b.ago(-10)


@pytest.mark.parametrize(("existing", "minutes"), [(5, 5), (60, 10)])
def test_a_deadline_only_ever_moves_earlier(existing, minutes):
    world = World(b.pool(), ailing("a", claim_annotations={DEADLINE: b.ago(-existing)}))
    repair(world, drain_timeout="10m")
    assert deadline(world) == b.ago(-minutes)


@pytest.mark.parametrize(("grace", "minutes_after"), [(60, 11), (600, 10)])
def test_a_ready_nodes_deadline_has_the_pods_grace_and_moves_only_for_a_real_gain(grace, minutes_after):
    slow = b.pod("slow", "a", terminationGracePeriodSeconds=grace)
    world = World(b.pool(), ailing("a", "KernelDeadlock", "True"), slow)
    repair(world, drain_timeout="10m")
    assert deadline(world) == b.ago(-10 - grace // 60)
    world.remove("Pod", "slow")
    repair(world, drain_timeout="10m")
    assert deadline(world) == b.ago(-minutes_after)


def test_a_shorter_termination_grace_period_stays_in_force():
    world = World(b.pool(), ailing("a", claim_spec={"terminationGracePeriod": "5m"}))
    repair(world, drain_timeout="10m")
    assert (world.deleting(), deadline(world)) == (["a"], None)


@pytest.mark.parametrize(
    "items",
    [
        pytest.param(lambda: [served("a", claim_deleting=True)], id="healthy"),
        pytest.param(lambda: [ailing("a", claim_deleting=True, minutes=1)], id="within its TTL"),
        pytest.param(lambda: [ailing("a", claim_deleting=True), ailing("b")], id="behind the breaker"),
        pytest.param(lambda: [ailing("a", claim_deleting=True), b.pool(annotations={PAUSED: "x"})], id="paused"),
    ],
)
def test_a_leaving_node_that_would_not_be_repaired_gets_no_deadline(items):
    world = World(b.pool(), *items())
    repair(world, drain_timeout="10m")
    assert world.fleet_writes == []


@pytest.mark.parametrize(
    "conditions",
    [
        {"type": "kerneldeadlock", "status": True, "ttl": "5m"},
        '[{"type": "KernelDeadlock", "status": true, "ttl": "300s"}]',
        "repair_conditions:\r\n  - Type: KernelDeadlock\r\n    status: True\r\n    ttl: 5m\r\n",
    ],
)
def test_conditions_as_people_write_them(conditions):
    world = World(b.pool(), ailing("a", "KernelDeadlock", "True"))
    repair(world, conditions=conditions)
    assert world.deleting() == ["a"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "Give conditions or missing_node_ttl"),
        ({"conditions": [DARK, {"type": "Ready", "status": "False"}]}, r"conditions\[2\]: it needs the key ttl"),
        ({"conditions": [DARK | {"for": "1m"}]}, r"conditions\[1\]: there is no key 'for'"),
        ({"conditions": [DARK | {"ttl": 15}]}, r"conditions\[1\].ttl"),
        ({"conditions": [DARK | {"type": ["Ready", "DiskPressure"]}]}, r"conditions\[1\].type"),
        ({"conditions": [DARK | {"type": "Ready=Unknown"}]}, r"conditions\[1\].type"),
        ({"conditions": [DARK | {"status": "NotReady"}]}, r"conditions\[1\].status: 'NotReady' is none of"),
        ({"conditions": [DARK | {"status": True}]}, "Ready=True is what a healthy Node says"),
        ({"conditions": [DARK | {"type": "DiskPressure", "status": False}]}, "DiskPressure=False is what a healthy"),
        ({"missing_node_ttl": "0s"}, "missing_node_ttl"),
        ({"conditions": [DARK], "max_unhealthy": "0.2"}, "max_unhealthy"),
        ({"conditions": [DARK], "drain_timeout": "soon"}, "drain_timeout"),
    ],
)
def test_a_bad_option_is_refused_before_any_request(options, complaint):
    with pytest.raises(Failure, match=complaint):
        prepare("repair", **options)


@pytest.mark.parametrize(
    ("type_", "warnings"),
    [("NotReady", ["No Node has a condition of the type notready. Did you mean Ready?"]), ("KernelDeadlock", [])],
)
def test_a_type_that_no_node_has_earns_a_warning_if_it_is_like_one_that_they_have(type_, warnings):
    plan = repair(World(b.pool(), old_fleet(2)), conditions=[{"type": type_, "status": True, "ttl": "5m"}])
    assert list(plan.warnings) == warnings


def test_the_last_to_recover_from_an_outage_get_their_whole_time_again():
    world = World(b.pool(), old_fleet(7), *map(ailing, "abc"))
    repair(world)
    world.add(served("b"), served("c"))
    assert waiting(repair(world)) == {"a": "WithinTTL"}
    world.pass_time(minutes=15)
    repair(world)
    assert world.deleting() == ["a"]


def test_raising_the_limit_for_one_pass_restarts_nothing():
    world = World(b.pool(), old_fleet(7), *map(ailing, "abc"))
    repair(world)
    repair(world, max_unhealthy="3")
    assert world.deleting() == ["a", "b", "c"]


def test_when_every_replacement_comes_up_broken_the_third_stays():
    world = World(b.pool(), old_fleet(4))
    for name in ("first", "second", "third"):
        terminate(world, *world.deleting())
        world.add(ailing(name, days=0.02))
        plan = repair(world)
    assert (waiting(plan), world.deleting()) == ({"third": "ReplacementsKeepFailing"}, [])
