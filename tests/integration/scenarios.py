"""For every module that writes, a small fleet in which it has work. The subject of each is the machine "a"."""

from collections.abc import Callable
from typing import NamedTuple

import pytest

from ..sandbox import builders as b

OTHERS = [b.taint("example.com/first"), b.taint("example.com/second")]
NOTES = ("First", "Second")


class Scenario(NamedTuple):
    step: str
    options: dict
    machine: Callable
    budget: str = "100%"

    def objects(self, names="abc"):
        found = [b.pool("default", self.budget)]
        for obj in (obj for name in names for obj in self.machine(name)):
            # Someone else's entries come first, so that ours move when they do.
            if obj["kind"] == "Node":
                obj["spec"]["taints"] = OTHERS + obj["spec"].get("taints", [])
            else:
                obj["status"]["conditions"][:0] = [b.condition(type_, minutes_ago=99) for type_ in NOTES]
            found.append(obj)
        return found


EVERY = {"node_pools": ["default"]}
ENDED = {b.provider_id(name): "on-demand" for name in "abcdefghijklmnopqrstuvwxyz"}
SCENARIOS = {
    "registration": Scenario("registration", {}, lambda name: b.joined(name, startupTaints=[b.taint("agent")])),
    "initialization": Scenario("initialization", {}, b.registered),
    "liveness": Scenario("liveness", {}, lambda name: [b.overdue(name)]),
    "capacity_type": Scenario(
        "capacity_type", {"instances": ENDED}, lambda name: b.running(name, labels={b.CAPACITY_TYPE: "reserved"})
    ),
    "ready_condition": Scenario("ready_condition", {"roll_up": True}, lambda name: b.running(name, ready="False")),
    "taint": Scenario("disruption_taint", EVERY, b.running, budget="50%"),
    "release": Scenario("disruption_taint", {"state": "absent", **EVERY}, b.tainted),
}

every_writer = pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
