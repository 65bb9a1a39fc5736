"""No wrong value, and with karpenter_strict no wrong name, makes a pass do more than was meant."""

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
    assert "The value of karpenter_node_pools refers to an undefined variable" in output


@pytest.mark.parametrize("name", ["karpenter_node_pools", "disruption_names", "karpenter_clusters"])
def test_nor_does_it_in_a_role_on_its_own(name, fleet, proxy, role):
    assert "never_defined" in role("disruption", status=2, **{name: NO_VALUE})
    assert proxy.calls == []


def test_nor_does_it_in_the_group_of_clusters(fleet, proxy, playbook):
    playbook("reconcile", "-e", json.dumps({"karpenter_clusters": NO_VALUE}), status=2)
    assert proxy.calls == []


def test_an_unknown_variable_is_a_warning_in_the_report_and_karpenter_cluster_is_only_that(fleet, playbook, tmp_path):
    output = playbook("reconcile", karpenter_paused="true", karpenter_cluster="prod", report_markdown_path="pass.md")
    assert "warning: There is no variable karpenter_paused." in output
    assert "There is no variable karpenter_cluster." in (tmp_path / "pass.md").read_text()
    assert fleet.get("NodeClaim", "old") is None


@pytest.mark.parametrize("tags", [(), ("--skip-tags", "always"), ("--tags", "liveness", "--skip-tags", "always")])
def test_no_choice_of_tags_gets_past_the_check(tags, fleet, proxy, playbook):
    assert "no variable lifecycle_max_deletion." in playbook("reconcile", *tags, lifecycle_max_deletion=0, status=2)
    strict = {"karpenter_strict": "true", "lifecycle_max_deletes": 0}
    assert "no variable lifecycle_max_deletes." in playbook("reconcile", *tags, **strict, status=2)
    assert proxy.calls == []


def test_a_failed_step_fails_the_play_whichever_tags_are_skipped(fleet, proxy, playbook):
    proxy.answer(lambda call: call.is_write, refusal(403))
    for skipped in ("always", "report"):
        playbook("reconcile", "--tags", "liveness", "--skip-tags", skipped, status=2)


def test_a_role_on_its_own_is_strict_when_asked_to_be(fleet, proxy, role):
    output = role("disruption", "--skip-tags", "always", karpenter_strict=True, disruption_nodes="held", status=2)
    assert ("no variable disruption_nodes" in output, proxy.calls) == (True, [])
    assert role("disruption", disruption_name="held").count("There is no variable disruption_name.") == 1
    assert tainted(fleet) == []


def test_a_role_on_its_own_goes_on_after_a_failed_step_and_fails_at_its_end(fleet, role):
    output = role("lifecycle", lifecycle_missing_taint="ignore", status=2)
    assert ("These steps failed: registration." in output, fleet.get("NodeClaim", "old")) == (True, None)


def test_an_inventory_of_clusters_without_karpenter_clusters_warns_or_stops(fleet, proxy, playbook, tmp_path):
    (tmp_path / "hosts.json").write_text(json.dumps({"clusters": {"hosts": {"prod": {"karpenter_context": "prod"}}}}))
    assert "prod name clusters" in playbook("reconcile", "-i", "hosts.json", karpenter_strict="true", status=2)
    assert proxy.calls == []
    assert "warning: The inventory's hosts prod" in playbook("reconcile", "-i", "hosts.json", "--check")


@pytest.mark.parametrize("blank", ["karpenter_host", "karpenter_context"])
def test_a_token_beside_a_blank_server_goes_nowhere(blank, cluster, playbook):
    cluster.create(b.overdue("old"))
    output = playbook("reconcile", "-vvvv", karpenter_api_key=cluster.token, status=2, **{blank: ""})
    assert ("set but empty" in output, cluster.names("NodeClaim")) == (True, ["old"])
    # At this verbosity Ansible repeats its own command line.
    assert cluster.token not in output[output.index("PLAY [") :]


def test_one_cluster_holds_karpenters_claims_beside_another_providers(cluster, playbook):
    metal = {"group": "metal.example.com", "kind": "RackClass", "name": "default"}
    cluster.create(b.karpenter_lease(), b.joined("cloud"), b.overdue("slow"), b.joined("metal", node_class=metal))
    classes = {"karpenter_controlled_node_classes": "EC2NodeClass", "karpenter_node_classes": "rackclass"}
    output = playbook("reconcile", karpenter_strict="true", **classes)
    assert f'"Server {cluster.url}, context sandbox. Cluster default: 3 changes' in output
    assert "registered: metal" in output


def test_a_module_never_acts_in_silence_on_another_cluster_than_the_variables_name(fleet, proxy, command):
    def ad_hoc(module, *more, status):
        return command(
            "ansible",
            "localhost",
            "-m",
            f"nodeops.karpenter.{module}",
            "-e",
            "karpenter_context=prod",
            *more,
            status=status,
        )

    assert "-a 'context=...'" in ad_hoc("pause", status=2)
    ad_hoc("liveness", "-e", "karpenter_strict=true", status=2)
    assert proxy.calls == []
    assert "karpenter_context is set, but" in ad_hoc("liveness", "--check", status=0)


def test_a_fact_cache_does_not_carry_one_runs_check_into_the_next(fleet, proxy, command, tmp_path):
    cache = {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": tmp_path / "facts"}
    reconcile = ("ansible-playbook", "nodeops.karpenter.reconcile", "-e", "karpenter_strict=true")
    command(*reconcile, "--check", **cache)
    output = command(*reconcile, "--skip-tags", "always", "-e", "karpenter_node_pool=gpu", status=2, **cache)
    assert "Did you mean karpenter_node_pools?" in output
    assert proxy.writes == []
