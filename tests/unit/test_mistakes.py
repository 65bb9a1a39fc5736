import pytest

from ansible_collections.nodeops.karpenter.plugins.plugin_utils._mistakes import find


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lifecycle_tll", "lifecycle_ttl"),
        ("Disruption_NodePools", "disruption_node_pools"),
        ("disruption_pools", "disruption_node_pools"),
        ("karpenter_pool", "karpenter_node_pools"),
        ("lifecycle_selectors", "lifecycle_label_selectors"),
    ],
)
def test_a_slip_is_named_with_what_was_meant(typed, meant):
    assert list(find({typed: "x"})) == [f"There is no variable {typed}. Did you mean {meant}?"]


@pytest.mark.parametrize("name", ["karpenter_version", "karpenter_tools", "worker_pools", "pools", "lifecycle_ttl"])
def test_other_variables_are_left_alone(name):
    assert list(find({name: "x"})) == []
