import json

import pytest

from ..looks import labels, verdict
from ..sandbox import builders as b
from ..sandbox import demo_fleet
from ..sandbox.proxy import refusal
from ..sandbox.server import running_cluster
from .conftest import CRDS
from .state import tainted

TEMPLATE = "{{ 6 * 7 }}{% if true %}"


@pytest.mark.every_crd_set
def test_check_then_reconcile_then_nothing_to_do(cluster, proxy, playbook):
    cluster.create(demo_fleet.objects())
    checking = ("--check", "--diff", "-e", "report_fail_on_drift=true")
    output = playbook("reconcile", *checking, status=2, **demo_fleet.VARIABLES)
    assert proxy.writes == []
    for expected in (
        "Would delete 1 NodeClaim",
        "would be registered: web-3",
        "-taint karpenter.sh/unregistered:NoExecute",
        "has drifted",
    ):
        assert expected in output

    output = playbook("reconcile", report_fail_on_drift="true", **demo_fleet.VARIABLES)
    assert verdict(cluster.get("NodeClaim", "web-3"), "Ready") == ("True", "Ready")
    assert verdict(cluster.get("NodeClaim", "web-3"), "NodeReady") == ("True", "NodeReady")
    assert cluster.get("NodeClaim", "gpu-1") is None
    assert labels(cluster.get("Node", "node-db-1"))[b.CAPACITY_TYPE] == "on-demand"
    assert tainted(cluster) == ["web-1"]
    for expected in ("registered: web-3", "deleted (RegistrationTimeout): gpu-1", "node-db-1 - PDB default/postgres"):
        assert expected in output

    proxy.calls.clear()
    assert "changed=0" in playbook("reconcile", **demo_fleet.VARIABLES)
    assert proxy.writes == []
    assert "changed=0" in playbook("reconcile", *checking, **demo_fleet.VARIABLES)


def test_a_step_that_fails_stops_no_other_and_the_play_fails_at_the_end(cluster, proxy, playbook, tmp_path):
    cluster.create(b.pool(), b.joined("new"), b.registered("a"))
    proxy.answer(lambda call: call.writes_to("nodes/node-new"), refusal(400, TEMPLATE))
    bad = {"lifecycle_pool_ttls": "gpu", "capacity_instances": "i-1=spot", "capacity_ec2_cluster_name": "both"}
    outputs = {"report_json_path": "out/pass.json", "report_metrics_path": "pass.prom"}
    output = playbook("reconcile", status=2, disruption_names="a", **bad, **outputs)
    assert tainted(cluster) == ["a"]
    assert "not both" in output
    steps = json.loads((tmp_path / "out/pass.json").read_text())["steps"]
    assert [name for name, step in steps.items() if step["failed"]] == ["registration", "liveness", "ec2_capacity_info"]
    assert TEMPLATE in steps["registration"]["errors"][0]["message"]
    assert steps["ready_condition"]["changed"]
    metrics = (tmp_path / "pass.prom").read_text()
    assert 'errors{cluster="default",step="liveness"} 1.0' in metrics
    assert "last_success" not in metrics


def cached_claim_lists(proxy):
    return [call for call in proxy.calls if call.lists("nodeclaims") and "resourceVersion" in call.query]


def test_a_settled_fleet_skips_two_steps_unless_liveness_may_object(cluster, proxy, playbook):
    cluster.create(b.running("a", b.condition("NodeReady")))
    output = playbook("reconcile", lifecycle_ttl="10m", lifecycle_max_deletions=5)
    whole_lists = [call for call in proxy.calls if call.query.keys() == {"limit"} and not call.lists("nodepools")]
    assert [call.path.rpartition("/")[2] for call in whole_lists] == ["nodeclaims", "nodes", "nodes"]
    assert len(cached_claim_lists(proxy)) == 1
    assert "liveness: Nothing to do." in output
    assert "Invalid ttl" in playbook("reconcile", "--tags", "registration,liveness", lifecycle_ttl="soon", status=2)


def test_a_pass_that_initializes_a_claim_mirrors_it_from_a_current_list(cluster, proxy, playbook):
    cluster.create(b.registered("a"))
    playbook("reconcile")
    assert verdict(cluster.get("NodeClaim", "a"), "NodeReady") == ("True", "NodeReady")
    assert cached_claim_lists(proxy) == []


def test_a_settled_fleet_still_has_a_sick_node_mirrored(cluster, proxy, playbook):
    cluster.create(b.running("a", b.condition("NodeReady"), ready="False"))
    playbook("reconcile")
    assert verdict(cluster.get("NodeClaim", "a"), "NodeReady") == ("False", "NodeNotReady")
    assert len(cached_claim_lists(proxy)) == 1


def test_tags_and_pools_narrow_a_pass_and_no_selection_releases(cluster, playbook, monkeypatch, tmp_path):
    mine, far = b.tainted("mine", by="reconcile"), b.tainted("far", by="reconcile", pool="gpu")
    cluster.create(b.joined("new"), b.overdue("old"), b.overdue("old-gpu", pool="gpu"), mine, far, b.tainted("by-hand"))
    (tmp_path / "config").write_text(cluster.kubeconfig.read_text())
    monkeypatch.setenv("KUBECONFIG", "config")
    output = playbook(
        "reconcile", "--tags", "liveness,disruption_taint", karpenter_node_pools=" Default, ", disruption_names=""
    )
    assert tainted(cluster) == ["by-hand", "far"]
    assert {"old", "old-gpu"} & set(cluster.names("NodeClaim")) == {"old-gpu"}
    assert verdict(cluster.get("NodeClaim", "new"), "Registered") is None
    assert "liveness: Deleted 1 NodeClaim" in output


def test_roles_take_a_plays_own_module_defaults_and_pass_their_argument_specs(cluster, command, tmp_path):
    cluster.create(b.joined("a"), b.joined("b"))
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "vars": {"lifecycle_names": ["a"], "lifecycle_roll_up": "false", "karpenter_context": "{{ 'sand' ~ 'box' }}"},
        "module_defaults": {"group/nodeops.karpenter.k8s": {"kubeconfig": str(cluster.kubeconfig)}},
        "roles": [f"nodeops.karpenter.{role}" for role in ("lifecycle", "capacity", "disruption", "report")],
    }
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    assert "Cluster sandbox: 3 changes" in command("ansible-playbook", "play.yml", KUBECONFIG="/nonexistent")


def test_many_clusters_run_side_by_side_and_one_that_is_down_stops_no_other(cluster, proxy, playbook, tmp_path):
    proxy.answer(lambda call: True, refusal(401))
    with running_cluster(CRDS) as second:
        cluster.create(b.joined("in-first"))
        second.create(b.joined("in-second"))
        hosts = {
            "first": {"karpenter_kubeconfig": str(cluster.kubeconfig), "ansible_connection": "ssh"},
            "down": {"karpenter_host": proxy.url, "karpenter_api_key": "expired"},
            "second": {
                "karpenter_host": second.url,
                "karpenter_api_key": second.token,
                "karpenter_ca_cert": str(second.ca_cert),
            },
            "nameless": {},
        }
        (tmp_path / "hosts.json").write_text(json.dumps({"clusters": {"hosts": hosts}}))
        many = ("-i", "hosts.json", "-e", "karpenter_clusters=clusters")
        outputs = {"report_json_path": "pass.json", "report_metrics_path": "pass.prom"}
        output = playbook("reconcile", *many, "--tags", "registration,initialization", "-vvv", status=2, **outputs)
        assert second.token not in output
        assert "nameless names no cluster" in output
        for name, server in (("first", cluster), ("second", second)):
            assert verdict(server.get("NodeClaim", f"in-{name}"), "Ready") == ("True", "Ready")
            assert (
                f'nodes_registered{{cluster="{name}",nodepool="default"}} 1.0'
                in (tmp_path / f"pass-{name}.prom").read_text()
            )
        assert [json.loads((tmp_path / f"pass-{name}.json").read_text())["failed"] for name in hosts] == [
            False,
            True,
            False,
            True,
        ]

        # A job slice is an inventory with only some of the hosts.
        output = playbook("status", *many, "--limit", "second")
        assert "second: 1 node" in output
        assert "in-first" not in output


def test_a_group_that_does_not_exist_is_an_error(command):
    output = command("ansible-playbook", "nodeops.karpenter.reconcile", "-e", "karpenter_clusters=typo", status=4)
    assert "names no inventory group" in output


def test_a_mistyped_variable_stops_the_playbook_before_any_request(proxy, playbook):
    slips = ("-e", "karpenter_node_pool=web lifecycle_pool_ttls=web=5m, gpu=30m", "-e", "lifecycle_names=a b")
    for name in ("reconcile", "status"):
        output = playbook(name, *slips, karpenter_version="1.14", status=2)
        for expected in ("Did you mean karpenter_node_pools?", "lifecycle_pool_ttls ends in a comma", "was cut at"):
            assert expected in output
        assert "karpenter_version" not in output
    assert proxy.calls == []
