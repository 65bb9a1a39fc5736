"""Whose claim it is, and whose Node."""

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.module_utils._engine.plan import Plan
from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter.fleet import Fleet
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.control import Control, ControlOptions

from ..looks import conditions, labels, taint_keys, verdict
from ..sandbox import builders as b
from .world import World, actions, waiting, warned

METAL = {"group": "metal.example.com", "kind": "RackClass", "name": "default"}
AUTO_MODE = {"group": "eks.amazonaws.com", "kind": "NodeClass", "name": "default"}
AZURE = {"group": "karpenter.azure.com", "kind": "AKSNodeClass", "name": "default"}
KAITO = {"group": "kaito.sh", "kind": "KaitoNodeClass", "name": "default"}
HASHED = {"karpenter.sh/nodepool-hash": "123"}


def twin(name, of, *conditions, **fields):
    """A claim with the provider ID of another."""
    return b.claim(name, *conditions, status={"providerID": b.provider_id(of)}, **fields)


def claim_of_node(*objects):
    nodes = World(*objects).plan("node_info", fields=["node", "node_claim"]).returned["nodes"]
    (claim,) = (node["node_claim"] for node in nodes if node["node"])
    return claim


def test_a_node_belongs_to_its_owner_then_to_the_registered_claim_then_to_the_only_one():
    registered, newcomer = twin("registered", "x", b.condition("Registered")), twin("newcomer", "x")
    assert claim_of_node(registered, newcomer, b.node("x", owners=[b.owner("NodeClaim", "newcomer")])) == "newcomer"
    assert claim_of_node(registered, newcomer, b.node("x", owners=[b.owner("NodeClaim", "gone")])) == "registered"
    assert claim_of_node(newcomer, b.node("x")) == "newcomer"
    assert claim_of_node(newcomer, twin("other", "x"), b.node("x")) is None


def test_a_deleted_node_never_passes_to_a_later_claim():
    assert claim_of_node(twin("before", "x", age=2), b.node("x", deleting=True)) == "before"
    assert claim_of_node(twin("after", "x", age=-0.5), b.node("x", deleting=True)) is None
    collected_late = b.node("x", deleting=True, owners=[b.owner("NodeClaim", "a", uid="former")])
    assert claim_of_node(twin("a", "x", age=2), collected_late) is None


def test_a_second_claim_never_takes_a_running_node_and_is_never_deleted_for_it():
    world = World(b.pool("default", "0"), b.pool("other"), b.running("a"), twin("second", "a", pool="other"))
    node = world.node("a")
    assert waiting(world.run("registration")) == {"second": "ProviderIDInUse"}
    assert waiting(world.run("liveness", launch_ttl="1s")) == {"second": "ProviderIDInUse"}
    assert (world.node("a"), verdict(world.claim("second"), "Registered")) == (node, ("Unknown", "ProviderIDInUse"))


def test_liveness_spares_a_second_claim_even_if_registration_has_not_seen_it():
    rejected = twin("rejected", "a", b.condition("Registered", "False", minutes_ago=30))
    plan = World(b.running("a"), twin("second", "a"), rejected).plan("liveness")
    assert waiting(plan) == {"second": "ProviderIDInUse", "rejected": "ProviderIDInUse"}


def test_of_two_new_claims_for_one_node_the_older_registers():
    world = World(twin("young", "x", age=1), twin("old", "x", age=2), b.node("x"))
    assert waiting(world.run("registration")) == {"young": "ProviderIDInUse"}
    assert [owner["name"] for owner in world.node("x")["metadata"]["ownerReferences"]] == ["old"]


def test_a_claim_that_waited_for_the_server_gets_its_whole_ttl_once_that_is_free():
    world = World(b.running("a"), twin("second", "a"))
    world.run("registration")
    world.remove("NodeClaim", "a")
    world.remove("Node", "node-a")
    assert waiting(world.run("liveness")) == {"second": "ProviderIDInUse"}
    world.run("registration")
    assert [entry.details for entry in world.run("liveness").waiting] == [{"ttl_left": 900}]


def test_liveness_spares_a_claim_whose_nodes_provider_id_differs_only_in_case():
    node = b.node("a")
    node["spec"]["providerID"] = node["spec"]["providerID"].upper()
    assert waiting(World(b.overdue("a"), node).plan("liveness")) == {"a": "ProviderIDCaseDiffers"}


@pytest.mark.parametrize("node_class", [AUTO_MODE, AZURE, KAITO], ids=lambda node_class: node_class["group"])
@pytest.mark.parametrize("options", [{}, {"controlled_node_classes": ["RackClass"]}])
def test_a_hosted_providers_claim_is_controlled_without_a_lease(node_class, options):
    world = World(b.pool("metal", node_class=METAL), b.joined("a", node_class=node_class))
    assert waiting(world.plan("registration", **options)) == {"a": "KarpenterIsRunning"}
    assert actions(world.plan("registration", defer_to_karpenter=False, **options)) == {"a": "registered"}


@pytest.mark.parametrize("options", [{}, {"controlled_node_classes": ["RackClass"]}])
def test_a_claim_with_karpenters_hash_is_controlled_whatever_its_lease_is_called(options):
    world = World(b.pool("metal", node_class=METAL), b.joined("made", annotations=HASHED), b.joined("ours"))
    plan = world.plan("registration", **options)
    assert (actions(plan), waiting(plan)) == ({"ours": "registered"}, {"made": "KarpenterIsRunning"})
    assert actions(world.plan("registration", defer_to_karpenter=False, **options))["made"] == "registered"


def absences(*objects, moved=None, **options):
    """The claims that Karpenter is down for."""
    world = World(*objects)
    if moved:
        world.objects["Lease", "moved"] = moved
    snapshot = world.outcome("registration").last_snapshot
    fleet = Fleet(snapshot)
    control = Control(fleet, Plan(), ControlOptions.parse(options))
    return {machine.claim_name: down.reason for machine in fleet.machines if (down := control.absence(machine))}


def test_karpenter_is_down_for_its_own_claims_once_every_lease_has_lapsed():
    claims = [b.claim("cloud"), b.claim("metal", node_class=METAL), b.claim("auto", node_class=AUTO_MODE)]
    lapsed, live = b.karpenter_lease(minutes_ago=11), b.karpenter_lease()
    live["metadata"]["namespace"] = "karpenter"
    assert absences(claims, lapsed) == {"cloud": "KarpenterIsDown", "metal": "KarpenterIsDown"}
    assert absences(claims, lapsed, controlled_node_classes=["EC2NodeClass"]) == {"cloud": "KarpenterIsDown"}
    assert absences(claims, lapsed, moved=live) == absences(claims, b.claim("made", annotations=HASHED)) == {}


@pytest.mark.parametrize(("typed", "meant"), [("gpus", "gpu"), ("wbe", "web"), ("zone_a", "zone-a"), ("bach", "batch")])
def test_a_pool_name_that_looks_mistyped_stops_the_step(typed, meant):
    world = World(b.pool("web"), b.pool("zone-a"), b.pool("batch"), b.overdue("a", pool="gpu"))
    with pytest.raises(Failure, match=f"Invalid pool_ttls: no pool is called '{typed}'. Did you mean {meant}"):
        world.run("liveness", pool_ttls={typed: "2h"})
    with pytest.raises(Failure, match="Invalid node_pools"):
        world.run("liveness", node_pools=[typed])
    assert world.writes == []


@pytest.mark.parametrize("named", [["zone-c"], ["eu-west-1b"], ["gpu", "gpus"], ["storage"]], ids=str)
def test_a_pool_that_this_cluster_simply_lacks_gets_a_warning(named):
    world = World(b.pool("zone-a"), b.pool("zone-b"), b.pool("eu-west-1a"), b.pool("gpu"), b.overdue("a"))
    plan = world.plan("liveness", pool_ttls=dict.fromkeys(named, "2h"))
    assert (actions(plan), warned(plan)) == ({"a": "deleted"}, named[-1:])


@pytest.mark.parametrize("entry", ["EC2NodeClass", " ec2nodeclass", "karpenter.k8s.aws/EC2NODECLASS"])
@pytest.mark.parametrize("leases", [[], [b.karpenter_lease()]], ids=["no lease", "lease"])
def test_controlled_node_classes_take_the_place_of_the_lease(entry, leases):
    world = World(b.joined("cloud"), b.joined("metal", node_class=METAL), leases)
    plan = world.plan("registration", controlled_node_classes=[entry])
    assert (actions(plan), waiting(plan)) == ({"metal": "registered"}, {"cloud": "KarpenterIsRunning"})
    assert "leases" not in world.reads


@pytest.mark.parametrize("step", ["registration", "liveness", "ready_condition", "termination"])
@pytest.mark.parametrize("entry", ["EC2NodeClas", "example.com/EC2NodeClass"])
def test_a_controlled_class_that_nothing_has_is_an_error_before_any_write(step, entry):
    world = World(b.pool(), b.joined("a"), b.overdue("b"), b.karpenter_lease())
    with pytest.raises(Failure, match=f"Invalid controlled_node_classes: .*{entry.lower()}"):
        world.run(step, node_pools=["default"], controlled_node_classes=["EC2NodeClass", entry])
    assert world.writes == []


@pytest.mark.parametrize("empty", [[], [""], [" , "]])
def test_an_empty_list_of_controlled_classes_leaves_the_lease_in_charge(empty):
    plan = World(b.joined("a"), b.karpenter_lease()).plan("registration", controlled_node_classes=empty)
    assert waiting(plan) == {"a": "KarpenterIsRunning"}


def test_node_classes_narrow_what_is_deleted_and_warn_of_one_that_nothing_has():
    world = World(b.overdue("cloud"), b.overdue("metal", node_class=METAL))
    plan = world.plan("liveness", node_classes=["metal.example.com/rackclass", "Typo"])
    assert (actions(plan), warned(plan)) == ({"metal": "deleted"}, ["typo"])
    assert actions(world.plan("liveness", node_classes=[])) == {}


def test_node_classes_bound_releases_too_and_a_node_with_no_claim_has_its_pools():
    orphan = b.tainted("orphan", pool="metal")[1]
    world = World(b.pool(), b.pool("metal", node_class=METAL), b.tainted("cloud"), orphan)
    world.run("disruption_taint", names=[], exclusive=True, node_classes=["RackClass"])
    assert world.tainted() == ["cloud"]


@pytest.mark.parametrize("step", ["disruption_taint", "launch", "termination"])
def test_node_classes_are_no_selection(step):
    with pytest.raises(Failure, match="no selection"):
        World().run(step, node_classes=["RackClass"])


def test_the_default_taint_goes_on_metal_beside_karpenter_and_never_on_its_nodes():
    world = World(b.pool(), b.running("cloud"), b.running("metal", node_class=METAL), b.karpenter_lease())
    beside = {"controlled_node_classes": ["EC2NodeClass"]}
    world.run("disruption_taint", names=["metal"], **beside)
    with pytest.raises(Failure, match="node-cloud is left to"):
        world.run("disruption_taint", names=["cloud"], **beside)
    assert world.tainted() == ["metal"]


def recreated(**fields):
    claim, _node = b.running("a", claim_spec={"taints": [b.taint("dedicated")], "startupTaints": [b.taint("agent")]})
    return World(b.pool(), claim, b.node("a", **fields))


def test_a_node_that_its_kubelet_recreates_is_synced_again_without_startup_taints():
    world = recreated(name="node-renamed")
    before = conditions(world.claim("a"))
    world.run("registration")
    world.run("initialization")
    (node,) = world.all("Node")
    assert (labels(node)[b.REGISTERED], labels(node)[b.INITIALIZED], taint_keys(node)) == (
        "true",
        "true",
        ["dedicated"],
    )
    assert (node["metadata"]["finalizers"], conditions(world.claim("a"))) == (["karpenter.sh/termination"], before)
    assert world.claim("a")["status"]["nodeName"] == "node-renamed"
    assert world.plan("registration").changes == []


def test_a_recreated_node_gets_the_initialized_label_only_once_it_is_fit():
    world = recreated(ready="False")
    world.run("registration")
    assert waiting(world.run("initialization")) == {"a": "NodeNotReady"}
    assert b.INITIALIZED not in labels(world.node("a"))
    assert verdict(world.claim("a"), "Initialized")[0] == "True"


def test_a_recreated_node_of_a_controlled_claim_gets_only_a_warning():
    world = recreated()
    world.add(b.karpenter_lease())
    assert warned(world.run("registration")) == ["node-a"]
    world.run("initialization")
    assert world.writes == []


def test_a_node_that_joins_without_the_taint_leaves_an_event():
    world = World(b.claim("bare"), b.node("bare", taints=[]), b.joined("proper"))
    world.run("registration")
    assert world.events == [("bare", "UnregisteredTaintMissing")]


@pytest.mark.parametrize(("ready", "expected"), [("True", []), ("Unknown", ["a"])])
def test_a_deleted_node_with_no_claim_counts_against_the_budget_while_it_is_ready(ready, expected):
    world = World(b.pool("default", "1"), b.running("a"), b.running("going", deleting=True, ready=ready)[1])
    world.run("disruption_taint", names=["a"])
    assert world.tainted() == expected


def test_warns_when_the_parts_of_a_selection_overrule_each_other():
    world = World(b.pool("a"), b.pool("b"), b.tainted("x", pool="a"), b.running("y", pool="b", labels={"env": "b"}))
    for part in ({"names": ["y"]}, {"label_selectors": ["env=b"]}):
        (warning,) = world.plan("disruption_taint", node_pools=["a"], exclusive=True, **part).warnings
        assert "must all match" in warning
    assert not world.plan("disruption_taint", node_pools=["a"], label_selectors=["retire"]).warnings
