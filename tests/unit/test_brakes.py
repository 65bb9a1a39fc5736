"""Every brake holds, on generated fleets, under passes that overlap and are killed."""

from itertools import product

import pytest

from ..sandbox import builders as b
from .interleaving import Pass, at_random, interleave, overtaking, some_passes
from .retiring import MONTHLY, PAUSED, ailing, marked, old_fleet, served, terminate, with_karpenter
from .world import World

DARK = [{"type": "Ready", "status": "Unknown", "ttl": "15m"}]


def retirement(**keys):
    return Pass("retirement", {"rules": [MONTHLY | keys]})


def any_retirement(chance, size, **keys):
    """Schedules that disagree on what is due, or that each see only a part of the pool."""
    names = chance.sample([f"n{index}" for index in range(size)], chance.randint(1, 3))
    one_pass = retirement(**keys)
    chance.choice([{}, one_pass.options, one_pass.options["rules"][0]])["names"] = names
    return one_pass


def at_most(limit, count):
    def check():
        assert count() <= limit

    return check


def names(world):
    return [claim["metadata"]["name"] for claim in world.all("NodeClaim")]


@pytest.mark.parametrize("brake", ["max_in_flight", "budget"])
def test_no_more_leave_at_once_than_the_limit_allows_and_the_next_pass_uses_all_of_it(chance, brake):
    size, limit = chance.randint(4, 7), chance.randint(1, 3)
    budget, keys = (str(limit), {"max_in_flight": 9}) if brake == "budget" else ("100%", {"max_in_flight": limit})
    world = with_karpenter(b.pool("default", budget), old_fleet(size), served("young", days=1))
    for _ in range(2):
        passes = some_passes(chance, lambda: any_retirement(chance, size, **keys))
        interleave(world, passes, at_random(chance), at_most(limit, lambda: len(world.deleting())))
        world.run("retirement", rules=[MONTHLY | keys])
        assert (len(world.deleting()), marked(world)) == (limit, [])
        assert "young" not in world.deleting()
        terminate(world, *world.deleting())
        world.run("retirement")
        world.add(old_fleet(size))


@pytest.mark.parametrize(
    ("wanted", "is_selection"),
    [
        pytest.param((["n0"], ["n1"]), False, id="each finds its own node due"),
        pytest.param((["n0"], ["n1"]), True, id="each selects only its own node"),
        pytest.param((["n1"], ["n0", "n1"]), False, id="the second finds both due, and prefers the other"),
    ],
)
@pytest.mark.parametrize(("budget", "max_in_flight"), [("1", 9), ("100%", 1)])
def test_a_pass_that_is_overtaken_at_any_write_cannot_take_a_second_node(wanted, is_selection, budget, max_in_flight):
    def overtake(writes):
        world = with_karpenter(b.pool("default", budget), old_fleet(2))
        passes = [retirement(names=names, max_in_flight=max_in_flight) for names in wanted]
        if is_selection:
            for one_pass, names in zip(passes, wanted, strict=True):
                one_pass.options["names"] = names
        interleave(world, passes, overtaking(*writes), at_most(1, lambda: len(world.deleting())))
        assert marked(world) == []

    for writes in product(range(4), range(7)):
        overtake(writes)


def test_of_two_different_limits_the_larger_is_never_exceeded(chance):
    world = with_karpenter(b.pool(), old_fleet(6))
    passes = [any_retirement(chance, 6, max_in_flight=limit) for limit in (1, 2, 2)]
    interleave(world, passes, at_random(chance), at_most(2, lambda: len(world.deleting())))
    world.run("retirement", rules=[MONTHLY | {"max_in_flight": 2}])
    assert len(world.deleting()) == 2


def test_retirement_and_the_disruption_taint_share_one_budget(chance):
    size, budget = 6, chance.randint(1, 2)
    world = World(b.pool("default", str(budget)), old_fleet(size))

    def out():
        """A taint that is not confirmed may yet be taken back."""
        conditions = {name: world.claim(name)["status"]["conditions"] for name in names(world)}
        confirmed = {name for name in world.tainted() if any(c["type"] == "DisruptionReason" for c in conditions[name])}
        return len(confirmed | set(world.deleting()))

    tainting = Pass("disruption_taint", {"names": chance.sample(names(world), 3)}, chance.choice([1, 2, 99, 99]))
    passes = [tainting, *some_passes(chance, lambda: any_retirement(chance, size, max_in_flight=9, min_nodes=0))]
    interleave(world, passes, at_random(chance), at_most(budget, out))
    world.run("disruption_taint", names=names(world))
    world.run("retirement", rules=[MONTHLY | {"max_in_flight": 9, "min_nodes": 0, "take_held": True}])
    assert (out(), len(world.deleting())) == (budget, budget)


def test_nothing_starts_outside_its_window_or_in_a_paused_pool(chance):
    """A pass that was killed inside the window has left its marks, which must not let a later one through."""
    world = with_karpenter(b.pool(), old_fleet(4))
    keys = {"max_in_flight": 3, "window": {"schedule": "30 12 * * wed", "duration": "1h", "time_zone": "Europe/Paris"}}
    world.kill_after(chance.randint(0, 6))
    assert world.survive("retirement", rules=[MONTHLY | keys])
    if chance.random() < 0.5:
        world.pass_time(minutes=chance.choice([30, chance.randint(30, 7 * 24 * 60 - 31)]))
    else:
        world.add(b.pool(annotations={PAUSED: "incident"}))
    before = set(marked(world))
    passes = some_passes(chance, lambda: retirement(**keys))
    interleave(
        world, passes, at_random(chance), at_most(0, lambda: len(world.deleting()) + len(set(marked(world)) - before))
    )
    world.run("retirement", rules=[MONTHLY | keys])
    assert (world.deleting(), marked(world)) == ([], [])
    world.add(b.pool())
    retire_now = MONTHLY | {"max_in_flight": 3}
    world.run("retirement", rules=[retire_now])
    assert len(world.deleting()) == 3


def test_a_pool_with_no_controller_stops_at_min_nodes(chance):
    size = chance.randint(4, 6)
    keys = {"min_nodes": chance.randint(size - 3, size - 1), "max_in_flight": chance.randint(1, 3)}
    world = World(b.pool(), old_fleet(size))

    def drain():
        assert len(names(world)) - len(world.deleting()) >= keys["min_nodes"]
        terminate(world, *(name for name in world.deleting() if chance.random() < 0.2))

    for _ in range(3):
        interleave(world, some_passes(chance, lambda: any_retirement(chance, size, **keys)), at_random(chance), drain)
        world.run("retirement", rules=[MONTHLY | keys])
        terminate(world, *world.deleting())
    assert len(names(world)) == keys["min_nodes"]


def test_when_half_of_a_pool_of_ten_goes_dark_nothing_is_repaired(chance):
    world = World(b.pool(), old_fleet(10))
    dark = chance.sample(names(world), 5)
    for name in dark:
        claim, node = ailing(name, minutes=chance.uniform(0, 30))
        world.add(claim, node)
        if chance.random() < 0.3:
            world.remove("Node", f"node-{name}")

    def repair():
        selection = chance.choice([{}, {"names": chance.sample(dark, 1)}])
        return Pass("repair", {"conditions": DARK, "missing_node_ttl": "10m", **selection})

    for _ in range(3):
        world.run("ready_condition")
        interleave(world, some_passes(chance, repair), at_random(chance), at_most(0, lambda: len(world.deleting())))
        world.pass_time(minutes=15)

    world.add(*(served(name) for name in dark[2:]))
    world.run("repair", conditions=DARK, missing_node_ttl="10m")
    assert world.deleting() == []
    world.pass_time(minutes=15)
    world.run("repair", conditions=DARK, missing_node_ttl="10m")
    assert world.deleting() == sorted(dark[:2])
