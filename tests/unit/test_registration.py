import pytest

from ..looks import annotations, conditions, labels, taint_keys, verdict
from ..sandbox import builders as b
from .world import World, actions, waiting, warned

STEP = "registration"
TAINTS = {"taints": [b.taint("dedicated", value="claim")], "startupTaints": [b.taint("agent")]}


def test_syncs_the_node_then_the_pool_then_the_claim():
    world = World(
        b.pool(),
        b.claim("a", labels={"team": "claim"}, annotations={"note": "claim"}, **TAINTS),
        b.node("a", labels={"team": "node", "own": "x"}, annotations={"own": "y"}, finalizers=["example.com/other"]),
    )
    world.run(STEP)
    assert [write.plural for write in world.writes] == ["nodes", "nodepools", "nodeclaims"]
    node = world.node("a")
    assert labels(node) == {
        "team": "claim",
        "own": "x",
        b.POOL: "default",
        b.CAPACITY_TYPE: "spot",
        b.REGISTERED: "true",
        "node.kubernetes.io/instance-type": "unknown",
    }
    assert annotations(node) == {"own": "y", "note": "claim"}
    assert node["metadata"]["finalizers"] == ["example.com/other", "karpenter.sh/termination"]
    assert node["metadata"]["ownerReferences"] == [{**b.owner("NodeClaim", "a"), "blockOwnerDeletion": True}]
    assert taint_keys(node) == ["dedicated", "agent"]
    assert verdict(world.pool(), "NodeRegistrationHealthy") == ("True", "NodeRegistrationHealthy")
    assert verdict(world.claim("a"), "Registered") == ("True", "Registered")
    assert world.claim("a")["status"]["nodeName"] == "node-a"


def test_the_nodes_taint_wins_on_key_and_effect():
    own = [b.taint("dedicated", value="node"), b.taint("agent", "NoExecute")]
    world = World(b.claim("a", **TAINTS), b.node("a", taints=[b.UNREGISTERED, *own]))
    world.run(STEP)
    assert world.node("a")["spec"]["taints"] == [*own, b.taint("agent")]


@pytest.mark.parametrize("label", [b.REGISTERED, "karpenter.sh/do-not-sync-taints"])
def test_merges_no_taint_onto_a_node_that_was_synced_or_opts_out(label):
    world = World(b.claim("a", **TAINTS), b.node("a", labels={label: "true"}))
    world.run(STEP)
    assert taint_keys(world.node("a")) == []


def test_startup_taints_can_be_left_to_the_kubelet():
    world = World(b.joined("a", **TAINTS))
    world.run(STEP, sync_startup_taints=False)
    assert taint_keys(world.node("a")) == ["dedicated"]


@pytest.mark.parametrize(
    "objects",
    [
        lambda: [b.claim("a")],
        lambda: [b.claim("a"), b.node("a", deleting=True)],
        lambda: [b.claim("a", launched=False, pool=None), b.node(None, name="no-provider-id")],
    ],
    ids=["no node", "node being deleted", "empty provider IDs"],
)
def test_waits_for_a_node_and_keeps_the_clock_running(objects):
    world = World(objects())
    assert waiting(world.run(STEP)) == {"a": "NodeNotFound"}
    assert verdict(world.claim("a"), "Registered") == ("Unknown", "NodeNotFound")
    assert conditions(world.claim("a"))["Registered"]["lastTransitionTime"] == b.ago(60)


def test_rejects_a_claim_with_several_nodes():
    world = World(b.joined("a"), b.node("a", name="twin"))
    assert warned(world.plan(STEP)) == ["a"]
    world.run(STEP)
    assert verdict(world.claim("a"), "Registered") == ("False", "MultipleNodesFound")
    assert taint_keys(world.node("a")) == [b.UNREGISTERED["key"]]


def test_a_node_stuck_terminating_is_no_duplicate():
    assert actions(World(b.joined("a"), b.node("a", name="former", deleting=True)).plan(STEP)) == {"a": "registered"}


def test_a_missing_taint_is_a_warning_unless_it_is_to_be_rejected():
    world = World(b.claim("a"), b.node("a", taints=[]))
    assert (actions(world.plan(STEP)), warned(world.plan(STEP))) == ({"a": "registered"}, ["node-a"])
    world.run(STEP, missing_taint="reject")
    assert verdict(world.claim("a"), "Registered") == ("False", "UnregisteredTaintNotFound")


def test_finishes_a_run_that_ended_after_the_node_even_when_rejecting():
    world = World(b.joined("a"))
    world.kill_after(1)
    assert world.survive(STEP)
    (change,) = world.plan(STEP, missing_taint="reject").changes
    assert (change.action.name, [write.source.kind for write in change.operations]) == ("registered", ["NodeClaim"])


def test_leaves_pending_hooks_to_karpenter():
    plan = World(b.overdue("a", reason="RegistrationHookPending"), b.node("a")).plan(STEP)
    assert (plan.changes, waiting(plan)) == ([], {"a": "RegistrationHookPending"})


@pytest.mark.parametrize("status", ["True", "False"])
def test_a_decided_claim_only_has_its_generation_refreshed(status):
    node = b.node("a", labels={b.REGISTERED: "true"} if status == "True" else {})
    world = World(b.claim("a", b.condition("Registered", status, "Why", 9, observedGeneration=0)), node)
    world.run(STEP)
    assert conditions(world.claim("a"))["Registered"] == b.condition(
        "Registered", status, "Why", 9, observedGeneration=1
    )
    assert world.node("a") == node


def test_leaves_a_deleting_claim_alone():
    assert World(b.joined("a", deleting=True)).plan(STEP).changes == []


def test_heals_an_unhealthy_pool():
    world = World(
        b.joined("a"), b.pool(conditions=[b.condition("NodeRegistrationHealthy", "False", "RegistrationFailed")])
    )
    world.run(STEP)
    assert verdict(world.pool(), "NodeRegistrationHealthy")[0] == "True"


@pytest.mark.parametrize("pools", ["healthy", "gone", "replaced", "no CRD"])
def test_registers_without_a_pool_write(pools):
    world = World(b.joined("a", owners=[b.owner("NodePool", "default", "old" if pools == "replaced" else None)]))
    world.has_pool_crd = pools != "no CRD"
    if pools != "gone":
        world.add(b.pool(conditions=[b.condition("NodeRegistrationHealthy")] if pools == "healthy" else []))
    (change,) = world.plan(STEP).changes
    assert (change.action.name, change.pool_change) == ("registered", None)


@pytest.mark.parametrize(
    ("lease", "options", "defers"),
    [
        ({}, {}, True),
        ({"minutes_ago": 11}, {}, True),
        ({"holder": ""}, {}, True),
        ({}, {"defer_to_karpenter": False}, False),
    ],
)
def test_defers_to_karpenter_even_while_it_is_down(lease, options, defers):
    plan = World(b.joined("a"), b.claim("b"), b.karpenter_lease(**lease)).plan(STEP, **options)
    assert bool(plan.changes) != defers
    assert waiting(plan) == (
        {"a": "KarpenterIsRunning", "b": "KarpenterIsRunning"} if defers else {"b": "NodeNotFound"}
    )


@pytest.mark.parametrize(
    ("selection", "chosen", "unknown"),
    [
        ({}, "abc", []),
        ({"names": ["a", "node-c"]}, "ac", []),
        ({"names": [" A , b\n\n"]}, "ab", []),
        ({"names": ["a", "typo"]}, "a", ["typo"]),
        ({"node_pools": ["GPU", "typo"]}, "c", ["typo"]),
        ({"node_pools": ["gpu"], "names": ["a"]}, "", []),
        ({"names": []}, "", []),
        ({"node_pools": [""]}, "", []),
        ({"label_selectors": [" "]}, "", []),
    ],
)
def test_selection(selection, chosen, unknown):
    plan = World(b.joined("a"), b.joined("b"), b.joined("c", pool="gpu")).plan(STEP, **selection)
    assert ("".join(sorted(actions(plan).keys() - {"default", "gpu"})), warned(plan)) == (chosen, unknown)


def test_defers_to_a_karpenter_that_starts_while_the_nodes_are_listed():
    world = World(b.joined("a"))
    world.once_before(lambda request: request.plural == "nodes", lambda: world.add(b.karpenter_lease()))
    assert (waiting(world.run(STEP)), world.writes) == ({"a": "KarpenterIsRunning"}, [])
