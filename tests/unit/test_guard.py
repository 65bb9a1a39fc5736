import pytest

from ..sandbox import builders as b
from .world import NOW, World, actions, done, waiting

STEP = "disruption_taint"
ALL = {"node_pools": ["default"]}


def test_a_blocked_node_waits_with_its_blockers_and_spends_no_budget():
    world = World(
        b.pool("default", "1"),
        b.fleet(3),
        b.pod("p", "n0", protected="true"),
        b.pod("q", "n0", labels={"a": "b"}),
        b.pdb("x", {"a": "b"}),
    )
    plan = world.run(STEP, **ALL)
    assert world.tainted() == ["n1"]
    assert waiting(plan) == {"node-n0": "PodDoNotDisrupt", "node-n2": "DisruptionBudget"}
    objects = [blocker["object"] for blocker in plan.waiting[0].details["blockers"]]
    assert objects == ["Pod/default/p", "PodDisruptionBudget/default/x", "NodePool/default"]
    world.run(STEP, force=True, **ALL)
    assert world.tainted() == ["n0", "n1", "n2"]


def test_counts_each_node_that_is_out_once_over_the_whole_pool():
    world = World(
        b.pool("default", "6"),
        b.fleet(4),
        b.tainted("tainted-and-down", ready="False"),
        b.tainted("own-key", key="example.com/drain"),
        b.running("foreign", taints=[b.taint(b.DISRUPTED)]),
        b.running("down", ready="Unknown"),
        b.running("going", claim_deleting=True),
        b.running("terminating", b.condition("InstanceTerminating")),
        b.registered("uninitialized", ready="False"),
        b.tainted("elsewhere", pool="gpu"),
    )
    assert actions(world.plan(STEP, names=["n0", "n1", "n2", "n3"])) == {"node-n0": "tainted"}


@pytest.mark.parametrize(("reason", "count"), [("Requested", 1), ("Drifted", 1), ("Empty", 3)])
def test_requested_obeys_every_budget_and_other_reasons_their_own(reason, count):
    world = World(b.pool("default", "3", {"nodes": "1", "reasons": ["Drifted"]}), b.fleet(5))
    assert len(world.plan(STEP, reason=reason, **ALL).changes) == count


def test_a_missing_pool_blocks_but_a_missing_crd_means_no_budget():
    assert waiting(World(b.running("a")).plan(STEP, **ALL)) == {"node-a": "NodePoolNotFound"}
    assert actions(World(b.running("a"), has_pool_crd=False).plan(STEP, **ALL)) == {"node-a": "tainted"}


def test_an_unreadable_budget_blocks_every_reason_and_says_why():
    broken = {"nodes": "5", "reasons": ["Empty"], "schedule": "0 0 * * 7", "duration": "1h"}
    (entry,) = World(b.pool("default", broken), b.running("a")).plan(STEP, reason="Drifted", **ALL).waiting
    assert entry.reason == "DisruptionBudgetUnreadable"
    assert "weekdays run from 0 to 6" in entry.message


def test_the_next_pass_rechecks_a_taint_that_lacks_its_condition():
    world = World(
        b.pool(), b.tainted("safe", confirmed=False), b.tainted("blocked", confirmed=False), b.tainted("final")
    )
    world.add(b.pod("p", "blocked", protected="true"), b.pod("q", "final", protected="true"))
    assert actions(world.plan(STEP, **ALL)) == {"node-blocked": "rolled_back", "node-safe": "confirmed"}


def test_an_overspent_budget_keeps_the_confirmed_then_the_earliest_then_by_name():
    pending = [
        b.tainted(name, minutes=minutes, confirmed=False) for name, minutes in (("a", 1), ("b", 5), ("c", 5), ("d", 9))
    ]
    world = World(b.pool("default", "3"), b.tainted("z", minutes=0), *pending)
    world.run(STEP, **ALL)
    assert world.tainted() == ["b", "d", "z"]


def test_only_the_run_that_taints_rechecks_another_key():
    world = World(b.pool(), b.tainted("a", key="example.com/drain"), b.pod("p", "a", protected="true"))
    assert world.plan(STEP, key="example.com/drain", **ALL).changes == []
    world = World(b.pool(), b.running("a"))
    world.once_before(lambda request: request.verb == "patch", lambda: world.add(b.pod("p", "a", protected="true")))
    assert done(world.outcome(STEP, key="example.com/drain", **ALL)) == {"node-a": "rolled_back"}


@pytest.mark.parametrize(
    ("rival_minutes", "rival_yields", "expected", "seconds"),
    [(2, False, ["rival"], 0), (-1, True, ["ours"], 1), (-1, False, ["rival"], 3)],
    ids=["yields to an earlier rival", "waits for a later one", "yields to one that never leaves"],
)
def test_a_new_taint_is_never_confirmed_over_the_budget(rival_minutes, rival_yields, expected, seconds):
    world = World(b.pool("default", "1"), b.running("ours"), b.running("rival"))

    def rival_taints():
        world.add(b.tainted("rival", minutes=rival_minutes, confirmed=False))
        if rival_yields:
            world.once_before(lambda request: world.now > NOW, lambda: world.add(b.running("rival")))

    world.once_before(lambda request: request.verb == "patch", rival_taints)
    world.run(STEP, names=["ours"])
    assert (world.tainted(), (world.now - NOW).seconds) == (expected, seconds)
