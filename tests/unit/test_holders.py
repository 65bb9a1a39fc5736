from itertools import permutations

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter import blockers, holders, keys
from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter.holders import MAINTENANCE, PAUSE, USER
from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter.machine import Machine
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes import objects

from ..looks import annotations
from ..sandbox import builders as b


def node_with(value=None):
    return b.running("a", annotations=None if value is None else {b.DO_NOT_DISRUPT: value})[1]


def blocks(node, **view):
    return [blocker.message for blocker in blockers.of_node(Machine(node, b.running("a")[0]), **view)]


@pytest.mark.parametrize("value", [None, "true", "True", "false", "", "1h"])
@pytest.mark.parametrize("leaving", list(permutations([PAUSE, MAINTENANCE])))
def test_the_annotation_goes_with_the_last_holder_and_is_left_as_the_user_had_it(value, leaving):
    node = before = node_with(value)
    for holder in (PAUSE, MAINTENANCE):
        node = holders.with_holder(node, holder)
        assert holders.with_holder(node, holder) == node
    for holder in leaving:
        assert annotations(node)[b.DO_NOT_DISRUPT] == "true"
        assert (USER in holders.of(node)) == (value in ("true", "True"))
        node = holders.without_holder(node, holder)
    assert annotations(node) == annotations(before)


def test_a_user_who_removes_the_annotation_under_a_pause_no_longer_holds_it():
    node = objects.without_annotation(holders.with_holder(node_with("true"), PAUSE), b.DO_NOT_DISRUPT)
    assert annotations(holders.without_holder(node, PAUSE)) == {}
    again = holders.with_holder(node, PAUSE)
    assert (holders.of(again), annotations(holders.without_holder(again, PAUSE))) == ({PAUSE}, {})


def test_a_user_who_removes_our_mark_keeps_the_annotation():
    node = objects.without_annotation(holders.with_holder(node_with(), PAUSE), keys.HOLDERS_ANNOTATION)
    assert annotations(holders.without_holder(holders.with_holder(node, PAUSE), PAUSE)) == {b.DO_NOT_DISRUPT: "true"}


@pytest.mark.parametrize("mark", ["", "pause", "[]", '{"holders": "pause"}', '{"holders": []}'])
def test_under_a_mark_that_cannot_be_read_the_annotation_is_the_users(mark):
    node = objects.with_annotation(node_with("true"), keys.HOLDERS_ANNOTATION, mark)
    assert (holders.of(node), holders.without_holder(node, PAUSE)) == ({USER}, node)


def test_what_we_hold_blocks_karpenter_and_not_our_steps():
    node = holders.with_holder(node_with(), PAUSE)
    assert blocks(node) == []
    assert blocks(node, for_karpenter=True) == [f"it is annotated {b.DO_NOT_DISRUPT}, for a pause"]
    assert blocks(holders.with_holder(node_with("true"), PAUSE))


@pytest.mark.parametrize("value", ["True", "TRUE", " true "])
def test_another_spelling_blocks_our_steps_and_not_karpenter(value):
    assert blocks(node_with(value))
    assert not blocks(node_with(value), for_karpenter=True)
    assert Machine(None, b.claim("a", annotations={b.DO_NOT_DISRUPT: value})).is_protected
