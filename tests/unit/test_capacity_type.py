import json

import pytest

from ..looks import annotations, labels
from ..sandbox import builders as b
from .world import World

STEP = "capacity_type"
RESERVATION = {f"karpenter.k8s.aws/capacity-reservation-{part}": "x" for part in ("id", "type", "interruptible")}
RESERVED = {b.CAPACITY_TYPE: "reserved", "team": "x", **RESERVATION}
ENDED = {b.provider_id("a"): "on-demand"}


def written(world, instances=ENDED):
    return [
        write.before["metadata"]["name"]
        for change in world.plan(STEP, instances=instances).changes
        for write in change.operations
    ]


@pytest.mark.parametrize("spelling", ["on-demand", "ON_DEMAND", " On-Demand "])
def test_demotes_the_claim_and_its_node(spelling):
    world = World(b.running("a", labels=RESERVED))
    world.run(STEP, instances={b.provider_id("a"): spelling})
    expected = {b.POOL: "default", b.CAPACITY_TYPE: "on-demand", "team": "x"}
    assert labels(world.claim("a")) == expected
    assert labels(world.node("a")) == {**expected, b.REGISTERED: "true", b.INITIALIZED: "true"}


@pytest.mark.parametrize(
    ("label", "cloud"),
    [
        ("on-demand", "reserved"),
        ("spot", "on-demand"),
        ("reserved", "spot"),
        ("reserved", "reserved"),
        ("reserved", None),
    ],
)
def test_changes_nothing_else(label, cloud):
    assert (
        written(World(b.running("a", labels={b.CAPACITY_TYPE: label})), {b.provider_id("a"): cloud} if cloud else {})
        == []
    )


def test_each_registered_live_node_is_relabelled_whatever_the_claim_says():
    registered = {**RESERVED, b.REGISTERED: "true"}
    world = World(
        b.claim("a", labels={b.CAPACITY_TYPE: "on-demand"}),
        b.node("a", name="one", labels=registered),
        b.node("a", name="two", labels=registered),
        b.node("a", name="going", labels=registered, deleting=True),
        b.node("a", name="unregistered", labels=RESERVED),
    )
    assert written(world) == ["one", "two"]


def test_a_claim_needs_no_node():
    assert written(World(b.claim("a", labels=RESERVED))) == ["a"]


def test_leaves_a_deleting_claim_and_one_with_no_provider_id_alone():
    world = World(b.running("a", labels=RESERVED, claim_deleting=True), b.claim("b", launched=False, labels=RESERVED))
    assert written(world, {**ENDED, "": "on-demand"}) == []


def test_warns_if_no_key_is_a_provider_id():
    world = World(b.running("a"))
    assert b.provider_id("a") in next(iter(world.plan("capacity_type", instances={"i-a": "spot"}).warnings))
    assert not world.plan("capacity_type", instances={"gone": "spot", b.provider_id("a"): "spot"}).warnings


def test_leaves_an_event_and_a_record_of_the_reservation():
    world = World(b.running("a", labels=RESERVED))
    world.run(STEP, instances=ENDED)
    record = json.loads(annotations(world.claim("a"))["nodeops.karpenter/reservation-ended"])
    assert (record, world.events) == ({"time": b.ago(0), "reservationID": "x"}, [("a", "ReservationEnded")])
    assert world.plan("node_info", fields=["reservation_ended"]).returned["nodes"][0]["reservation_ended"] == record
