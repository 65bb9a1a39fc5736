"""Each module through Ansible, on the real server."""

import pytest
import yaml

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster import read

from ..looks import labels, taint_keys, verdict
from ..sandbox import builders as b
from .documents import plugin_text
from .scenarios import every_writer
from .state import by_name, events, tainted, versions


@every_writer
def test_check_mode_predicts_a_real_run_and_a_second_run_only_reads(scenario, cluster, proxy, module, engine):
    cluster.create(scenario.objects())
    predicted = engine(scenario.step, check=True, **scenario.options)
    assert proxy.writes == []
    result = module(scenario.step, **scenario.options)
    assert result["changed"], result
    # A check run words its messages as what would happen.
    assert [change | {"message": ""} for change in result["changes"]] == [
        change | {"message": ""} for change in predicted["changes"]
    ]
    assert result["counts"] == predicted["counts"]
    assert (result["server"], result["context"]) == (proxy.url, "")
    for write in proxy.writes:
        if write.method == "PATCH" and "apply-patch" not in write.headers["Content-Type"]:
            assert write.json()["metadata"]["resourceVersion"]
        elif write.method == "DELETE":
            assert write.json()["preconditions"].keys() == {"uid", "resourceVersion"}
    assert sum(call.writes_to("nodepools") for call in proxy.calls) <= 1
    proxy.calls.clear()
    assert not engine(scenario.step, **scenario.options)["changed"]
    assert proxy.writes == []


def test_registration_returns_the_common_result(cluster, module):
    cluster.create(b.joined("a"), b.joined("b"), b.overdue("c"), b.running("d"))
    result = module("registration", names="A, node-b,c\nd, typo", missing_taint="Reject", sync_startup_taints="no")
    assert result["msg"] == "Registered 2 NodeClaims; 1 is waiting."
    assert result["counts"] == {"changed": 2, "waiting": 1, "errors": 0, "unchanged": 1}
    assert result["changes"][0] == {
        "kind": "NodeClaim",
        "name": "a",
        "node_pool": "default",
        "action": "registered",
        "reason": "Registered",
        "message": "Node node-a has joined",
    }
    assert by_name(result["waiting"], "reason") == {"c": "NodeNotFound"}
    assert result["totals"] == [
        {"action": "registered", "reason": "Registered", "node_pool": "default", "capacity_type": "spot", "count": 2}
    ]
    assert "typo" in str(result["warnings"])
    node = cluster.get("Node", "node-a")
    assert node["metadata"]["ownerReferences"][0]["uid"] == cluster.get("NodeClaim", "a")["metadata"]["uid"]
    assert (taint_keys(node), labels(node)[b.REGISTERED]) == ([], "true")


@pytest.mark.every_crd_set
def test_liveness_marks_the_pool_deletes_and_leaves_events(cluster, module):
    failed = b.condition("Launched", "Unknown", reason="")
    held = b.overdue("held", 30, finalizers=["karpenter.sh/termination"])
    cluster.create(
        b.pool(),
        b.pool("gpu"),
        held,
        b.claim("a", failed, b.condition("Registered", "Unknown", minutes_ago=20), launched=False, pool="gpu"),
    )
    assert module("liveness")["changed"]
    assert cluster.names("NodeClaim") == ["held"]
    assert "deletionTimestamp" in cluster.get("NodeClaim", "held")["metadata"]
    assert events(cluster) == [("a", "RegistrationTimeout"), ("held", "RegistrationTimeout")]
    health = [verdict(pool, "NodeRegistrationHealthy") for pool in cluster.list("NodePool")]
    assert health == [("False", "RegistrationFailed"), ("False", "LaunchFailed")] * cluster.has_pools


def test_tainting_and_releasing_each_leave_an_event(cluster, module):
    cluster.create(b.pool(), b.running("a"))
    assert module("disruption_taint", names="a", reason="drifted")["tainted"] == ["node-a"]
    assert verdict(cluster.get("NodeClaim", "a"), "DisruptionReason") == ("True", "Drifted")
    assert module("disruption_taint", names="a", state="ABSENT")["msg"] == "Released 1 Node."
    assert events(cluster) == [("node-a", "DisruptionTaintAdded"), ("node-a", "DisruptionTaintRemoved")]


def test_three_passes_over_a_quarter_of_ten_nodes_leave_three_tainted(cluster, module):
    cluster.create(b.pool("default", "25%"), b.fleet(10))
    results = [module("disruption_taint", node_pools="default") for _ in range(3)]
    assert [result["changed"] for result in results] == [True, False, False]
    assert tainted(cluster) == ["n0", "n1", "n2"]
    assert [entry["reason"] for entry in results[-1]["waiting"]] == ["DisruptionBudget"] * 7


def test_stands_back_from_a_live_karpenter(cluster, module):
    cluster.create(b.pool(), b.joined("a"), b.running("b"), b.karpenter_lease())
    before = versions(cluster)
    assert by_name(module("registration")["waiting"], "reason") == {"a": "KarpenterIsRunning"}
    refused = module("disruption_taint", names="b")
    assert refused["failed"]
    assert "kube-system/karpenter-leader-election" in refused["msg"]
    assert versions(cluster) == before


def test_selectors_match_claims_but_for_the_taint_they_match_nodes(cluster, module, engine):
    on_claim, on_node = b.running("on-claim"), b.running("on-node")
    for obj in (on_claim[0], on_node[1]):
        labels(obj)["env"] = "a"
    cluster.create(b.pool(), on_claim, on_node, b.claim("no-node", labels={"env": "b"}), b.running("neither"))
    selectors = "env in (a, b), !gpu"
    assert by_name(module("ready_condition", label_selectors=selectors)["changes"], "action") == {
        "on-claim": "mirrored"
    }
    result = engine("disruption_taint", label_selectors=[selectors])
    assert (result["tainted"], by_name(result["waiting"], "reason")) == (["node-on-node"], {"no-node": "NoNode"})


def test_selection_does_not_narrow_the_join(cluster, engine):
    cluster.create(b.joined("a", labels={"env": "a"}), b.joined("b", labels={"env": "a"}), b.node("b", name="twin"))
    result = engine("registration", label_selectors=["env=a"], node_pools=["default"])
    assert by_name(result["changes"], "reason") == {"a": "Registered", "b": "MultipleNodesFound"}


@pytest.mark.every_crd_set
def test_objects_as_clusters_really_hold_them(cluster, engine):
    bare_node = {"kind": "Node", "metadata": {"name": "bare"}}
    cluster.create(
        b.claim("empty", pool=None, launched=False, age=0),
        bare_node,
        b.claim("a", pool="gone"),
        b.node("a", taints=[], ready=None),
    )
    for step, options in {
        "registration": {},
        "initialization": {},
        "liveness": {},
        "ready_condition": {},
        "node_info": {},
    }.items():
        assert not engine(step, **options)["failed"]
    held = engine("disruption_taint", names=["empty", "bare", "a"])["waiting"]
    assert by_name(held, "reason") == {"empty": "NoNode", "bare": "NotManaged", "node-a": "NotInitialized"}
    assert verdict(cluster.get("NodeClaim", "empty"), "Registered") == ("Unknown", "NodeNotFound")
    assert verdict(cluster.get("NodeClaim", "a"), "Initialized") == ("Unknown", "NodeNotReady")


def test_lists_and_diff_stop_at_200_and_say_so(cluster, proxy, engine, monkeypatch):
    monkeypatch.setattr(read, "PAGE_SIZE", 50)
    cluster.create([b.overdue(f"c{number:03}") for number in range(205)])
    result = engine("liveness", check=True, max_deletions=300)
    assert (result["counts"]["changed"], result["totals"][0]["count"], len(result["changes"])) == (205, 205, 200)
    assert "stop at 200" in result["msg"]
    assert result["diff"][200:] == [{"prepared": "The diff stops here: 5 more writes are not shown."}]
    assert sum(call.lists("nodeclaims") for call in proxy.calls) == 5

    proxy.calls.clear()
    result = engine("liveness", max_deletions=203)
    assert (result["counts"]["changed"], len(cluster.list("NodeClaim"))) == (203, 2)
    # Once to plan, and once more ahead of each batch of 100.
    assert sum(call.lists("nodes") for call in proxy.calls) == 4


def test_node_info_serves_the_fleet_with_a_handful_of_lists(cluster, proxy, module):
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in ("bound", "unbound")]
    cluster.create(
        b.pool(),
        b.fleet(5),
        b.pod("p", "n0", volumes=volumes),
        [b.volume_claim("bound", volumeName="v"), b.volume_claim("unbound", storageClassName="fast")],
        [b.volume("v", csi={"driver": "fast.csi", "volumeHandle": "v"}), b.storage_class("fast", "fast.csi")],
        b.csi_node("n0", {"fast.csi": {"count": 25}}),
    )
    result = module("node_info")
    assert not result["changed"]
    assert result["nodes"][0]["volumes"] == {"fast.csi": {"used": 2, "limit": 25}}
    assert len(proxy.calls) == len({call.target for call in proxy.calls}) == 14
    documented = yaml.safe_load(plugin_text("modules/node_info", "RETURN"))
    assert result["nodes"][0].keys() == documented["nodes"]["contains"].keys() - {"retirement", "repair"}
    assert result["node_pools"][0].keys() == documented["node_pools"]["contains"].keys()
