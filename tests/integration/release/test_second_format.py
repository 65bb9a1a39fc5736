"""Today's modules take over a cluster in the second stored format. stored-2.yml holds these machines:

settled    registered, initialized and relabelled as on-demand
tainted    tainted with a key of the user's own, for the owner "patching"
retiring   marked under the rule "monthly" by a pass that was then cut off
launching  handed to a launch file, which has not reported back
idle       in a pool that has the pause annotation
"""

import pytest

from ...looks import annotations, taint_keys
from ...sandbox import builders as b
from ..state import by_name, versions
from .restoring import restore

RETIRING = "nodeops.karpenter/retiring"
RULE = {"name": "monthly", "older_than": "1s", "min_nodes": 0}


@pytest.fixture(autouse=True)
def _restored(cluster):
    restore(cluster, "stored-2.yml")
    for name in cluster.names("NodeClaim"):
        cluster.age(name, 60)
    assert RETIRING in taint_keys(cluster.get("Node", "node-retiring"))


def test_a_default_pass_takes_off_the_retiring_marks_and_nothing_else(cluster, playbook):
    playbook("reconcile")
    claim, node = cluster.get("NodeClaim", "retiring"), cluster.get("Node", "node-retiring")
    assert (annotations(claim), annotations(node), taint_keys(node)) == ({}, {}, [])
    assert cluster.names("NodeClaim") == ["idle", "launching", "retiring", "settled", "tainted"]
    assert taint_keys(cluster.get("Node", "node-tainted")) == ["example.com/drain"]
    before = versions(cluster)
    playbook("reconcile")
    assert versions(cluster) == before


def test_the_rule_that_left_the_marks_finishes_its_retirement(cluster, engine):
    engine("retirement", rules=[RULE | {"names": ["retiring"]}])
    assert "deletionTimestamp" in cluster.get("NodeClaim", "retiring")["metadata"]


def test_its_pause_and_its_taint_still_hold_and_can_be_ended(cluster, engine):
    held = engine("retirement", rules=[RULE], names=["idle", "tainted"])
    assert by_name(held["waiting"], "reason") == {"idle": "Paused", "tainted": "Held"}
    assert engine("pause", state="absent")["paused"] == []
    engine("disruption_taint", names=[], exclusive=True, owner="patching")
    assert taint_keys(cluster.get("Node", "node-tainted")) == []


def test_its_open_launch_is_waited_for_and_its_ended_reservation_is_read(cluster, engine):
    cluster.delete("NodeClaim", "launching")
    result = engine("termination", node_pools=["metal"], launch_timeout="36500d")
    assert by_name(result["waiting"], "reason") == {"launching": "LaunchInProgress"}
    [settled] = engine("node_info", names=["settled"])["nodes"]
    assert (settled["labels"][b.CAPACITY_TYPE], settled["reservation_ended"]["reservationID"]) == (
        "on-demand",
        "cr-0a1b2c",
    )
