import json

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..looks import annotations, taint_keys, verdict
from ..sandbox import builders as b
from .world import World, actions, waiting, warned

STEP = "disruption_taint"
ALL = {"node_pools": ["default"]}
OWN_KEY = "example.com/drain"


def foreign(name, **fields):
    return b.running(name, b.condition("DisruptionReason", reason="Drifted"), taints=[b.taint(b.DISRUPTED)], **fields)


def kinds_written(world, **options):
    return [write.source.kind for write in world.outcome(STEP, check=True, **ALL, **options).operations]


def test_taints_and_marks_in_one_write_and_sets_the_condition_in_a_later_round():
    world = World(b.pool(), b.running("a", taints=[b.taint("other")]))
    assert kinds_written(world) == ["Node", "NodeClaim"]
    assert world.run(STEP, reason="Drifted", **ALL).returned == {"tainted": ["node-a"]}
    assert world.node("a")["spec"]["taints"] == [b.taint("other"), b.taint(b.DISRUPTED, timeAdded=b.ago(0))]
    assert json.loads(annotations(world.node("a"))[b.MARK]) == {
        "owner": "manual",
        "key": b.DISRUPTED,
        "timeAdded": b.ago(0),
    }
    assert verdict(world.claim("a"), "DisruptionReason") == ("True", "Drifted")


def test_release_clears_the_condition_first_and_leaves_no_trace():
    world = World(b.tainted("a", by="someone"))
    assert kinds_written(world, state="absent") == ["NodeClaim", "Node"]
    world.run(STEP, state="absent", **ALL)
    assert (world.tainted(), annotations(world.node("a")), verdict(world.claim("a"), "DisruptionReason")) == (
        [],
        {},
        None,
    )


def test_release_keeps_the_condition_of_an_uninitialized_node():
    world = World(b.tainted("a"))
    del world.node("a")["metadata"]["labels"][b.INITIALIZED]
    assert kinds_written(world, state="absent") == ["Node"]


def test_release_goes_by_the_annotations_key_even_if_the_claim_is_gone():
    world = World(b.tainted("a", key=OWN_KEY)[1])
    world.run(STEP, state="absent", names=["node-a"])
    assert taint_keys(world.node("a")) == []


@pytest.mark.parametrize("fields", [{"deleting": True}, {"claim_deleting": True}])
def test_the_taint_stays_on_a_node_that_is_being_deleted(fields):
    world = World(b.pool(), b.tainted("a", confirmed=False, **fields), b.running("b", **fields))
    for options in ({"state": "absent", **ALL}, {"names": [], "exclusive": True}, ALL):
        assert world.plan(STEP, force=True, **options).changes == []


def test_never_taints_without_both_a_node_and_a_claim_even_by_force():
    world = World(b.pool(), b.running("a")[1], b.claim("b"), b.registered("c"))
    assert waiting(world.run(STEP, force=True, **ALL)) == {"node-a": "NotManaged", "b": "NoNode"}
    assert world.tainted() == ["c"]


def test_a_foreign_taint_is_never_adopted_and_is_removed_only_by_force():
    world = World(b.pool(), foreign("a"), foreign("unmanaged")[1])
    for options in ({}, {"force": True}, {"state": "absent"}):
        plan = world.plan(STEP, names=["a"], **options)
        assert (plan.changes, waiting(plan)) == ([], {"node-a": "TaintedByOther"})
    assert world.plan(STEP, names=[], exclusive=True, force=True).changes == []
    world.run(STEP, state="absent", force=True, **ALL)
    assert (world.tainted(), verdict(world.claim("a"), "DisruptionReason")) == (["unmanaged"], None)


def test_a_taint_that_replaced_ours_is_foreign():
    world = World(b.tainted("a"))
    world.node("a")["spec"]["taints"] = [b.taint(b.DISRUPTED)]
    world.run(STEP, state="absent", **ALL)
    assert (world.tainted(), annotations(world.node("a"))) == (["a"], {})
    assert verdict(world.claim("a"), "DisruptionReason") is not None


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "null", '{"owner": 1, "key": [], "timeAdded": null}', "[" * 50_000], ids=len
)
def test_a_garbled_annotation_owns_nothing(text):
    assert World(foreign("a", annotations={b.MARK: text})).plan(STEP, state="absent", **ALL).changes == []


def test_exclusive_releases_only_its_own_owners_taints_within_its_pools():
    world = World(
        b.pool(),
        b.running("new"),
        b.tainted("old", by="gitops"),
        b.tainted("by-hand"),
        b.tainted("far", by="gitops", pool="gpu"),
    )
    world.run(STEP, names=["new"], exclusive=True, owner="gitops", within_pools=["default"])
    assert world.tainted() == ["by-hand", "far", "new"]


def test_within_pools_bounds_tainting():
    world = World(b.pool(), b.pool("gpu"), b.running("a"), b.running("b", pool="gpu"))
    world.run(STEP, names=["a", "b"], within_pools=["gpu"])
    assert world.tainted() == ["b"]


def test_a_release_lands_first_and_makes_room_in_the_same_pass():
    world = World(b.pool("default", "1"), b.running("new"), b.tainted("old"))
    plan = world.plan(STEP, names=["new"], exclusive=True)
    assert list(actions(plan).items()) == [("node-old", "released"), ("node-new", "tainted")]
    world.run(STEP, names=["new"], exclusive=True)
    assert world.tainted() == ["new"]


def test_a_release_that_failed_makes_no_room():
    world = World(b.pool("default", "1"), b.running("new"), b.tainted("old"))
    world.refuse(lambda request: request.verb == "patch" and request.name == "node-old")
    assert waiting(world.outcome(STEP, names=["new"], exclusive=True).last_plan) == {"node-new": "DisruptionBudget"}
    assert world.tainted() == ["old"]


def test_an_idle_schedule_reads_no_pod():
    world = World(b.fleet(2), b.tainted("by-hand"))
    assert world.plan(STEP, names=[], exclusive=True, owner="reconcile").changes == []
    assert world.reads == ["nodepools", "nodeclaims", "nodes"]


def test_another_key_writes_no_condition_and_a_node_holds_one_of_ours():
    world = World(b.pool(), b.running("a"), b.karpenter_lease())
    assert world.run(STEP, key=OWN_KEY, **ALL).returned == {"tainted": ["node-a"]}
    assert verdict(world.claim("a"), "DisruptionReason") is None
    assert waiting(world.plan(STEP, **ALL)) == {"node-a": "TaintedWithOtherKey"}


def test_refuses_the_default_taint_beside_karpenter_but_still_releases():
    world = World(b.pool(), b.running("a"), b.tainted("b"), b.karpenter_lease())
    with pytest.raises(Failure, match="Set key"):
        world.plan(STEP, force=True, **ALL)
    assert actions(world.plan(STEP, defer_to_karpenter=False, **ALL)) == {"node-a": "tainted"}
    assert actions(world.plan(STEP, state="absent", **ALL)) == {"node-b": "released"}


def test_a_leftover_condition_is_cleared_so_that_the_new_taint_is_rechecked():
    world = World(b.pool(), b.running("a", b.condition("DisruptionReason")))
    assert kinds_written(world) == ["NodeClaim", "Node", "NodeClaim"]


def test_a_taint_that_someone_removes_during_the_run_is_left_to_the_next():
    world = World(b.pool(), b.running("a"))
    world.once_before(lambda request: world.writes, lambda: world.add(b.running("a")))
    plan = world.run(STEP, **ALL)
    assert (plan.changes, waiting(plan), warned(plan)) == ([], {"node-a": "TaintRemoved"}, ["node-a"])


@pytest.mark.parametrize("step", [STEP, "node_info"])
def test_warns_of_a_do_not_disrupt_that_protects_nothing(step):
    pods = [b.pod(f"p-{value}", "a", protected=value) for value in ("True", "2d", "false", "1s")]
    world = World(b.pool(), b.running("a", annotations={"karpenter.sh/do-not-disrupt": "1h"}), pods)
    assert warned(world.plan(step, **ALL)) == ["Node/node-a", "Pod/default/p-2d", "Pod/default/p-True"]
