import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Forbidden

from ..looks import conditions, verdict
from ..sandbox import builders as b
from .world import World, actions, warned

STEP = "ready_condition"


@pytest.mark.parametrize(
    ("build", "ready", "expected"),
    [
        (b.running, "True", ("True", "NodeReady")),
        (b.running, "False", ("False", "NodeNotReady")),
        (b.running, "Unknown", ("False", "NodeNotReady")),
        (b.running, None, ("False", "NodeNotReady")),
        (b.registered, "True", ("Unknown", "NodeClaimNotInitialized")),
    ],
)
def test_mirrors_the_node_and_leaves_ready_alone(build, ready, expected):
    world = World(build("a", ready=ready))
    root = verdict(world.claim("a"), "Ready")
    world.run(STEP)
    assert (verdict(world.claim("a"), "NodeReady"), verdict(world.claim("a"), "Ready")) == (expected, root)


def test_skips_quietly_what_is_not_a_live_pool_node():
    world = World(
        b.running("going", b.condition("NodeReady"), deleting=True, ready="False"),
        b.running("claim-going", claim_deleting=True),
        b.joined("no-pool-label"),
        b.node(None, name="no-provider-id", labels={b.POOL: "default"}),
        b.node("unmanaged"),
        b.claim("never-joined"),
    )
    plan = world.plan(STEP, roll_up=False)
    assert (plan.changes, warned(plan)) == ([], [])


def test_warns_of_what_does_not_pair_one_to_one():
    second_claim = b.claim("other", status={"providerID": b.provider_id("shared")})
    world = World(
        b.running("orphan")[1], b.running("shared"), second_claim, b.running("twins"), b.node("twins", name="twin")
    )
    plan = world.plan(STEP)
    assert (actions(plan), set(warned(plan))) == ({"shared": "mirrored"}, {"node-orphan", "other", "twins"})


def test_a_claim_that_lost_its_node_goes_unknown():
    world = World(b.running("a", b.condition("NodeReady"))[0])
    world.run(STEP)
    assert verdict(world.claim("a"), "NodeReady") == ("Unknown", "NodeNotFound")


def test_roll_up_recomputes_ready_even_when_node_ready_stands():
    world = World(b.running("a", b.condition("NodeReady", "False", "NodeNotReady"), ready="False"))
    assert actions(world.plan(STEP)) == {}
    assert actions(world.plan(STEP, roll_up=True)) == {"a": "rolled_up"}
    world.run(STEP, roll_up=True)
    assert verdict(world.claim("a"), "Ready") == ("False", "UnhealthyDependents")
    world.node("a")["status"]["conditions"][0]["status"] = "True"
    world.run(STEP, roll_up=True)
    assert verdict(world.claim("a"), "Ready") == ("True", "Ready")


def test_every_registered_claim_that_lost_its_node_says_so_and_counts_from_then():
    starting = b.condition("NodeReady", "Unknown", "NodeClaimNotInitialized", minutes_ago=40)
    world = World(b.running("never-mirrored")[0], b.running("was-unknown", starting)[0])
    world.run(STEP)
    for claim in world.all("NodeClaim"):
        assert verdict(claim, "NodeReady") == ("Unknown", "NodeNotFound")
        assert conditions(claim)["NodeReady"]["lastTransitionTime"] == b.ago(0)


@pytest.mark.parametrize("trouble", ["a lost race", "a refusal"])
def test_after_a_failed_write_current_claims_are_judged_by_current_nodes(trouble):
    world = World(b.running("sick", b.condition("NodeReady"), ready="False"))

    def meanwhile():
        world.add(b.running("new", b.condition("NodeReady")))
        if trouble == "a refusal":
            raise Forbidden("denied by policy", 403)
        world.claim("sick")["metadata"]["resourceVersion"] += "0"

    world.once_before(lambda request: request.verb == "patch", meanwhile)
    world.outcome(STEP)
    assert verdict(world.claim("new"), "NodeReady") == ("True", "NodeReady")
