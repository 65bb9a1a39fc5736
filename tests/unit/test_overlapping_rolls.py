"""Rolls by several owners, whose passes overlap and are killed, beside a Karpenter that acts at any moment."""

from itertools import count

import pytest

from ..looks import annotations
from ..sandbox import builders as b
from .interleaving import Pass, at_random, interleave, some_passes
from .retiring import drifting, hashed, marked, terminate, with_karpenter

SIZE = 4
OLD = {f"n{index}" for index in range(SIZE)}


class Surroundings:
    """Karpenter, and the controller of one Deployment that has a pod on each node."""

    def __init__(self, *, new_pods_are_ready, has_room=True):
        self.world = with_karpenter(b.pool(annotations=b.HASHED), b.deployment("shop", SIZE))
        self.world.add(*(hashed(name) for name in OLD), *(b.replica("shop", name, name) for name in OLD))
        self._ready = str(new_pods_are_ready)
        self._has_room = has_room
        self._numbers = count()

    def act(self):
        world = self.world
        for name in world.deleting():
            new = f"new{next(self._numbers)}"
            terminate(world, name)
            world.remove("Pod", f"shop-{name}")
            world.add(hashed(new, days=0), b.replica("shop", new, new, ready=self._ready))
        for name in drifting(world) if self._has_room else ():
            metadata = world.claim(name)["metadata"]
            metadata |= {"deletionTimestamp": b.ago(), "resourceVersion": metadata["resourceVersion"] + "0"}

    @property
    def untouched(self):
        world = self.world
        return {name for name in OLD if world.claim(name)} - {*world.deleting(), *drifting(world)}


def a_rule(chance):
    order = chance.choice(["before", "after"])
    return {"name": "monthly", "older_than": "30d", "max_in_flight": chance.randint(1, 2), "replacement": order}


def turmoil(chance, around, rule, check):
    def between():
        if chance.random() < 0.1:
            around.act()
        check()

    def a_pass():
        return Pass("retirement", {"rules": [rule], "owner": chance.choice(["schedule", "pipeline", None])})

    for _ in range(3):
        interleave(around.world, some_passes(chance, a_pass), at_random(chance), between)
        around.world.pass_time(seconds=chance.choice([1, 60, 301]))


def calm(around, passes, **options):
    for _ in range(passes):
        around.world.outcome("retirement", **options)
        around.act()
        around.world.pass_time(seconds=151)


@pytest.mark.parametrize("new_pods_are_ready", [True, False])
def test_no_more_is_in_flight_than_the_limit_and_only_a_good_image_gets_through_the_pool(chance, new_pods_are_ready):
    around, rule = Surroundings(new_pods_are_ready=new_pods_are_ready), a_rule(chance)
    world, limit = around.world, rule["max_in_flight"]

    def check():
        assert len(world.ledger("in_flight")) <= limit
        assert len({*world.deleting(), *drifting(world)}) <= limit

    turmoil(chance, around, rule, check)
    calm(around, 4 * SIZE, rules=[rule])
    if new_pods_are_ready:
        assert (around.untouched, world.ledger("in_flight"), marked(world)) == (set(), {}, [])
    else:
        assert len(around.untouched) == SIZE - limit


def test_with_no_room_every_hash_is_restored_and_every_entry_ends(chance):
    around, rule = Surroundings(new_pods_are_ready=True, has_room=False), a_rule(chance) | {"replacement": "before"}
    world = around.world
    turmoil(chance, around, rule, lambda: None)
    calm(around, 4, rules=[rule])
    assert drifting(world)
    calm(around, 16)
    assert [annotations(claim) for claim in world.all("NodeClaim")] == [b.HASHED] * SIZE
    assert world.ledger("in_flight") == {}
