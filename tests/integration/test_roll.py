"""The playbook roll, and a plan that bounds it, with real controllers and a stand-in for Karpenter's drift."""

import json

import pytest

from ..looks import annotations
from ..sandbox import builders as b
from ..sandbox import drifter
from ..sandbox.background import repeating
from ..sandbox.kubelets import BAD_IMAGE
from ..sandbox.waiting import eventually
from ..sandbox.watching import serving_pods, watching_ready_pods
from .documents import code_blocks
from .machines import hold_only

OLD = ["a", "b", "c"]


@pytest.fixture
def karpenter(controlled, proxy, monkeypatch):
    """Three nodes, each with one pod of the Deployment shop. The account has only the base permissions."""
    hold_only(monkeypatch, controlled)
    controlled.create(b.pool("web", annotations=b.HASHED), *map(drifter.machine, OLD))
    controlled.create(b.deployment("shop", 3, **b.spread("shop")))
    eventually(lambda: len(serving_pods(controlled, "shop")) == 3)
    stand_in = drifter.Drifter(controlled)
    with repeating(stand_in.act):
        yield stand_in


def old_ones(cluster):
    return [name for name in cluster.names("NodeClaim") if name in OLD]


def has_no_marks(cluster):
    return all(annotations(claim) == b.HASHED for claim in cluster.list("NodeClaim"))


def test_the_guide_previews_a_roll_and_runs_it_to_its_end(controlled, karpenter, proxy, command):
    preview, roll = code_blocks("docs/retirement.md", "Roll a pool")[0].splitlines()
    assert "3. node-c (rule roll-web) waits (MaxInFlight): Deployment default/shop" in command("sh", "-c", preview)
    assert proxy.writes == []
    with watching_ready_pods(controlled, "shop") as seen:
        output = command("sh", "-c", roll)
    assert (old_ones(controlled), seen.minimum) == ([], 2)
    for expected in ("1 of 3 done", "s left.", "The roll is complete: 3 of 3 nodes done."):
        assert expected in output
    assert controlled.ledger("in_flight") == controlled.ledger("rolls") == {}
    assert [(line["action"], line["claim"]) for line in controlled.history()] == [("retired", name) for name in OLD]


def test_a_bad_image_takes_one_node_and_the_same_roll_goes_on_once_it_is_mended(controlled, karpenter, playbook):
    karpenter.new_labels = BAD_IMAGE
    output = playbook("roll", roll_node_pools="web", roll_timeout="8s", status=2)
    assert "RollStalled on node-a: Deployment default/shop has 2 of 3 pods Ready" in output
    assert old_ones(controlled) == ["b", "c"]
    preview = playbook("roll", "--check", roll_node_pools="web", karpenter_accept="nod-a")
    for expected in ("would go on with the roll", "In flight already: node-a", "is called: nod-a"):
        assert expected in preview
    karpenter.new_labels = {}
    controlled.patch("Node", "node-new-1", {"metadata": {"labels": dict.fromkeys(BAD_IMAGE)}})
    eventually(lambda: controlled.kubelets.release("") or len(serving_pods(controlled, "shop")) == 3)
    assert "Going on with the roll that began at" in playbook("roll", roll_node_pools="web")
    assert controlled.names("NodeClaim") == ["new-1", "new-2", "new-3"]


def test_with_no_room_no_node_is_lost_and_no_mark_is_left(controlled, karpenter, playbook):
    karpenter.has_room = False
    output = playbook("roll", roll_node_pools="web", roll_timeout="3s", status=2)
    assert "NoReplacement on node-a" in output
    assert "exceed limits" in output
    assert (old_ones(controlled), has_no_marks(controlled)) == (OLD, True)


def test_a_pause_ends_it_with_a_failure_and_a_closed_window_with_success(controlled, karpenter, engine, playbook):
    rules = [{"older_than": "1m", "window": {"schedule": "0 0 29 2 *", "duration": "1s"}}]
    assert "The rest wait for a window" in playbook("roll", retirement_rules=json.dumps(rules))
    engine("pause", reason="INC-42")
    assert "INC-42" in playbook("roll", roll_node_pools="web", status=2)
    assert "roll web" not in controlled.ledger("rolls")
    assert (old_ones(controlled), has_no_marks(controlled)) == (OLD, True)


def test_a_plan_bounds_the_roll_to_its_machines(controlled, karpenter, playbook, tmp_path):
    narrow = json.dumps([{"name": "old", "older_than": "30m", "names": ["b"]}])
    playbook("reconcile", "--check", retirement_rules=narrow, report_plan_path="plan.json")
    wide = json.dumps([{"name": "old", "older_than": "30m"}])
    output = playbook("roll", retirement_rules=wide, karpenter_approved_plan="plan.json")
    assert "2 more are due, and not in the plan" in output
    assert old_ones(controlled) == ["a", "c"]


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({}, "There is nothing to roll"),
        ({"roll_node_pools": "wbe"}, "Invalid roll_node_pools: no pool is called wbe"),
        ({"roll_node_pools": "web", "roll_soak": "10"}, "Invalid roll_soak"),
    ],
)
def test_bad_input_is_refused_before_any_write(variables, complaint, cluster, proxy, playbook):
    cluster.create(b.pool("web"))
    assert complaint in playbook("roll", status=2, **variables)
    assert proxy.writes == []
