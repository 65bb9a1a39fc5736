import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.module_utils._report.account import Account

from ..looks import annotations, verdict
from ..sandbox import builders as b
from .retiring import MONTHLY, PAUSED, ailing, served, with_karpenter
from .world import World, done, waiting

METAL = {"group": "example.com", "kind": "Metal", "name": "default"}
STOPPED = {
    "liveness": (lambda name, pool: b.overdue(name, pool=pool), {}),
    "disruption_taint": (lambda name, pool: b.running(name, pool=pool), {"names": ["a", "b"], "force": True}),
    "retirement": (
        lambda name, pool: served(name, pool=pool),
        {"rules": [MONTHLY | {"min_nodes": 0, "max_in_flight": 2}]},
    ),
    "repair": (
        lambda name, pool: ailing(name, pool=pool),
        {"conditions": [{"type": "Ready", "status": "Unknown", "ttl": "1m"}], "max_unhealthy": "100%"},
    ),
}


@pytest.fixture
def world():
    return World(b.pool("web"), b.pool("db", node_class=METAL))


def reported(world):
    pauses = Account.of(world.outcome("liveness", check=True), check_mode=True).paused
    return [(pause["node_pool"], pause["cluster"], pause["reason"], pause["until"]) for pause in pauses]


def test_a_pause_of_the_cluster_records_who_and_when_and_ends_by_itself(world):
    world.run("pause", reason="INC-42", duration="2h")
    assert world.fleet_writes == []
    assert list(world.ledger("pauses").values()) == [
        {"reason": "INC-42", "since": b.ago(), "until": b.ago(-120), "by": "tester"}
    ]
    assert [(line["action"], line["user"]) for line in world.history()] == [("paused", "tester")]
    world.pass_time(hours=2, seconds=-1)
    assert reported(world) == [(None, True, "INC-42", "2026-03-04T14:00:00Z")]
    world.pass_time(seconds=1)
    assert reported(world) == []
    world.run("upkeep")
    assert world.ledger("pauses") == {}


@pytest.mark.parametrize("selection", [{"node_pools": ["DB"]}, {"node_classes": ["metal"]}])
def test_a_pause_of_some_pools_leaves_the_others_alone(world, selection):
    world.run("pause", **selection)
    assert reported(world) == [("db", False, "no reason given", None)]


def test_pausing_or_resuming_again_changes_nothing(world):
    for state, action in (("present", "paused"), ("absent", "resumed")):
        assert done(world.outcome("pause", state=state)) == {"cluster": action}
        assert world.outcome("pause", state=state).writes == []
    assert reported(world) == []


@pytest.mark.parametrize("reason", ["first", "second"])
def test_a_short_pause_does_not_shorten_one_with_no_end(world, reason):
    world.run("pause", reason="first")
    world.run("pause", reason=reason, duration="5m")
    world.pass_time(hours=1)
    assert reported(world) == [(None, True, "first", None)]


def test_resuming_even_the_only_pool_does_not_end_the_clusters_pause():
    world = World(b.pool("web"))
    world.run("pause")
    [warning] = world.outcome("pause", state="absent", node_pools=["web"]).warnings
    assert "still paused" in warning
    assert reported(world) == [(None, True, "no reason given", None)]


def test_resuming_one_of_two_pools_leaves_the_other_paused(world):
    world.run("pause", node_pools=["web", "db"])
    world.run("pause", node_pools=["web"], state="absent")
    assert [pause[0] for pause in reported(world)] == ["db"]


@pytest.mark.parametrize("has_pool_crd", [True, False])
def test_a_pause_needs_no_pool(has_pool_crd):
    world = World(b.overdue("a"), has_pool_crd=has_pool_crd)
    world.run("pause")
    assert waiting(world.run("liveness")) == {"a": "Paused"}


def test_resuming_removes_an_annotation_too():
    world = World(b.pool(annotations={PAUSED: "INC-42"}))
    world.run("pause", state="absent")
    assert annotations(world.pool()) == {}


def protected(world):
    return [node["metadata"]["name"] for node in world.all("Node") if b.DO_NOT_DISRUPT in annotations(node)]


def test_a_pause_keeps_karpenter_off_its_nodes_and_off_new_ones_until_it_runs_out():
    world = with_karpenter(b.pool(), served("a"), served("kept", annotations={b.DO_NOT_DISRUPT: "true"}))
    assert "expiry" in world.result("pause", duration="1h")["msg"]
    world.add(served("new"))
    world.run("upkeep")
    assert protected(world) == ["node-a", "node-kept", "node-new"]
    world.pass_time(hours=1)
    world.run("upkeep")
    assert [annotations(node) for node in world.all("Node")] == [{}, {b.DO_NOT_DISRUPT: "true"}, {}]


def test_a_pause_can_leave_karpenter_alone():
    world = with_karpenter(b.pool(), served("a"))
    world.run("pause", stop_karpenter=False)
    world.run("upkeep")
    assert protected(world) == []


def test_do_not_disrupt_goes_with_its_last_holder():
    world = with_karpenter(b.pool(), served("a"))
    world.run("maintenance", names=["a"], state="held")
    world.run("pause")
    world.run("pause", state="absent")
    assert protected(world) == ["node-a"]
    world.run("maintenance", names=["a"], state="returned")
    assert annotations(world.node("a")) == {}


@pytest.mark.parametrize(("own", "of_cluster", "left"), [(None, "1h", "own"), ("1h", None, "all")])
def test_a_pools_pause_and_the_clusters_each_outlast_the_other(own, of_cluster, left):
    world = World(b.pool("db"))
    world.run("pause", node_pools=["db"], reason="own", duration=own)
    world.run("pause", reason="all", duration=of_cluster)
    world.pass_time(hours=2)
    assert [pause[2] for pause in reported(world)] == [left]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"node_pools": ["web", "bd"]}, "no pool is called bd"),
        ({"node_pools": ["bd"], "state": "absent"}, "no pool is called bd"),
        ({"node_pools": []}, "Nothing is paused"),
        ({"node_classes": ["Cloud"]}, "Nothing is paused"),
        ({"duration": "2"}, "duration: '2' is not a positive duration"),
    ],
)
def test_a_pause_that_would_not_do_what_was_meant_fails_before_any_write(world, options, complaint):
    with pytest.raises(Failure, match=complaint):
        world.run("pause", **options)
    assert world.writes == []


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("true", "true"),
        ("INC-42\nsee chat", "INC-42 see chat"),
        ("", "no reason given"),
        ("[1]", "[1]"),
        ('{"reason": "cut', '{"reason": "cut'),
        ('{"reason": "x", "until": "tomorrow"}', "x"),
        ('{"until": 5, "cluster": "no", "also": 1}', "no reason given"),
        ("false", None),
        (" False ", None),
    ],
)
def test_any_other_value_but_false_pauses_the_pool_with_no_end(value, reason):
    assert reported(World(b.pool(annotations={PAUSED: value}))) == (
        [("default", False, reason, None)] if reason else []
    )


@pytest.mark.parametrize("step", STOPPED)
def test_nothing_is_taken_in_a_paused_pool_until_the_pause_ends(world, step):
    machine, options = STOPPED[step]
    world.add(machine("a", "db"), machine("b", "web"))
    world.run("pause", node_pools=["db"], reason="INC-42", duration="1h")
    world.requests.clear()
    [held] = world.run(step, **options).waiting
    assert (held.reason, held.message) == ("Paused", "Its pool is paused until 13:00 UTC: INC-42 (by tester)")
    written = {write.name for write in world.writes}
    assert "b" in written
    assert written.isdisjoint({"a", "node-a", "db"})
    world.pass_time(hours=1)
    assert "a" in {name.removeprefix("node-") for name in done(world.outcome(step, **options))}


@pytest.mark.parametrize("step", STOPPED)
def test_a_pause_of_the_cluster_covers_a_later_pool_and_a_claim_with_none(world, step):
    machine, options = STOPPED[step]
    world.run("pause")
    world.add(b.pool("later"), machine("a", "later"), machine("b", ""))
    world.requests.clear()
    assert list(waiting(world.run(step, **options)).values()) == ["Paused", "Paused"]
    assert world.writes == []


def test_registration_initialization_and_releases_go_on(world):
    world.add(b.joined("new", pool="web"), b.tainted("out", pool="web"), b.tainted("dropped", pool="web", by="gitops"))
    world.run("pause")
    world.run("registration")
    world.run("initialization")
    world.run("disruption_taint", names=["out"], state="absent")
    world.run("disruption_taint", names=[], exclusive=True, owner="gitops")
    assert (verdict(world.claim("new"), "Initialized")[0], world.tainted()) == ("True", [])


def test_a_taint_that_was_not_confirmed_before_a_pause_is_taken_back():
    world = World(b.pool(), b.running("a"))
    world.kill_after(1)
    assert world.survive("disruption_taint", names=["a"])
    world.add(b.pool(annotations={PAUSED: "true"}))
    plan = world.run("disruption_taint", names=["a"])
    assert (plan.returned["tainted"], world.tainted(), waiting(plan)) == ([], [], {"node-a": "Paused"})


def test_status_blames_the_pause_for_the_annotation_that_it_has_put_on():
    world = with_karpenter(b.pool(), served("a"))
    world.run("pause")
    assert world.result("node_info")["verdicts"][0]["message"] == "1 blocked by the pause"
