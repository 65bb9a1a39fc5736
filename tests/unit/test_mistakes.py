from types import SimpleNamespace

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass import mistakes
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass.variables import Variables


def slips(prefixes=mistakes.OF_A_PASS, **given):
    variables = Variables(SimpleNamespace(template=lambda value: value), given)
    return mistakes.find(variables, prefixes, is_our_play=True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lifecycle_tll", "lifecycle_ttl"),
        ("lifecyle_ttl", "lifecycle_ttl"),
        ("Disruption_NodePools", "disruption_node_pools"),
        ("disruption_pools", "disruption_node_pools"),
        ("karpenter_pool", "karpenter_node_pools"),
        ("lifecycle_selectors", "lifecycle_label_selectors"),
        ("repair_node_pool", "repair_node_pools"),
        ("retirment_rules", "retirement_rules"),
        ("liveness_max_deletions", "lifecycle_max_deletions"),
    ],
)
def test_a_near_miss_is_told_what_was_meant(typed, meant):
    [slip] = slips(**{typed: "x"})
    assert slip.startswith(f"There is no variable {typed}. Did you mean {meant}?")


@pytest.mark.parametrize("name", ["karpenter_paused", "karpenter_version", "retirement_node_pools", "Repair_TTL"])
def test_any_other_name_with_our_prefix_is_a_slip_unless_the_user_owns_it(name):
    [slip] = slips(**{name: "x"})
    assert "karpenter_own_variables" in slip
    assert slips(karpenter_strict=" Yes", **{name: "x"}) == [slip]
    assert slips(karpenter_strict="false", **{name: "x"}) == []
    assert slips(karpenter_own_variables=f"other, {name}", **{name: "x"}) == []


@pytest.mark.parametrize("name", ["worker_pools", "pools", "lifecycle_ttl", "machine_provider_id"])
def test_other_variables_are_left_alone(name):
    assert slips(**{name: "x"}) == []


def test_a_registered_result_is_no_setting():
    assert slips(report_summary={"changed": False}) == []


def test_a_users_own_play_may_have_the_prefixes_of_roles_that_it_does_not_use():
    assert slips(mistakes.OF_A_MODULE, report_title="x") == []


@pytest.mark.parametrize(
    ("name", "heeded"),
    [
        ("node_pools", {"disruption_node_pools": "{{ node_pools }}"}),
        ("node_classes", {"karpenter_node_classes": "Metal"}),
        ("context", {"karpenter_context": "{{ context }}"}),
        ("kubeconfig", {"karpenter_host": "https://127.0.0.1"}),
        ("dry_run", {"ansible_check_mode": True}),
    ],
)
def test_a_name_that_only_seems_to_narrow_a_pass_is_a_slip(name, heeded):
    [slip] = slips(**{name: "True"})
    assert slip.startswith(f"The variable {name} has no effect.")
    assert slips(**{name: "True"}, **heeded) == []


@pytest.mark.parametrize("key", ["min_nodes", "max_in_flight", "window"])
def test_a_key_that_has_lost_its_indent_is_a_slip_only_if_no_rule_has_it(key):
    [slip] = slips(retirement_rules=[{"older_than": "30d"}], **{key: 2})
    assert "Indent it under its rule" in slip
    assert slips(retirement_rules=[{"older_than": "30d", key: 2}], **{key: 2}) == slips(**{key: 2}) == []


def test_an_inventory_that_does_not_exist_is_a_slip_whatever_the_strictness(tmp_path):
    [slip] = slips(karpenter_strict=False, ansible_inventory_sources=[str(tmp_path / "stagign.ini")])
    assert "stagign.ini does not exist" in slip
    assert slips(ansible_inventory_sources=[str(tmp_path), "localhost,"]) == []


def test_a_file_without_its_at_sign_is_told_so():
    [slip] = slips(_raw_params="roll.yml")
    assert "-e @vars.yml" in slip


def test_a_strictness_that_cannot_be_read_stops_the_run():
    with pytest.raises(Failure, match="Invalid karpenter_strict: 'ture' is neither true nor false"):
        slips(karpenter_strict="ture")


def test_a_misspelt_tag_is_a_slip_and_a_tag_of_the_users_own_is_not():
    tags = {"ansible_run_tags": ["all", "deploy", "repair"], "ansible_skip_tags": ["livenes"]}
    assert slips(**tags) == ["There is no tag livenes. Did you mean liveness?"]
    assert slips(ansible_run_tags=["retire"]) == ["There is no tag retire. Did you mean retirement?"]
