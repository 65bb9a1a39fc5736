import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.clock import parse_time
from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter import status as rules
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes import conditions as c

from .. import looks
from ..sandbox import builders as b
from .world import NOW


def put(claim, type_, status, reason="Because", message=""):
    return rules.with_condition(claim, c.Condition(type_, status, reason, message), NOW, rules.CLAIM_DEPENDENTS)


def test_missing_conditions_have_been_unknown_since_creation():
    found = looks.conditions(put(b.claim("a", launched=False), "Registered", "Unknown"))
    assert {
        type_: (entry["status"], entry["reason"], entry["lastTransitionTime"]) for type_, entry in found.items()
    } == {
        "Launched": ("Unknown", "AwaitingReconciliation", b.ago(60)),
        "Initialized": ("Unknown", "AwaitingReconciliation", b.ago(60)),
        "Registered": ("Unknown", "Because", b.ago(60)),
        "Ready": ("Unknown", "ReconcilingDependents", b.ago(60)),
    }


@pytest.mark.parametrize(("status", "minutes"), [("Unknown", 20), ("False", 0), ("True", 0)])
def test_only_a_new_status_moves_the_transition_time(status, minutes):
    assert looks.conditions(put(b.overdue("a"), "Registered", status))["Registered"]["lastTransitionTime"] == b.ago(
        minutes
    )


def test_a_message_alone_changes_nothing():
    claim = b.overdue("a")
    assert put(claim, "Registered", "Unknown", "NodeNotFound", "other words") is claim


@pytest.mark.parametrize(
    ("registered", "initialized", "generation", "root"),
    [
        ("True", "True", None, ("True", "Ready", "")),
        ("True", "True", 0, ("Unknown", "ReconcilingDependents", "Initialized=True")),
        ("True", "False", 0, ("Unknown", "ReconcilingDependents", "Initialized=False")),
        ("True", "Unknown", 1, ("Unknown", "ReconcilingDependents", "Initialized=Unknown")),
        ("False", "Unknown", 1, ("False", "UnhealthyDependents", "Registered=False, Initialized=Unknown")),
    ],
)
def test_ready_follows_its_dependents(registered, initialized, generation, root):
    stamp = {} if generation is None else {"observedGeneration": generation}
    claim = b.claim("a", b.condition("Initialized", initialized, **stamp))
    assert c.read(put(claim, "Registered", registered), "Ready")[1:] == root


def test_conditions_are_ordered_oldest_first_with_ready_last():
    claim = put(
        b.claim("a", b.condition("Drifted", minutes_ago=5), b.condition("Ready", "Unknown", minutes_ago=90)),
        "Registered",
        "True",
    )
    assert list(looks.conditions(claim)) == ["Launched", "Initialized", "Drifted", "Registered", "Ready"]


def test_another_type_leaves_ready_alone_and_starts_now():
    found = looks.conditions(put(b.claim("a"), "NodeReady", "Unknown"))
    assert list(found) == ["Launched", "NodeReady"]
    assert (found["NodeReady"]["lastTransitionTime"], found["NodeReady"]["observedGeneration"]) == (b.ago(0), 1)


def test_clearing_sorts_by_type_and_ignores_an_absent_one():
    claim = b.claim("a", b.condition("DisruptionReason"), b.condition("Drifted"))
    assert list(looks.conditions(rules.without_condition(claim, "DisruptionReason"))) == ["Drifted", "Launched"]
    assert rules.without_condition(claim, "Other") is claim


@pytest.mark.parametrize(
    "text", ["2026-03-04T12:00:00Z", "2026-03-04T12:00:00.123456789Z", "2026-03-04t13:30:00+01:30"]
)
def test_reads_every_form_of_rfc_3339(text):
    assert parse_time(text) == NOW
