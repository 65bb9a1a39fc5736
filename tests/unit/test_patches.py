import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.patches import locked_patch
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes.objects import edited

NODE = {
    "metadata": {"name": "a", "resourceVersion": "7", "labels": {"ours": "1", "theirs": "1"}, "finalizers": ["x", "y"]},
    "spec": {"providerID": "metal://a"},
}


@pytest.mark.parametrize(
    ("fields", "sent"),
    [
        ({"labels": {"ours": "2", "theirs": "1"}}, {"labels": {"ours": "2"}}),
        ({"labels": {"ours": "", "theirs": "1"}}, {"labels": {"ours": ""}}),
        ({"labels": {"theirs": "1"}}, {"labels": {"ours": None}}),
        ({"annotations": {"a/b": "c"}}, {"annotations": {"a/b": "c"}}),
        ({"finalizers": ["y"]}, {"finalizers": ["y"]}),
        ({"finalizers": []}, {"finalizers": None}),
        ({"resourceVersion": "8"}, {}),
    ],
)
def test_a_patch_holds_only_the_difference_and_the_version_that_was_read(fields, sent):
    assert locked_patch(NODE, edited(NODE, "metadata", **fields)) == {"metadata": {**sent, "resourceVersion": "7"}}


def test_a_patch_outside_the_metadata_is_locked_too():
    patch = locked_patch(NODE, edited(NODE, "spec", unschedulable=True))
    assert patch == {"metadata": {"resourceVersion": "7"}, "spec": {"unschedulable": True}}
