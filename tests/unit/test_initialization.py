import pytest

from ..looks import labels, verdict
from ..sandbox import builders as b
from .world import World, actions, waiting

STEP = "initialization"
GPU = {"resources": {"requests": {"nvidia.com/gpu": 1, "example.com/unused": "0"}}}


def test_labels_the_node_and_makes_the_claim_ready():
    world = World(b.registered("a", taints=[b.taint("dedicated")], **GPU))
    world.node("a")["status"]["allocatable"]["nvidia.com/gpu"] = "1"
    assert [write.source.kind for write in world.plan(STEP).changes[0].operations] == ["Node", "NodeClaim"]
    world.run(STEP)
    assert labels(world.node("a"))[b.INITIALIZED] == "true"
    assert verdict(world.claim("a"), "Initialized") == ("True", "Initialized")
    assert verdict(world.claim("a"), "Ready") == ("True", "Ready")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"ready": "False", "taints": [b.UNREGISTERED]}, "NodeNotReady"),
        ({"ready": None}, "NodeNotReady"),
        (
            {"startupTaints": [b.taint("agent")], "taints": [b.UNREGISTERED, b.taint("agent", value="x")]},
            "StartupTaintsExist",
        ),
        ({"taints": [b.UNREGISTERED], **GPU}, "KnownEphemeralTaintsExist"),
        ({"taints": [b.taint("node.kubernetes.io/not-ready", "NoExecute")]}, "KnownEphemeralTaintsExist"),
        ({"taints": [b.taint("node.kubernetes.io/unreachable")]}, "KnownEphemeralTaintsExist"),
        ({"taints": [b.taint("node.cloudprovider.kubernetes.io/uninitialized")]}, "KnownEphemeralTaintsExist"),
        ({"taints": [b.taint("readiness.k8s.io/cni", "PreferNoSchedule")]}, "KnownEphemeralTaintsExist"),
        (GPU, "ResourceNotRegistered"),
    ],
)
def test_names_the_first_check_that_fails(fields, reason):
    world = World(b.registered("a", **fields))
    assert waiting(world.run(STEP)) == {"a": reason}
    assert verdict(world.claim("a"), "Initialized") == ("Unknown", reason)
    assert b.INITIALIZED not in labels(world.node("a"))


def test_needs_exactly_one_node():
    world = World(b.registered("a")[0], b.registered("b"), b.node("b", name="twin"))
    assert waiting(world.run(STEP)) == {"a": "NodeNotFound", "b": "NodeNotFound"}


def test_touches_only_registered_undecided_claims_and_stale_generations():
    stale = b.claim("stale", b.condition("Registered"), b.condition("Initialized", observedGeneration=0))
    world = World(b.joined("new"), b.running("done", ready="False"), b.registered("going", deleting=True), stale)
    assert actions(world.plan(STEP)) == {"stale": "refreshed"}


def test_defers_to_a_live_karpenter():
    world = World(b.registered("a"), b.karpenter_lease())
    assert (world.plan(STEP).changes, waiting(world.plan(STEP))) == ([], {"a": "KarpenterIsRunning"})
    assert actions(world.plan(STEP, defer_to_karpenter=False)) == {"a": "initialized"}
