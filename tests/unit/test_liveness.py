import pytest

from ..looks import conditions, verdict
from ..sandbox import builders as b
from .world import World, actions, waiting, warned

STEP = "liveness"
HEALTH = "NodeRegistrationHealthy"


def reasons(plan):
    return {change.subject.name: change.reason for change in plan.changes}


def test_deletes_at_the_ttl_and_gives_the_others_their_time_left():
    plan = World(b.overdue("due", 15), b.overdue("young", 14.5), b.running("fine")).plan(STEP)
    assert reasons(plan) == {"due": "RegistrationTimeout"}
    assert [(entry.subject.name, entry.details) for entry in plan.waiting] == [("young", {"ttl_left": 30})]
    assert "30s left" in plan.waiting[0].message


def test_counts_from_creation_when_the_condition_is_absent():
    assert actions(World(b.claim("old", age=16), b.claim("new", age=14, launched=False)).plan(STEP)) == {
        "old": "deleted"
    }


def test_spares_a_claim_whose_node_has_joined():
    plan = World(b.overdue("a"), b.node("a"), b.overdue("b"), b.node("b", deleting=True)).plan(STEP)
    assert (actions(plan), waiting(plan)) == ({"b": "deleted"}, {"a": "NodeHasJoined"})


def test_a_rejected_claim_goes_with_its_node_counted_from_turning_false():
    world = World(b.overdue("a", 16, "False"), b.node("a"), b.overdue("b", 5, "False"), b.node("b"))
    assert actions(world.plan(STEP)) == {"a": "deleted"}


def test_never_deletes_a_registered_or_deleting_claim_by_default():
    world = World(
        b.registered("a", minutes=999, ready="False"), b.registered("b", minutes=999)[0], b.overdue("c", deleting=True)
    )
    assert world.plan(STEP).changes == []
    assert world.reads == ["nodepools", "nodeclaims"]


def test_a_pool_can_have_its_own_ttl():
    world = World(b.pool("empty"), b.overdue("a", 6, pool="fast"), b.overdue("b", 6), b.overdue("c", 20, pool="slow"))
    plan = world.plan(STEP, pool_ttls={"Fast": "5m", "slow": "1h", "empty": "1m", "typo": "1m"})
    assert (actions(plan), warned(plan)) == ({"a": "deleted"}, ["typo"])


def test_warns_that_a_longer_ttl_is_moot_beside_karpenter():
    world = World(b.pool("gpu"), b.karpenter_lease())
    assert warned(world.plan(STEP, ttl="16m", pool_ttls={"gpu": "1h"})) == ["ttl", "pool_ttls[gpu]"]
    assert warned(world.plan(STEP, ttl="15m")) == []


def test_launch_ttl_is_for_claims_with_no_launch_no_registration_and_no_node():
    world = World(
        b.claim("stuck", launched=False, age=6),
        b.claim("young", launched=False, age=4),
        b.claim("launched", age=6),
        b.claim("registered", b.condition("Registered"), launched=False, age=6),
        b.claim("joined", launched=False, age=6, status={"providerID": b.provider_id("joined")}),
        b.node("joined"),
    )
    assert world.plan(STEP).changes == []
    assert reasons(world.plan(STEP, launch_ttl="5m")) == {"stuck": "LaunchTimeout"}


def test_initialization_ttl_spares_a_claim_that_passes_the_checks_now():
    world = World(
        b.pool(),
        b.registered("stuck", minutes=31, ready="False"),
        b.registered("young", minutes=29, ready="False"),
        b.registered("fit", minutes=31),
        b.running("done", ready="False"),
    )
    plan = world.plan(STEP, initialization_ttl="30m")
    assert (reasons(plan), waiting(plan)) == (
        {"stuck": "InitializationTimeout"},
        {"young": "WithinTTL", "fit": "NodeIsReady"},
    )
    assert plan.changes[0].pool_change is None


@pytest.mark.parametrize(
    ("launched", "reason", "message"),
    [
        (("True", "Launched", ""), "RegistrationFailed", "never registered"),
        (("False", "InsufficientCapacity", "no p5 left"), "InsufficientCapacity", "no p5 left"),
        (("Unknown", "", ""), "LaunchFailed", "never launched"),
        (None, "LaunchFailed", "never launched"),
    ],
)
def test_marks_an_undecided_pool_unhealthy(launched, reason, message):
    launch = [b.condition("Launched", launched[0], launched[1], message=launched[2])] if launched else []
    world = World(b.pool(), b.claim("a", *launch, launched=False, owners=[b.owner("NodePool", "default")]))
    world.run(STEP)
    assert verdict(world.pool(), HEALTH) == ("False", reason)
    assert message in conditions(world.pool())[HEALTH]["message"]


@pytest.mark.parametrize("pool", ["False", "replaced", "gone"])
def test_leaves_other_pools_alone_and_still_deletes(pool):
    world = World(b.overdue("a", owners=[b.owner("NodePool", "default", "old" if pool == "replaced" else None)]))
    if pool != "gone":
        world.add(b.pool(conditions=[] if pool == "replaced" else [b.condition(HEALTH, pool)]))
    (change,) = world.plan(STEP).changes
    assert (change.action.name, change.pool_change) == ("deleted", None)


def test_max_deletions_takes_the_oldest_and_holds_over_the_whole_run():
    world = World(b.overdue("a", 20), b.overdue("b", 40), b.overdue("c", 30))
    plan = world.run(STEP, max_deletions=2)
    assert (waiting(plan), warned(plan)) == ({"a": "MaxDeletionsReached"}, ["a"])
    assert world.all("NodeClaim") == [b.overdue("a", 20)]
    assert world.plan(STEP, max_deletions=0).changes == []


@pytest.mark.parametrize("time", ["2020-01-01T00:00:00Z", "0000-01-01T00:00:00Z", "0001-01-01T00:00:00+14:00"])
def test_no_ttl_starts_before_the_claim_was_created(time):
    def early(type_, status):
        return b.condition(type_, status) | {"lastTransitionTime": time}

    world = World(
        b.claim("unlaunched", early("Launched", "Unknown"), early("Registered", "Unknown"), launched=False, age=1),
        b.claim("registered", early("Registered", "True"), age=1),
    )
    plan = world.plan(STEP, launch_ttl="5m", initialization_ttl="10m")
    assert [entry.details for entry in plan.waiting] == [{"ttl_left": 540}, {"ttl_left": 240}]


def test_a_pool_can_have_its_own_time_to_initialize():
    stuck = {"minutes": 20, "ready": "False"}
    world = World(b.registered("gpu", pool="gpu", **stuck), b.registered("web", **stuck))
    assert reasons(world.plan(STEP, pool_initialization_ttls={"GPU": "10m"})) == {"gpu": "InitializationTimeout"}
    plan = world.plan(STEP, initialization_ttl="10m", pool_initialization_ttls={"gpu": "1h", "typo": "1h"})
    assert (reasons(plan), warned(plan)) == ({"web": "InitializationTimeout"}, ["typo"])
