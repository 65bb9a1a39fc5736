from types import SimpleNamespace

import pytest

from ansible_collections.nodeops.karpenter.plugins.plugin_utils._mistakes import find
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._variables import Variables


def findings(in_playbook=True, **variables):
    found = find(Variables(SimpleNamespace(template=lambda value: value), variables), in_playbook=in_playbook)
    return found.stops, found.warnings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lifecycle_tll", "lifecycle_ttl"),
        ("lifecyle_ttl", "lifecycle_ttl"),
        ("Disruption_NodePools", "disruption_node_pools"),
        ("disruption_pools", "disruption_node_pools"),
        ("karpenter_pool", "karpenter_node_pools"),
        ("lifecycle_selectors", "lifecycle_label_selectors"),
    ],
)
def test_a_near_miss_of_a_released_name_stops_the_playbooks_and_warns_in_a_role(typed, meant):
    message = [f"There is no variable {typed}. Did you mean {meant}?"]
    assert findings(**{typed: "x"}) == (message, [])
    assert findings(in_playbook=False, **{typed: "x"}) == ([], message)
    assert findings(karpenter_strict="false", **{typed: "x"}) == ([], [])


@pytest.mark.parametrize(
    "name",
    [
        *("karpenter_paused", "karpenter_cluster", "karpenter_version", "lifecycle_max_deletes", "disruption_nodes"),
        *(
            "status_html",
            "retirement_rule",
            "retirment_rules",
            "machines_pools",
            "Repair_TTL",
            "karpenter_stirct",
            "liveness_max_deletions",
            "termination_wait",
        ),
    ],
)
@pytest.mark.parametrize("in_playbook", [True, False])
def test_any_other_unknown_name_warns_stops_or_is_ignored_as_karpenter_strict_says(name, in_playbook):
    stops, warnings = findings(in_playbook, **{name: "x"})
    assert (stops, len(warnings)) == ([], 1)
    assert findings(in_playbook, karpenter_strict=" Yes", **{name: "x"}) == (warnings, [])
    assert findings(in_playbook, karpenter_strict=False, **{name: "x"}) == ([], [])


@pytest.mark.parametrize(
    "name", ["worker_pools", "pools", "lifecycle_ttl", "machine_provider_id", "report_summary", "disruption_result"]
)
def test_other_variables_are_left_alone(name):
    assert findings(karpenter_strict=True, **{name: "x"}) == ([], [])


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
def test_a_name_that_only_seems_to_narrow_a_pass_warns_or_stops(name, heeded):
    stops, [warning] = findings(**{name: "True"})
    assert stops == []
    assert warning.startswith(f"The variable {name} has no effect.")
    assert findings(karpenter_strict=True, **{name: "True"}) == ([warning], [])
    assert findings(karpenter_strict=True, **{name: "True"}, **heeded) == ([], [])


def test_a_file_without_its_at_sign_is_told_so():
    [stop], _warnings = findings(_raw_params="roll.yml")
    assert "-e @vars.yml" in stop


def test_a_strictness_that_cannot_be_read_stops_the_run():
    assert findings(karpenter_strict="ture") == (["Invalid karpenter_strict: 'ture' is neither true nor false."], [])


def test_a_misspelt_tag_warns_or_stops_and_a_tag_of_the_users_own_does_not():
    tags = {"ansible_run_tags": ["all", "deploy", "repair"], "ansible_skip_tags": ["livenes"]}
    assert findings(**tags) == ([], ["There is no tag livenes. Did you mean liveness?"])
    assert findings(karpenter_strict=True, **tags) == (["There is no tag livenes. Did you mean liveness?"], [])
    assert findings(ansible_run_tags=["retire"]) == ([], ["There is no tag retire. Did you mean retirement?"])
