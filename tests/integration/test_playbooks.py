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
    bad = {"lifecycle_pool_ttls": "defualt=5m"}
    outputs = {"report_json_path": "out/pass.json", "report_metrics_path": "pass.prom"}
    output = playbook("reconcile", status=2, disruption_names="a", **bad, **outputs)
    assert tainted(cluster) == ["a"]
    assert "Did you mean default?" in output
    steps = json.loads((tmp_path / "out/pass.json").read_text())["steps"]
    assert [name for name, step in steps.items() if step["failed"]] == ["registration", "liveness"]
    assert TEMPLATE in steps["registration"]["errors"][0]["message"]
    assert steps["ready_condition"]["changed"]
    metrics = (tmp_path / "pass.prom").read_text()
    assert 'errors{cluster="default",step="liveness"} 1.0' in metrics
    assert "last_success" not in metrics


def test_a_quiet_pass_with_every_step_on_lists_each_kind_once_and_is_short(cluster, proxy, playbook, tmp_path):
    finalizers = {"claim_finalizers": ["karpenter.sh/termination"]}
    cluster.create(b.pool(replicas=1), b.running("a", b.condition("NodeReady"), **finalizers))
    (tmp_path / "none.yml").write_text("- ansible.builtin.fail:")
    everything = {
        "capacity_instances": {b.provider_id("a"): "spot"},
        "disruption_label_selectors": "example.com/out",
        "repair_conditions": [{"type": "Ready", "status": "Unknown", "ttl": "15m"}],
        "retirement_rules": [{"older_than": "30d"}],
        "machines_node_pools": "default",
        "machines_scaling": True,
        "machines_launch_tasks": "none.yml",
        "machines_terminate_tasks": "none.yml",
    }
    playbook("reconcile", "-e", json.dumps(everything))
    proxy.calls.clear()
    output = playbook("reconcile", "-e", json.dumps(everything))
    kinds = sorted(call.path.rpartition("/")[2] for call in proxy.calls)
    assert kinds == ["configmaps", "leases", "nodeclaims", "nodepools", "nodes", "v1"]
    assert len(output.splitlines()) <= 80


def test_a_step_that_has_work_reads_afresh_before_it_writes(cluster, proxy, playbook):
    cluster.create(b.running("a", b.condition("NodeReady"), ready="False"))
    playbook("reconcile")
    assert verdict(cluster.get("NodeClaim", "a"), "NodeReady") == ("False", "NodeNotReady")
    before_the_write = proxy.calls[: proxy.calls.index(proxy.writes[0])]
    assert len([call for call in before_the_write if call.lists("nodes")]) == 2


def test_a_check_run_shows_what_follows_from_an_earlier_step(cluster, proxy, playbook):
    cluster.create(b.joined("a"))
    output = playbook("reconcile", "--check")
    assert proxy.writes == []
    for expected in ("would be registered: a", "would be initialized: a", "ready_condition: Would "):
        assert expected in output


def test_tags_and_pools_narrow_a_pass_and_no_selection_releases(cluster, playbook, monkeypatch, tmp_path):
    mine, far = b.tainted("mine", by="reconcile"), b.tainted("far", by="reconcile", pool="gpu")
    cluster.create(b.joined("new"), b.overdue("old"), b.overdue("old-gpu", pool="gpu"), mine, far, b.tainted("by-hand"))
    (tmp_path / "config").write_text(cluster.kubeconfig.read_text())
    monkeypatch.setenv("KUBECONFIG", "config")
    output = playbook("reconcile", "--tags", "liveness,disruption_taint", karpenter_node_pools=" Default, ")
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
        reports = {path.name: json.loads(path.read_text())["failed"] for path in tmp_path.glob("pass-*.json")}
        assert reports == {"pass-first.json": False, "pass-down.json": True, "pass-second.json": False}

        # A job slice is an inventory with only some of the hosts.
        output = playbook("status", *many, "--limit", "second")
        assert "second: 1 node" in output
        assert "in-first" not in output


def test_a_group_that_does_not_exist_is_an_error(command):
    output = command("ansible-playbook", "nodeops.karpenter.reconcile", "-e", "karpenter_clusters=typo", status=4)
    assert "names no inventory group" in output


def test_a_mistyped_variable_stops_the_playbook_before_any_request(proxy, playbook):
    slips = ("-e", "karpenter_node_pool=web lifecycle_pool_ttls=web=5m, gpu=30m", "-e", "lifecycle_names=a b")
    output = playbook("reconcile", *slips, status=2)
    for expected in ("Did you mean karpenter_node_pools?", "lifecycle_pool_ttls ends in a comma", "was cut at"):
        assert expected in output
    assert proxy.calls == []
