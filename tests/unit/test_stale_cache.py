"""In a large fleet, the first look at pods is from the server's cache. Here that cache has never heard of one pod."""

import pytest

from ..sandbox import builders as b
from .retiring import MONTHLY, marked, old_fleet, served
from .world import World, waiting

OWN_KEY = "example.com/drain"


class Lagging(World):
    def __init__(self, due=2):
        young = [served(f"young-{index}", days=1) for index in range(101)]
        super().__init__(b.pool(), old_fleet(due), *young, b.pod("job", "n0", protected="true"))

    def send(self, request, tries=None):
        reply = super().send(request)
        if request.query.get("resourceVersion") == "0":
            reply["items"] = [pod for pod in reply["items"] if pod["metadata"]["name"] != "job"]
        return reply


def test_a_taint_with_another_key_never_goes_on_from_the_cache_alone():
    world = Lagging()
    plan = world.run("disruption_taint", names=["n0", "n1"], key=OWN_KEY)
    assert [request.name for request in world.writes] == ["node-n1"]
    assert waiting(plan) == {"node-n0": "PodDoNotDisrupt"}


def test_the_next_pass_takes_back_a_default_taint_that_a_killed_pass_put_on():
    world = Lagging()
    world.kill_after(1)
    assert world.survive("disruption_taint", names=["n0"])
    assert world.tainted() == ["n0"]
    assert (world.run("disruption_taint", names=["n0"]).returned["tainted"], world.tainted()) == ([], [])


@pytest.mark.parametrize("writes", range(4))
def test_a_retirement_spares_the_node_wherever_it_is_killed(writes):
    world, rules = Lagging(), [MONTHLY | {"min_nodes": 1}]
    world.kill_after(writes)
    assert world.survive("retirement", rules=rules)
    world.run("retirement", rules=rules)
    assert (world.deleting(), marked(world)) == (["n1"], [])


@pytest.mark.parametrize("due", [99, 100, 101])
def test_the_node_is_spared_on_both_sides_of_the_switch_to_one_list_of_all_pods(due):
    world = Lagging(due)
    world.run("retirement", rules=[MONTHLY | {"max_in_flight": 200, "min_nodes": 1}])
    assert set(world.deleting()) == {f"n{index}" for index in range(1, due)}
