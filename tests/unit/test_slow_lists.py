"""A list shows the moment of its first page, and the cluster goes on changing while the rest is read."""

import json
from datetime import timedelta

import pytest

from ..sandbox import builders as b
from .retiring import FINALIZER, MONTHLY, PAUSED, ailing, old_fleet, served, terminate
from .world import NOW, World, waiting

DARK = [{"type": "Ready", "status": "Unknown", "ttl": "15m"}]
ALMOST_15_MINUTES = 14.75


class Slow(World):
    meanwhile = None

    def list_slowly(self, plural, seconds, meanwhile=lambda: None):
        """The next list of this kind arrives late, and does not show what happens meanwhile."""
        self.plural, self.seconds, self.meanwhile = plural, seconds, meanwhile

    def send(self, request, tries=None):
        reply = super().send(request)
        if self.meanwhile and (request.verb, request.plural) == ("list", self.plural):
            act, self.meanwhile = self.meanwhile, None
            act()
            self.pass_time(seconds=self.seconds)
        return reply


def test_a_node_that_recovers_in_time_is_not_repaired():
    world = Slow(b.pool(), old_fleet(9), ailing("a", minutes=ALMOST_15_MINUTES))
    world.list_slowly("nodes", 30, lambda: world.node("a")["status"].update(conditions=[b.condition("Ready")]))
    assert waiting(world.run("repair", conditions=DARK)) == {"a": "WithinTTL"}
    assert world.deleting() == []


def test_a_claim_whose_node_joins_in_time_is_not_deleted():
    world = Slow(b.pool(), b.overdue("dead"), b.overdue("a", minutes=ALMOST_15_MINUTES))
    world.list_slowly("nodes", 30, lambda: world.add(b.node("a")))
    world.run("liveness")
    assert world.claim("dead") is None
    assert world.claim("a") is not None


@pytest.mark.parametrize(("slow", "is_live"), [("nodes", False), ("leases", True)])
def test_a_lease_is_judged_by_when_it_was_read(slow, is_live):
    world = Slow(b.pool(), b.karpenter_lease(seconds=15), served("a"))
    world.list_slowly(slow, 20)
    world.run("retirement", rules=[MONTHLY])
    assert bool(world.writes) == is_live


def test_a_pause_that_is_extended_in_time_holds():
    def paused_for(seconds):
        stored = {"reason": "Outage", "until": f"{NOW + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"}
        return b.pool(annotations={PAUSED: json.dumps(stored)})

    world = Slow(paused_for(10), b.overdue("a"))
    world.list_slowly("nodepools", 30, lambda: world.add(paused_for(3600)))
    assert waiting(world.run("liveness")) == {"a": "Paused"}
    assert world.claim("a") is not None


def test_the_pods_of_a_new_node_with_the_same_name_are_not_evicted():
    world = Slow(b.pool(), served("a", claim_deleting=True, finalizers=[FINALIZER]))
    world.run("termination", node_pools=["default"])

    def release_and_reuse():
        terminate(world, "a")
        successors = served("a", days=0)
        for obj in successors:
            obj["metadata"].update(uid=f"new-{obj['kind']}", resourceVersion="99")
        world.add(successors, b.pod("web", "a"))

    world.list_slowly("nodes", 90, release_and_reuse)
    world.run("termination", node_pools=["default"])
    assert [request for request in world.writes if request.plural == "pods"] == []


def test_a_pod_that_is_bound_just_after_the_taint_is_drained_before_the_handover():
    world = Slow(b.pool(), served("a", claim_deleting=True, finalizers=[FINALIZER]))
    world.run("termination", node_pools=["default"])
    world.list_slowly("pods", 30, lambda: world.add(b.pod("late", "a")))
    plan = world.run("termination", node_pools=["default"])
    assert waiting(plan) == {"a": "Draining"}
    assert not [request for request in world.writes if "InstanceTerminating" in str(request.body)]
