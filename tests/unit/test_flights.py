"""A retirement is in flight until its workloads are whole, and its replacement comes first."""

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..looks import annotations
from ..sandbox import builders as b
from .retiring import AFTER, MONTHLY, drifting, hashed, marked, served, stages, terminate, with_karpenter
from .world import waiting

BEFORE = {"name": "monthly", "older_than": "30d"}
NOON = {"schedule": "0 12 * * *", "duration": "10m"}


def shop(*budgets, **pool_fields):
    """Two old nodes, each with one pod of the Deployment shop, and a young one."""
    return with_karpenter(
        b.pool("default", *budgets, annotations=b.HASHED, **pool_fields),
        *(hashed(name, days=days) for name, days in (("a", 60), ("b", 50), ("young", 1))),
        b.deployment("shop", 2),
        b.replica("shop", 1, "a"),
        b.replica("shop", 2, "b"),
    )


def retire(world, rule=MONTHLY, **keys):
    return world.run("retirement", rules=[rule | keys])


def errors(world, rule=MONTHLY, **options):
    return {one["reason"]: one["message"] for one in world.result("retirement", rules=[rule], **options)["errors"]}


def after_the_first(**keys):
    """The first machine has gone with its pod."""
    world = shop()
    retire(world, **keys)
    terminate(world, "a")
    world.remove("Pod", "shop-1")
    return world


def test_the_next_node_waits_until_the_workloads_are_whole_and_says_for_what():
    world = after_the_first()
    [held] = retire(world).waiting
    assert (held.reason, world.deleting()) == ("MaxInFlight", [])
    assert "Deployment default/shop has 1 of 2 pods Ready" in held.message
    world.add(b.replica("shop", 3, "young"))
    retire(world)
    assert world.deleting() == ["b"]


@pytest.mark.parametrize(
    "change",
    [lambda world: world.add(b.deployment("shop", 1)), lambda world: world.remove("Deployment", "shop")],
    ids=["scaled down", "deleted"],
)
def test_a_workload_that_asks_for_less_is_whole(change):
    world = after_the_first()
    change(world)
    retire(world)
    assert world.deleting() == ["b"]


@pytest.mark.parametrize("fields", [{"ready": "False"}, {"deleting": True}])
def test_a_pod_that_is_unready_or_terminating_does_not_make_it_whole(fields):
    world = after_the_first()
    world.add(b.replica("shop", 3, "young", **fields))
    assert waiting(retire(world)) == {"b": "MaxInFlight"}


def test_a_soak_starts_again_when_the_workload_is_short_again():
    world = after_the_first(soak="10m")
    for ready, minutes, stage in (("True", 9, "soaking"), ("False", 1, "recovering"), ("True", 9, "soaking")):
        world.add(b.replica("shop", 3, "young", ready=ready))
        assert stages(world) == {"a": stage}
        world.pass_time(minutes=minutes)
    assert stages(world) == {"a": "soaking"}
    world.pass_time(minutes=1)
    assert stages(world) == {}


def test_a_stalled_roll_fails_every_pass_until_its_node_is_accepted():
    world = after_the_first()
    retire(world)
    world.pass_time(minutes=30)
    assert "Deployment default/shop" in errors(world)["RollStalled"]
    assert world.result("retirement")["failed"]
    assert (errors(world, accept=["node-a"]), world.deleting()) == ({}, ["b"])


def test_two_rules_do_not_take_both_replicas():
    world = shop()
    rules = [{"name": name, "names": [name], **AFTER} for name in "ab"]
    assert waiting(world.run("retirement", rules=rules)) == {"b": "WorkloadInFlight"}
    world.remove("Pod", "shop-2")
    world.run("retirement", rules=rules)
    assert world.deleting() == ["a", "b"]


def test_a_controlled_claim_is_made_to_drift_and_is_not_deleted():
    world = shop()
    retire(world, BEFORE)
    assert (drifting(world), world.deleting(), world.tainted()) == (["a"], [], [])
    assert stages(world, rules=[BEFORE]) == {"a": "replacing"}


@pytest.mark.parametrize(
    "event",
    [
        lambda world: world.pass_time(minutes=10),
        lambda world: world.run("pause"),
        lambda world: world.add(b.pod("job", "a", protected="true")),
        lambda world: world.run("retirement", rules=[]),
    ],
    ids=["the window closes", "a pause", "a blocker", "the rule is removed"],
)
def test_the_mark_is_taken_back_even_by_a_pass_that_has_no_rules(event):
    world = shop()
    retire(world, BEFORE, window=NOON)
    event(world)
    world.run("retirement")
    assert annotations(world.claim("a")) == b.HASHED
    world.pass_time(seconds=15)
    assert stages(world) == {}


def test_an_empty_list_of_rules_takes_back_only_its_owners():
    world = shop()
    retire(world, BEFORE)
    world.run("retirement", rules=[], owner="other")
    assert drifting(world) == ["a"]


def test_the_place_stays_taken_for_as_long_as_karpenters_taint():
    world = shop()
    retire(world, BEFORE)
    world.node("a")["spec"]["taints"] = [b.taint(b.DISRUPTED)]
    world.run("retirement", rules=[])
    world.pass_time(hours=1)
    assert stages(world) == {"a": "called_off"}
    world.node("a")["spec"]["taints"] = []
    assert stages(world) == {}


def test_with_no_replacement_it_quotes_karpenter_and_the_node_goes_to_the_back():
    world = shop()
    retire(world, BEFORE)
    world.add(b.event("NodeClaim", "a", "DisruptionBlocked", "exceeds limits", 0))
    world.pass_time(minutes=30)
    assert "DisruptionBlocked: exceeds limits" in errors(world, BEFORE)["NoReplacement"]
    assert (drifting(world), marked(world)) == ([], [])
    world.pass_time(minutes=1)
    retire(world, BEFORE)
    assert drifting(world) == ["b"]


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (lambda: [served("a")], "CannotDrift"),
        (lambda: [b.pool("default", {"nodes": "0", "reasons": ["Drifted"]}, annotations=b.HASHED)], "DisruptionBudget"),
        (lambda: [b.pool(annotations=b.HASHED, replicas=3, limits={"nodes": "3"})], "NoRoomForReplacement"),
    ],
)
def test_a_claim_that_karpenter_would_not_replace_waits_unmarked_and_is_offered_the_other_order(items, reason):
    world = shop()
    world.add(*items())
    [held] = retire(world, BEFORE, names=["a"], reason="Empty").waiting
    assert (held.reason, "replacement: after" in held.message, world.writes) == (reason, True, [])
    retire(world, names=["a"], reason="Empty")
    assert world.deleting() == ["a"]


def test_a_claim_that_has_drifted_by_itself_is_left_to_karpenter():
    world = shop()
    world.add(b.pool(annotations=b.HASHED | {b.HASH: "2"}))
    assert set(waiting(retire(world, BEFORE)).values()) == {"LeftToKarpenter"}
    assert world.writes == []


def test_our_own_mark_makes_no_node_due_under_a_rule_for_drift():
    world = shop()
    retire(world, BEFORE)
    world.claim("a")["status"]["conditions"].append(b.condition("Drifted", reason="NodePoolDrifted"))
    world.run("retirement", rules=[])
    world.pass_time(minutes=1)
    assert world.run("retirement", rules=[{"drifted": True, **AFTER}]).returned["rules"][0]["due"] == 0


def test_a_place_on_which_nothing_followed_is_freed_by_any_pass_after_five_minutes():
    world = shop()
    world.kill_after(3)
    assert world.survive("retirement", rules=[MONTHLY])
    assert stages(world) == {"a": "starting"}
    world.pass_time(minutes=5)
    assert (stages(world), marked(world), world.deleting()) == ({}, [], [])


def test_a_rule_on_a_label_that_every_new_node_gets_stops_after_two():
    world, rule = with_karpenter(b.pool()), {"label_selectors": ["example.com/retire"], **AFTER}
    for name in ("first", "second", "third"):
        terminate(world, *world.deleting())
        world.add(served(name, days=0.01))
        world.node(name)["metadata"]["labels"]["example.com/retire"] = "true"
        plan = retire(world, rule)
    assert (waiting(plan), world.deleting()) == ({"third": "ReplacementsKeepFailing"}, [])
    world.pass_time(days=2)
    assert waiting(retire(world, rule)) == {"third": "ReplacementsKeepFailing"}
    world.run("retirement", rules=[rule], accept=["third"])
    assert world.deleting() == ["third"]


def test_a_lost_ledger_costs_no_hash():
    world = shop()
    retire(world, BEFORE)
    world.remove("ConfigMap", b.LEDGER)
    world.run("retirement")
    assert annotations(world.claim("a")) == b.HASHED


@pytest.mark.parametrize(
    ("spoil", "cure"),
    [
        (lambda world: world.add(b.ledger(version="2")), "upgrade the collection"),
        (lambda world: world.add(b.ledger(in_flight="{", pauses="{")), "kubectl -n kube-system edit configmap"),
        (lambda world: world.refuse(lambda request: request.plural == "configmaps"), "Apply deploy/kubernetes/rbac"),
    ],
    ids=["newer", "edited by hand", "unreadable"],
)
def test_a_ledger_that_cannot_be_used_stops_what_takes_away_and_nothing_else(spoil, cure):
    world = shop()
    world.add(b.overdue("late"))
    spoil(world)
    for step, options in (
        ("retirement", {"rules": [MONTHLY]}),
        ("liveness", {"ttl": "1m"}),
        ("maintenance", {"names": ["a"], "state": "drained"}),
    ):
        with pytest.raises(Failure, match=cure):
            world.run(step, **options)
    assert world.writes == []
    assert world.result("ready_condition")["changed"]
    assert cure in " ".join(world.result("node_info")["warnings"])


def test_a_full_ledger_starts_nothing_and_still_takes_a_pause():
    world = shop()
    world.add(b.ledger(ballast="x" * 700_000))
    assert waiting(retire(world))["a"] == "LedgerFull"
    assert world.fleet_writes == []
    assert world.result("pause")["paused"]


def test_a_rule_that_is_changed_to_delete_first_takes_its_mark_back():
    world = shop()
    retire(world, BEFORE)
    retire(world)
    world.pass_time(seconds=15)
    retire(world)
    assert (drifting(world), world.deleting()) == ([], ["a"])
