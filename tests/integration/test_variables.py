"""No wrong value, and no wrong name, makes a pass do more than was meant."""

import json

import pytest

from ..sandbox import builders as b
from ..sandbox.proxy import refusal
from .state import tainted

NO_VALUE = "{{ never_defined }}"


@pytest.fixture
def role(command, tmp_path):
    """Runs one role in a play of the user's own."""

    def run(name, *flags, status=0, **variables):
        play = {"hosts": "localhost", "gather_facts": False, "vars": variables, "roles": [f"nodeops.karpenter.{name}"]}
        (tmp_path / "play.yml").write_text(json.dumps([play]))
        return command("ansible-playbook", "play.yml", *flags, status=status)

    return run


@pytest.fixture
def fleet(cluster, proxy):
    """A pass with no variables deletes one claim of it, and releases one taint."""
    cluster.create(b.pool(), b.overdue("old"), b.tainted("held", by="reconcile"))
    return cluster


def test_a_value_that_refers_to_an_undefined_variable_never_reads_as_unset(fleet, proxy, command, tmp_path):
    # One host for each variable, so that one run of Ansible tries them all.
    values = {
        "karpenter_node_pools": NO_VALUE,
        "karpenter_node_classes": ["EC2NodeClass", NO_VALUE],
        "karpenter_controlled_node_classes": NO_VALUE,
        "karpenter_context": NO_VALUE,
        "karpenter_kubeconfig": NO_VALUE,
        "karpenter_strict": NO_VALUE,
        "lifecycle_names": [NO_VALUE],
        "lifecycle_label_selectors": f"env={NO_VALUE}",
        "lifecycle_max_deletions": NO_VALUE,
        "lifecycle_pool_ttls": {"default": NO_VALUE},
        "lifecycle_ttl": NO_VALUE,
    }
    hosts = {name: {"karpenter_host": proxy.url, name: value} for name, value in values.items()}
    (tmp_path / "hosts.json").write_text(json.dumps({"clusters": {"hosts": hosts}}))
    many = ("-i", "hosts.json", "-e", "karpenter_clusters=clusters", "--tags", "liveness")
    output = command("ansible-playbook", "nodeops.karpenter.reconcile", *many, status=2)
    assert (output.count("failed=1"), proxy.calls) == (len(values), [])
    assert "Invalid karpenter_node_pools: its value cannot be worked out" in output


@pytest.mark.parametrize("name", ["karpenter_node_pools", "disruption_names", "karpenter_clusters"])
def test_nor_does_it_in_a_role_on_its_own(name, fleet, proxy, role):
    assert "never_defined" in role("disruption", status=2, **{name: NO_VALUE})
    assert proxy.calls == []


def test_nor_does_it_in_the_group_of_clusters(fleet, proxy, playbook):
    playbook("reconcile", "-e", json.dumps({"karpenter_clusters": NO_VALUE}), status=2)
    assert proxy.calls == []


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["-e", "repair_node_pool=web"], "Did you mean repair_node_pools?"),
        (["-e", "retirement_node_pools=web"], "no variable retirement_node_pools"),
        (["-e", "context=staging dry_run=true"], "Did you mean --check?"),
        (["-e", "karpenter_context="], "Invalid karpenter_context: it is empty"),
        (["-e", "karpenter_node_pools="], "Invalid karpenter_node_pools: it is empty"),
        (["-e", "lifecycle_missing_taint=ignore"], "missing_taint must be one of"),
        (["-i", "stagign.ini"], "stagign.ini does not exist"),
        (["-e", json.dumps({"retirement_rules": [{"older_than": "1d"}], "min_nodes": 2})], "Indent it under its rule"),
    ],
)
def test_a_slip_stops_the_run_before_any_request(arguments, named, fleet, proxy, playbook):
    assert named in playbook("reconcile", *arguments, status=2)
    assert proxy.calls == []


def test_status_only_warns_and_a_variable_of_the_users_own_stops_nothing(fleet, playbook):
    assert "There is no variable karpenter_version" in playbook("status", karpenter_version="1.14")
    playbook("reconcile", karpenter_version="1.14", karpenter_own_variables="karpenter_version", karpenter_strict=True)
    assert fleet.get("NodeClaim", "old") is None


@pytest.mark.parametrize("tags", [(), ("--skip-tags", "always"), ("--tags", "liveness", "--skip-tags", "always")])
def test_no_choice_of_tags_gets_past_the_check(tags, fleet, proxy, playbook):
    assert "no variable lifecycle_max_deletion." in playbook("reconcile", *tags, lifecycle_max_deletion=0, status=2)
    strict = {"lifecycle_max_deletes": 0}
    assert "no variable lifecycle_max_deletes." in playbook("reconcile", *tags, **strict, status=2)
    assert proxy.calls == []


def test_a_failed_step_fails_the_play_whichever_tags_are_skipped(fleet, proxy, playbook):
    proxy.answer(lambda call: call.is_write, refusal(403))
    for skipped in ("always", "report"):
        playbook("reconcile", "--tags", "liveness", "--skip-tags", skipped, status=2)


def test_a_role_on_its_own_is_strict_unless_told_otherwise(fleet, proxy, role):
    output = role("disruption", "--skip-tags", "always", disruption_nodes="held", status=2)
    assert ("no variable disruption_nodes" in output, proxy.calls) == (True, [])
    role("disruption", karpenter_strict=False, disruption_nodes="held")
    assert tainted(fleet) == []


def test_a_role_on_its_own_goes_on_after_a_failed_step_and_fails_at_its_end(fleet, proxy, role):
    fleet.create(b.joined("new"))
    proxy.answer(lambda call: call.writes_to("nodes/node-new"), refusal(403))
    output = role("lifecycle", status=2)
    assert ("These steps failed: registration." in output, fleet.get("NodeClaim", "old")) == (True, None)


def test_an_inventory_of_clusters_without_karpenter_clusters_stops_the_run(fleet, proxy, playbook, tmp_path):
    (tmp_path / "hosts.json").write_text(json.dumps({"clusters": {"hosts": {"prod": {"karpenter_context": "prod"}}}}))
    assert "prod name clusters" in playbook("reconcile", "-i", "hosts.json", status=2)
    assert proxy.calls == []


@pytest.mark.parametrize("source", ["inventory", "inventory/limits.yml"])
@pytest.mark.parametrize(
    "program",
    [
        ("ansible-playbook", "nodeops.karpenter.reconcile"),
        ("ansible", "localhost", "-m", "nodeops.karpenter.liveness"),
    ],
    ids=["playbook", "module"],
)
def test_an_inventory_that_does_not_parse_stops_the_run(program, source, fleet, proxy, command, tmp_path):
    (tmp_path / "inventory/group_vars").mkdir(parents=True)
    (tmp_path / "inventory/group_vars/all.yml").write_text("own_name: 1")
    (tmp_path / "inventory/README.md").write_text("Ansible skips this file.")
    (tmp_path / "inventory/hosts").write_text("[rack]\nserver-1")
    limits = tmp_path / "inventory/limits.yml"
    limits.write_text("all:\n\tvars:\n\t\tkarpenter_node_pools: elsewhere")
    output = command(*program, "-i", source, status=2)
    assert (f"could not read the inventory {limits}," in output, proxy.calls) == (True, [])

    limits.write_text("all:\n  vars:\n    karpenter_node_pools: default")
    command(*program, "-i", source)
    assert fleet.get("NodeClaim", "old") is None


@pytest.mark.parametrize("blank", ["karpenter_host", "karpenter_context"])
def test_a_token_beside_a_blank_server_goes_nowhere(blank, cluster, playbook):
    cluster.create(b.overdue("old"))
    output = playbook("reconcile", "-vvvv", karpenter_api_key=cluster.token, status=2, **{blank: ""})
    assert ("it is empty" in output, cluster.names("NodeClaim")) == (True, ["old"])
    # At this verbosity Ansible repeats its own command line.
    assert cluster.token not in output[output.index("PLAY [") :]


def test_one_cluster_holds_karpenters_claims_beside_another_providers(cluster, playbook):
    metal = {"group": "metal.example.com", "kind": "RackClass", "name": "default"}
    cluster.create(b.karpenter_lease(), b.joined("cloud"), b.overdue("slow"), b.joined("metal", node_class=metal))
    classes = {"karpenter_controlled_node_classes": "EC2NodeClass", "karpenter_node_classes": "rackclass"}
    output = playbook("reconcile", **classes)
    assert f'"Server {cluster.url}, context sandbox. Cluster default: 3 changes' in output
    assert "registered: metal" in output


def test_a_module_and_the_inventory_act_on_the_cluster_that_the_variables_name(cluster, command, tmp_path):
    cluster.create(b.overdue("old", pool="web"), b.overdue("other", pool="db"))
    contexts = cluster.kubeconfig_for(name="staging") | {"current-context": "prod"}
    (tmp_path / "config").write_text(json.dumps(contexts))
    (tmp_path / "fleet.karpenter.yml").write_text("plugin: nodeops.karpenter.nodes")
    variables = ("-e", "karpenter_context=staging karpenter_node_pools=web")
    listed = command("ansible", "-i", "fleet.karpenter.yml", "all", "--list-hosts", *variables, KUBECONFIG="config")
    assert listed.split()[-3:] == ["hosts", "(1):", "old"]
    command("ansible", "localhost", "-m", "nodeops.karpenter.liveness", *variables, KUBECONFIG="config")
    assert cluster.names("NodeClaim") == ["other"]


def test_a_pool_that_looks_mistyped_fails_liveness_and_deletes_nothing(cluster, engine):
    cluster.create(b.overdue("slow", pool="gpu"))
    result = engine("liveness", pool_ttls={"gpus": "2h"})
    assert ("Did you mean gpu?" in result["msg"], cluster.names("NodeClaim")) == (True, ["slow"])


def test_a_fact_cache_does_not_carry_one_runs_check_into_the_next(fleet, proxy, command, tmp_path):
    cache = {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": tmp_path / "facts"}
    reconcile = ("ansible-playbook", "nodeops.karpenter.reconcile")
    command(*reconcile, "--check", **cache)
    output = command(*reconcile, "--skip-tags", "always", "-e", "karpenter_node_pool=gpu", status=2, **cache)
    assert "Did you mean karpenter_node_pools?" in output
    assert proxy.writes == []
