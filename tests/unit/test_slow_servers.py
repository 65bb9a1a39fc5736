"""Some servers go through every pod to give a current list of one node's. They are not asked for many of those."""

from types import SimpleNamespace
from unittest.mock import patch

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster import read

from ..sandbox import builders as b
from .retiring import FINALIZER, MONTHLY, old_fleet, served
from .world import World, waiting

ALWAYS = 1000


class Scanning(World):
    def __init__(self, *items, slow_lists=ALWAYS):
        super().__init__(b.pool("default", "100%"), *items)
        self.slow_lists = slow_lists

    def outcome(self, step, **options):
        stopwatch = SimpleNamespace(monotonic=self.seconds_passed)
        with patch.object(read, "time", stopwatch):
            return super().outcome(step, **options)

    def send(self, request, tries=None):
        if self.slow_lists and request.verb == "list" and request.plural == "pods":
            self.slow_lists -= 1
            self.pass_time(seconds=1)
        return super().send(request)

    @property
    def nodes_asked_about(self):
        return len({asked for asked in self.reads if asked.startswith("pods spec.nodeName=node-")})


@pytest.mark.parametrize(
    ("nodes", "slow_lists", "one_by_one", "lists_all"),
    [(11, ALWAYS, 2, True), (10, ALWAYS, 10, False), (11, 0, 11, False), (11, 1, 11, False)],
    ids=["many on a slow server", "few on a slow server", "a fast server", "one slow answer"],
)
def test_all_pods_are_listed_only_where_that_costs_less(nodes, slow_lists, one_by_one, lists_all):
    world = Scanning(old_fleet(nodes), slow_lists=slow_lists)
    world.run("disruption_taint", node_pools=["default"])
    assert (world.nodes_asked_about, "pods" in world.reads) == (one_by_one, lists_all)
    assert len(world.tainted()) == nodes


def test_a_retirement_spares_a_protected_node_on_a_slow_server():
    world = Scanning(old_fleet(20), served("young", days=1), b.pod("job", "n15", protected="true"))
    plan = world.run("retirement", rules=[MONTHLY | {"max_in_flight": 20, "min_nodes": 1}])
    assert "pods" in world.reads
    assert waiting(plan) == {"n15": "PodDoNotDisrupt"}
    assert set(world.deleting()) == {f"n{index}" for index in range(20)} - {"n15"}


def test_a_drain_evicts_only_from_leaving_nodes_on_a_slow_server():
    leaving = [served(f"n{index}", claim_deleting=True, finalizers=[FINALIZER]) for index in range(20)]
    world = Scanning(*leaving, served("staying"), b.pod("goes", "n15"), b.pod("stays", "staying"))
    world.run("termination", node_pools=["default"])
    assert (world.nodes_asked_about, world.deleting("Pod")) == (2, ["goes"])
