import json

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..looks import annotations, taint_keys
from ..sandbox import builders as b
from .retiring import AFTER, FINALIZER, MONTHLY, PAUSED, RETIRING, marked, old_fleet, served, terminate, with_karpenter
from .world import World, actions, done, waiting, warned

ASKED = {"example.com/retire": "true"}
ON_REQUEST = {"label_selectors": ["example.com/retire=true"]}
OLD = {"age": 60_000, "claim_finalizers": [FINALIZER]}
SATURDAYS = {"schedule": "0 2 * * sat", "duration": "4h", "time_zone": "Europe/Paris"}


def retire(world, **keys):
    return world.run("retirement", rules=[MONTHLY | keys])


def is_delete(request):
    return request.verb == "delete"


def label_node(world, name, labels):
    world.node(name)["metadata"]["labels"].update(labels)


def cordoned(name, **fields):
    claim, node = served(name, **fields)
    node["spec"]["unschedulable"] = True
    return [claim, node]


def on_a_local_volume(name):
    here = {"key": "kubernetes.io/hostname", "operator": "In", "values": [f"node-{name}"]}
    affinity = {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}}
    return [
        b.pod("db", name, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]),
        b.volume_claim("data", volumeName="disk"),
        b.volume("disk", local={"path": "/mnt/disk"}, nodeAffinity=affinity),
    ]


def test_taints_the_oldest_due_node_looks_again_and_deletes_its_claim():
    world = with_karpenter(b.pool(), served("a", days=31), served("b", days=50), served("young", days=29))
    assert waiting(retire(world)) == {"a": "MaxInFlight"}
    assert [(write.verb, write.name) for write in world.fleet_writes] == [
        ("patch", "node-b"),
        ("patch", "b"),
        ("delete", "b"),
    ]
    between = world.requests[world.requests.index(world.fleet_writes[1]) : world.requests.index(world.fleet_writes[2])]
    assert {"nodepools", "nodeclaims", "nodes", "pods"} <= {request.plural for request in between}
    assert taint_keys(world.node("b")) == [RETIRING]
    assert json.loads(annotations(world.claim("b"))[RETIRING]) == {"rule": "monthly", "time": b.ago()}
    assert world.events == [("b", "Retired")]


def test_a_second_pass_writes_nothing_while_the_first_node_is_leaving():
    world = with_karpenter(b.pool(), old_fleet(3))
    retire(world)
    world.requests.clear()
    retire(world)
    assert world.writes == []


@pytest.mark.parametrize(
    ("rule", "due"),
    [
        ({"older_than": "30d"}, ["db", "month", "web"]),
        ({"older_than": "720h1s"}, ["db", "web"]),
        ({"created_before": "2026-02-02T12:00:00Z"}, ["db", "web"]),
        ({"created_before": "2026-02-03"}, ["db", "month", "web"]),
        ({"created_before": "2026-02-03", "older_than": "45d"}, ["db"]),
        ({"older_than": "1d", "node_pools": ["DB"]}, ["db"]),
        ({"older_than": "1d", "names": ["node-web", "month"]}, ["month", "web"]),
        ({"older_than": "1d", "label_selectors": ["tier=front"]}, ["web"]),
        ({"older_than": "1d", "label_selectors": ["tier=front"], "node_pools": ["db"]}, []),
        ({"older_than": "1d", "names": []}, []),
        ({"older_than": "1d", "node_pools": []}, []),
        ({"older_than": "1d", "label_selectors": []}, []),
    ],
)
def test_a_node_is_due_if_it_meets_everything_in_a_rule(rule, due):
    world = with_karpenter(b.pool(), b.pool("db"), served("db", days=50, pool="db"), served("month", days=30))
    world.add(served("web", labels={"tier": "front"}), served("new", days=0.5))
    world.run("retirement", rules=[rule | AFTER | {"max_in_flight": "100%"}])
    assert world.deleting() == due


def test_only_an_initialized_node_that_has_a_claim_is_due():
    world = with_karpenter(b.pool(), b.registered("starting", age=10**6, finalizers=[FINALIZER]))
    world.add(served("lost")[0], served("unmanaged")[1])
    assert retire(world, max_in_flight=9).returned["rules"][0]["due"] == 0
    assert world.writes == []


def test_the_modules_selection_narrows_what_is_taken_but_not_what_is_counted():
    world = with_karpenter(b.pool(), old_fleet(3))
    world.run("retirement", rules=[MONTHLY], names=["n1"])
    assert waiting(world.run("retirement", rules=[MONTHLY], names=["n2"])) == {"n2": "MaxInFlight"}
    assert world.deleting() == ["n1"]


def test_any_rule_may_take_a_node_that_another_holds_back():
    world = with_karpenter(b.pool(), old_fleet(2))
    rules = [MONTHLY | {"window": SATURDAYS}, {"name": "urgent", "names": ["n1"], **AFTER}]
    [held] = world.run("retirement", rules=rules).waiting
    assert world.deleting() == ["n1"]
    assert (held.subject.name, held.details["rule"]) == ("n0", "monthly")


def test_a_pool_that_a_rule_misspells_stops_the_step_and_one_that_is_absent_gets_a_warning():
    world = with_karpenter(b.pool(), old_fleet(1))
    assert warned(retire(world, node_pools=["gpu"])) == ["gpu"]
    with pytest.raises(Failure, match="Did you mean default"):
        retire(world, node_pools=["defualt"])


def test_a_date_in_the_future_is_refused_before_any_write():
    world = with_karpenter(b.pool(), old_fleet(1))
    with pytest.raises(Failure, match=r"rules\[next\].created_before: it is in the future"):
        world.run("retirement", rules=[MONTHLY, {"name": "next", "created_before": "2026-03-05"}])
    assert world.writes == []


@pytest.mark.parametrize("rule", [ON_REQUEST, {"names": ["a"]}, {"label_selectors": ["example.com/retire,tier=web"]}])
def test_a_rule_with_no_age_takes_a_node_whose_replacement_it_would_not_match(rule):
    world = with_karpenter(b.pool(), served("a", labels={"tier": "web"}), served("b", labels={"tier": "web"}))
    label_node(world, "a", ASKED)
    world.run("retirement", rules=[rule | AFTER | {"max_in_flight": 2}])
    assert world.deleting() == ["a"]


@pytest.mark.parametrize(
    "rule",
    [
        pytest.param({"label_selectors": ["tier=web"]}, id="a label of the claim"),
        pytest.param({"label_selectors": ["!example.com/patched"]}, id="the lack of a label"),
        pytest.param({"label_selectors": ["kubernetes.io/os=linux"]}, id="a label of the kubelet"),
        pytest.param({"label_selectors": ["topology.k8s.aws/zone-id"]}, id="a label of the cloud"),
        pytest.param({"label_selectors": ["topology.ebs.csi.aws.com/zone"]}, id="a label of a storage driver"),
        pytest.param({"label_selectors": ["tier=web", b.INITIALIZED]}, id="a label of Karpenter"),
        pytest.param({"names": ["node-a"]}, id="a Node's name, which comes back with its address"),
    ],
)
def test_a_rule_with_no_age_waits_if_it_could_match_a_later_machine(rule):
    world = with_karpenter(b.pool(), served("a", labels={"tier": "web"}))
    automatic = ("kubernetes.io/os", "topology.k8s.aws/zone-id", "topology.ebs.csi.aws.com/zone")
    label_node(world, "a", dict.fromkeys(automatic, "linux"))
    assert waiting(world.run("retirement", rules=[rule])) == {"a": "RuleNeedsAnAge"}
    assert world.writes == []


def test_with_no_controller_a_claims_name_is_not_enough_since_it_can_be_used_again():
    world = World(b.pool(), old_fleet(2))
    assert waiting(world.run("retirement", rules=[{"names": ["n0"], "min_nodes": 0}])) == {"n0": "RuleNeedsAnAge"}


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (lambda: [b.pool(annotations={PAUSED: "incident"})], "Paused"),
        (lambda: [served("a", claim_finalizers=[])], "NoTerminationFinalizer"),
        (lambda: [b.pool(conditions=[b.condition("Ready", "False")])], "NodePoolUnhealthy"),
        (lambda: [b.pool(conditions=[b.condition("NodeRegistrationHealthy", "False")])], "NodePoolUnhealthy"),
        (lambda: [b.pool("default", "1"), served("leaving", claim_deleting=True)], "DisruptionBudget"),
        (lambda: [b.karpenter_lease(minutes_ago=11)], "KarpenterIsDown"),
        (lambda: [served("a", taints=[b.taint(b.DISRUPTED)])], "LeftToKarpenter"),
        (lambda: [b.tainted("a", key="example.com/debug", by="alice", **OLD)], "Held"),
        (lambda: [cordoned("a")], "Cordoned"),
        (lambda: [served("a", annotations={b.DO_NOT_DISRUPT: "True"})], "NodeDoNotDisrupt"),
        (lambda: on_a_local_volume("a"), "LocalVolume"),
        (lambda: [b.pool("default", "0")], "DisruptionBudget"),
        (lambda: [b.pool("default", {"nodes": "0", "reasons": ["Drifted"]})], "DisruptionBudget"),
        (lambda: [b.pool("default", "1"), served("dark", days=1, ready="False")], "DisruptionBudget"),
        (lambda: [b.pool("default", "1"), b.tainted("out")], "DisruptionBudget"),
        (lambda: [b.pool("default", "many")], "DisruptionBudgetUnreadable"),
        (lambda: [served("a", pool="gone")], "NodePoolNotFound"),
        (lambda: [served("a", annotations={b.DO_NOT_DISRUPT: "true"})], "NodeDoNotDisrupt"),
        (lambda: [b.pod("job", "a", protected="true")], "PodDoNotDisrupt"),
        (lambda: [b.pod("web", "a", labels={"app": "web"}), b.pdb("web", {"app": "web"})], "PodDisruptionBudget"),
        (lambda: [b.pod("next", None, phase="Pending", status={"nominatedNodeName": "node-a"})], "Nominated"),
        (lambda: [b.node("a", name="twin")], "MultipleNodesFound"),
    ],
)
def test_a_due_node_waits_and_says_for_what(items, reason):
    world = with_karpenter(b.pool(), served("a"), *items())
    assert waiting(retire(world)) == {"a": reason}
    assert world.writes == []


@pytest.mark.parametrize(
    ("items", "keys"),
    [
        (lambda: cordoned("a"), {"take_held": True}),
        (lambda: cordoned("a"), {"names": ["node-a"]}),
        (lambda: b.tainted("a", key="example.com/debug", by="alice", **OLD), {"take_held": "yes"}),
        (lambda: on_a_local_volume("a"), {"lose_local_volumes": True}),
    ],
)
def test_a_rule_can_go_past_a_hold(items, keys):
    world = with_karpenter(b.pool(), served("a"), items())
    retire(world, **keys)
    assert world.deleting() == ["a"]


def test_nothing_goes_past_a_maintenance():
    world = with_karpenter(b.pool(), served("a"))
    world.run("maintenance", names=["a"], state="held")
    assert waiting(retire(world, names=["a"], take_held=True)) == {"a": "InMaintenance"}


def test_a_scale_up_does_not_count_as_in_flight():
    world = with_karpenter(b.pool(), served("a"), b.registered("starting"), b.claim("new", launched=False))
    retire(world)
    assert world.deleting() == ["a"]


def test_a_closed_window_says_when_it_opens():
    world = with_karpenter(b.pool(), served("a"))
    plan = retire(world, window=SATURDAYS)
    [held] = plan.waiting
    assert (held.reason, held.details["until"]) == ("OutsideWindow", "2026-03-07T01:00:00Z")
    assert "opens at 2026-03-07 01:00 UTC" in held.message
    assert plan.returned["rules"] == [
        {"name": "monthly", "due": 1, "in_flight": 0, "window_open": False, "next_window": "2026-03-07T01:00:00Z"}
    ]
    world.pass_time(days=2, hours=13)
    retire(world, window=SATURDAYS)
    assert world.deleting() == ["a"]


def test_only_the_budgets_for_the_rules_reason_apply():
    world = with_karpenter(b.pool("default", {"nodes": "0", "reasons": ["Drifted"]}), served("a"))
    retire(world, reason="underutilized")
    assert world.deleting() == ["a"]


@pytest.mark.parametrize(("most", "taken"), [(0, 0), (3, 3), ("25%", 5), ("1%", 1), ("100%", 20)])
def test_max_in_flight_is_a_number_or_a_share_of_all_the_rules_pools(most, taken):
    world = with_karpenter(b.pool(), b.pool("db"), old_fleet(10), old_fleet(10, "db", pool="db"))
    retire(world, max_in_flight=most)
    assert len(world.deleting()) == taken


def test_a_machine_that_is_gone_at_once_is_in_flight_for_the_rest_of_the_run():
    """Its replacement's claim comes some seconds later, and one run must not empty the pool meanwhile."""
    world = with_karpenter(b.pool(), b.pool("db"), old_fleet(4), old_fleet(2, "db", pool="db"))
    world.before = lambda request: terminate(world, *world.deleting())
    assert set(waiting(retire(world)).values()) == {"MaxInFlight"}
    assert sorted(write.name for write in world.writes if is_delete(write)) == ["db0"]


def test_a_claim_that_is_made_again_under_the_same_name_is_not_taken_for_the_old_one():
    world = with_karpenter(b.pool(), served("a"))

    def replace():
        terminate(world, "a")
        world.add(b.claim("a", launched=False, age=0))

    world.once_before(lambda request: world.deleting(), replace)
    assert waiting(retire(world)) == {}


def test_with_no_controller_a_rule_needs_min_nodes():
    assert waiting(retire(World(b.pool(), served("a")))) == {"a": "MinNodes"}


def test_min_nodes_counts_only_initialized_machines_that_are_staying():
    world = World(b.pool(), old_fleet(4), b.registered("starting"), served("leaving", claim_deleting=True))
    assert waiting(retire(world, min_nodes=3, max_in_flight=9)) == dict.fromkeys(["n1", "n2", "n3"], "MinNodes")


def test_min_nodes_counts_neither_cordoned_nor_unready_nodes():
    world = World(b.pool(), served("a"), cordoned("closed", days=1), served("dark", days=1, ready="False"))
    assert waiting(retire(world, min_nodes=1)) == {"a": "MinNodes"}
    world.add(served("dark", days=1))
    retire(world, min_nodes=1)
    assert world.deleting() == ["a"]


def test_min_nodes_counts_a_machine_with_two_nodes_once():
    twin = served("young", days=1)[1]
    twin["metadata"] |= {"name": "twin", "uid": "uid-twin"}
    world = World(b.pool(), served("a"), served("young", days=1), twin)
    assert waiting(retire(world, min_nodes=2)) == {"a": "MinNodes"}


def test_a_blocked_node_does_not_hold_up_the_next():
    world = with_karpenter(b.pool(), old_fleet(3), b.pod("job", "n0", protected="true"))
    retire(world)
    assert world.deleting() == ["n1"]


def test_a_node_that_has_a_taint_of_ours_gets_no_second_and_is_paid_for():
    world = with_karpenter(b.pool("default", "1"), old_fleet(2))
    world.run("disruption_taint", names=["n1"], key="example.com/out")
    world.run("retirement", rules=[MONTHLY], owner="manual")
    assert (world.deleting(), taint_keys(world.node("n1"))) == (["n1"], ["example.com/out"])


@pytest.mark.parametrize(
    "arrival",
    [
        b.pool(annotations={PAUSED: "incident"}),
        b.pool("default", "0"),
        b.pod("job", "a", protected="true"),
    ],
)
def test_what_arrives_between_the_taint_and_the_second_look_calls_the_retirement_off(arrival):
    world = with_karpenter(b.pool(), served("a"))
    world.once_before(lambda request: request.name == "node-a", lambda: world.add(arrival))
    assert done(world.outcome("retirement", rules=[MONTHLY])) == {"a": "rolled_back"}
    assert (world.deleting(), marked(world), annotations(world.node("a"))) == ([], [], {})
    assert world.events == [("node-a", "RetirementCalledOff")]


# The first two make the ledger, and take a place in it.
@pytest.mark.parametrize("writes", [3, 4])
@pytest.mark.parametrize(("rules", "deleted"), [([MONTHLY], ["n0"]), ([MONTHLY | {"window": SATURDAYS}], []), ([], [])])
def test_the_pass_after_a_killed_one_finishes_its_work_or_takes_the_marks_off(writes, rules, deleted):
    world = with_karpenter(b.pool(), old_fleet(2))
    world.kill_after(writes)
    assert world.survive("retirement", rules=[MONTHLY])
    assert marked(world) == ["n0"]
    world.run("retirement", rules=rules)
    assert (world.deleting(), marked(world)) == (deleted, [])


def test_a_taint_that_someone_removes_is_not_put_back_in_the_same_run():
    world = with_karpenter(b.pool(), served("a"))
    world.once_before(lambda request: len(world.fleet_writes) == 2, lambda: world.node("a")["spec"].pop("taints"))
    [change] = world.outcome("retirement", rules=[MONTHLY]).changes.values()
    assert (change.action.name, change.reason) == ("rolled_back", "TaintRemoved")
    assert (world.deleting(), marked(world)) == ([], [])


@pytest.mark.parametrize(("verb", "name"), [("delete", "n0"), ("patch", "n0"), ("patch", "node-n0")])
def test_a_refused_write_does_not_use_up_the_limit(verb, name):
    world = with_karpenter(b.pool("default", "1"), old_fleet(3))
    world.refuse(lambda request: (request.verb, request.name) == (verb, name))
    outcome = world.outcome("retirement", rules=[MONTHLY])
    assert [subject.name for subject in outcome.errors] == ["n0"]
    assert (world.deleting(), marked(world)) == (["n1"], [])


def test_an_account_that_may_not_delete_leaves_no_mark():
    world = with_karpenter(b.pool(), old_fleet(3))
    world.refuse(is_delete)
    outcome = world.outcome("retirement", rules=[MONTHLY])
    assert len(outcome.errors) == 3
    assert marked(world) == []


def test_pods_are_read_only_for_the_nodes_that_are_about_to_go():
    world = with_karpenter(b.pool(), old_fleet(50))
    retire(world, max_in_flight=2)
    on_nodes = {"pods spec.nodeName=node-n0", "pods spec.nodeName=node-n1"}
    assert {read for read in world.reads if read.startswith("pods")} == {*on_nodes, "pods spec.nodeName="}


@pytest.mark.parametrize("keys", [{"older_than": "200d"}, {"window": SATURDAYS}, {"max_in_flight": 0}])
def test_no_pod_is_read_if_no_node_may_go(keys):
    world = with_karpenter(b.pool(), old_fleet(5))
    retire(world, **keys)
    assert [read for read in world.reads if read.startswith("pod")] == []


def test_a_check_run_names_the_nodes_that_a_real_one_takes():
    world = with_karpenter(b.pool(), old_fleet(4), b.pod("job", "n0", protected="true"))
    preview = world.plan("retirement", rules=[MONTHLY | {"max_in_flight": 2}])
    assert world.writes == []
    assert actions(preview) == {"n1": "retired", "n2": "retired"}
    assert waiting(preview) == {"n0": "PodDoNotDisrupt", "n3": "MaxInFlight"}
    retire(world, max_in_flight=2)
    assert world.deleting() == ["n1", "n2"]


def test_a_withdrawal_takes_the_nodes_annotation_too_if_someone_has_removed_the_taint():
    world = with_karpenter(b.pool(), old_fleet(1))
    world.kill_after(4)
    assert world.survive("retirement", rules=[MONTHLY])
    world.node("n0")["spec"]["taints"] = []
    world.run("retirement", rules=[])
    assert "nodeops.karpenter/tainted" not in world.node("n0")["metadata"].get("annotations", {})
