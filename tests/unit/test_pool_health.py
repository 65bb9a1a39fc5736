import pytest

from ..looks import verdict
from ..sandbox import builders as b
from .world import World

HEALTH = "NodeRegistrationHealthy"


def healthy_pool(*others):
    return World(b.pool(conditions=[b.condition(HEALTH, minutes_ago=50)]), b.running("veteran"), *others)


def health(world):
    return (verdict(world.pool(), HEALTH) or ["Unknown"])[0]


def time_out(world, name):
    """A claim that is created now runs out of time, and is deleted."""
    claim = b.claim(name)
    claim["metadata"]["creationTimestamp"] = world.now.strftime("%Y-%m-%dT%H:%M:%SZ")
    world.add(claim)
    world.pass_time(minutes=16)
    world.run("liveness")
    assert world.claim(name) is None


def test_two_timeouts_in_a_row_make_a_healthy_pool_unhealthy():
    world = healthy_pool()
    time_out(world, "first")
    assert health(world) == "True"
    time_out(world, "second")
    assert verdict(world.pool(), HEALTH) == ("False", "RegistrationFailed")


def test_two_timeouts_in_one_pass_do_the_same():
    world = healthy_pool(b.overdue("a"), b.overdue("b"))
    world.run("liveness")
    assert health(world) == "False"


def test_our_own_registration_between_them_starts_the_count_again():
    world = healthy_pool()
    time_out(world, "first")
    world.add(b.joined("fine"))
    world.run("registration")
    world.remove("NodeClaim", "fine")
    time_out(world, "second")
    assert health(world) == "True"


def test_karpenters_registration_between_them_does_too():
    world = healthy_pool()
    time_out(world, "first")
    world.add(b.claim("fine", b.condition("Registered", minutes_ago=-16)))
    time_out(world, "second")
    assert health(world) == "True"
    time_out(world, "third")
    assert health(world) == "False"


def test_one_claim_never_counts_twice_after_a_kill():
    world = healthy_pool(b.overdue("a"))
    world.kill_after(1)
    assert world.survive("liveness")
    assert (world.claim("a") is not None, verdict(world.pool(), "LastLaunchTimedOut")) == (True, ("True", "TimedOut"))
    world.run("liveness")
    assert (world.claim("a"), health(world)) == (None, "True")


@pytest.mark.parametrize(("options", "after_one"), [({}, "Unknown"), ({"defer_to_karpenter": False}, "False")])
def test_one_timeout_of_a_controlled_claim_does_not_decide_an_undecided_pool(options, after_one):
    world = World(b.pool(), b.karpenter_lease(), b.overdue("a"))
    world.run("liveness", ttl="15m", **options)
    assert health(world) == after_one
    world.add(b.overdue("b"))
    world.run("liveness", ttl="15m", **options)
    assert health(world) == "False"


def test_karpenters_lease_does_not_lapse_while_the_nodes_are_listed():
    world = World(b.pool(), b.karpenter_lease(seconds=15), b.overdue("a"))
    world.once_before(lambda request: request.plural == "nodes", lambda: world.pass_time(seconds=20))
    world.run("liveness", ttl="15m")
    assert world.claim("a") is None
    assert health(world) == "Unknown"


def test_the_memory_needs_only_the_released_permissions():
    world = healthy_pool(b.overdue("a"))
    world.run("liveness")
    assert [(request.verb, request.resource) for request in world.fleet_writes] == [
        ("patch", "nodepools/status"),
        ("delete", "nodeclaims"),
    ]
