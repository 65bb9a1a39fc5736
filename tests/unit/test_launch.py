import json

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure, InvalidOption

from ..looks import annotations, conditions, verdict
from ..sandbox import builders as b
from .world import World, done, waiting, warned

FINALIZER = "karpenter.sh/termination"
ATTEMPT = "nodeops.karpenter/launch"
POOL = {"node_pools": ["default"]}


def wanted(name="a", **fields):
    return b.claim(name, launched=False, **fields)


def to_launch(plan):
    return [entry["node_claim"] for entry in plan.returned["to_launch"]]


def attempt(world, name="a"):
    return json.loads(annotations(world.claim(name))[ATTEMPT])


def provider_id(world, name="a"):
    return world.claim(name).get("status", {}).get("providerID")


def errors(outcome):
    return {subject.name: reason for subject, (reason, _message) in outcome.errors.items()}


def test_needs_a_selection_and_a_class_is_not_one():
    with pytest.raises(Failure, match="no selection"):
        World().run("launch", node_classes=["EC2NodeClass"])


def test_marks_a_claim_and_returns_what_its_machine_needs():
    requirements = [{"key": "size", "operator": "In", "values": ["big"]}]
    world = World(wanted(requirements=requirements, resources={"requests": {"cpu": "2"}}, taints=[b.taint("gpu")]))
    assert world.run("launch", **POOL).returned["to_launch"] == [
        {
            "node_claim": "a",
            "uid": "uid-a",
            "node_pool": "default",
            "labels": {b.POOL: "default"},
            "requirements": requirements,
            "resources": {"requests": {"cpu": "2"}},
            "taints": [b.taint("gpu")],
            "host": None,
        }
    ]
    assert world.claim("a")["metadata"]["finalizers"] == [FINALIZER]
    assert attempt(world) == {"started": b.ago()}


def test_leaves_out_claims_that_are_launched_deleted_or_not_selected():
    world = World(b.claim("launched"), wanted("deleted", deleting=True), wanted("other", pool="other"))
    assert to_launch(world.run("launch", **POOL)) == []
    assert world.writes == []


def test_a_claim_that_could_not_be_marked_is_not_handed_out():
    world = World(wanted("a"), wanted("b"))
    world.refuse(lambda request: request.name == "a")
    outcome = world.outcome("launch", **POOL)
    assert (to_launch(outcome.last_plan), errors(outcome)) == (["b"], {"a": "Forbidden"})


def test_a_claim_that_is_deleted_just_before_the_mark_is_not_handed_out():
    world = World(wanted())
    world.once_before(lambda request: request.verb == "patch", lambda: world.remove("NodeClaim", "a"))
    assert to_launch(world.run("launch", **POOL)) == []


@pytest.mark.parametrize(("seconds", "writes"), [(30, 1), (120, 2)])
def test_a_claim_that_was_queued_for_long_is_marked_anew(seconds, writes):
    world = World(wanted())
    world.run("launch", **POOL)
    world.pass_time(seconds=seconds)
    assert to_launch(world.run("launch", uids=["uid-a"], **POOL)) == ["a"]
    assert len(world.writes) == writes


@pytest.mark.parametrize("stored", ["", "yes", "[]", '{"started": 7}', '{"started": "soon"}'])
def test_an_annotation_that_cannot_be_read_is_replaced(stored):
    world = World(wanted(annotations={ATTEMPT: stored}))
    assert to_launch(world.run("launch", **POOL)) == ["a"]
    assert attempt(world) == {"started": b.ago()}


def test_a_check_run_names_the_claims_and_writes_nothing():
    world = World(wanted())
    assert to_launch(world.plan("launch", **POOL)) == ["a"]
    assert world.writes == []


def test_a_pause_does_not_stop_a_launch():
    world = World(b.pool(annotations={"nodeops.karpenter/paused": "true"}), wanted())
    assert to_launch(world.run("launch", **POOL)) == ["a"]


def test_records_a_launch_once_and_ends_the_attempt():
    world = World(wanted())
    world.run("launch", **POOL)
    assert done(world.outcome("launch", launched={" UID-a ": " metal://1\n"}, **POOL)) == {"a": "launched"}
    assert (provider_id(world), verdict(world.claim("a"), "Launched")) == ("metal://1", ("True", "Launched"))
    assert attempt(world).keys() == {"started", "ended"}
    assert done(world.outcome("launch", launched={"uid-a": "metal://1"}, **POOL)) == {}


def test_records_the_latest_failure_and_tries_again_in_the_next_run():
    world = World(wanted())
    for message in ("no power", "no disk"):
        assert to_launch(world.run("launch", **POOL)) == ["a"]
        assert "ended" not in attempt(world)
        assert to_launch(world.run("launch", launch_errors={"uid-a": message}, **POOL)) == []
        assert verdict(world.claim("a"), "Launched") == ("Unknown", "LaunchFailed")
        assert conditions(world.claim("a"))["Launched"]["message"] == message
        assert "ended" in attempt(world)


def test_a_failure_does_not_undo_the_launch_of_a_faster_pass():
    world = World(b.claim("a"))
    world.run("launch", launch_errors={"uid-a": "too slow"}, **POOL)
    assert world.writes == []


def test_a_provider_id_is_never_overwritten():
    world = World(b.claim("a"))
    assert errors(world.outcome("launch", launched={"uid-a": "metal://2"}, **POOL)) == {"a": "ProviderIDAlreadySet"}
    assert world.writes == []


@pytest.mark.parametrize("holder", [{}, {"deleting": True}, {"pool": "other"}])
def test_a_provider_id_is_not_given_to_a_second_claim(holder):
    world = World(wanted(), b.claim("first", **holder))
    outcome = world.outcome("launch", launched={"uid-a": b.provider_id("first")}, **POOL)
    assert (errors(outcome), provider_id(world)) == ({"a": "ProviderIDInUse"}, None)


def test_of_two_claims_reported_with_one_provider_id_only_the_first_gets_it():
    world = World(wanted("a"), wanted("b"))
    outcome = world.outcome("launch", launched={"uid-a": "metal://1", "uid-b": "metal://1"}, **POOL)
    assert errors(outcome) == {"b": "ProviderIDInUse"}
    assert (provider_id(world, "a"), provider_id(world, "b")) == ("metal://1", None)


def test_takes_its_write_back_if_another_pass_gave_out_the_same_id_meanwhile():
    world = World(wanted())
    world.once_before(lambda request: request.verb == "patch", lambda: world.add(b.claim("rival")))
    outcome = world.outcome("launch", launched={"uid-a": b.provider_id("rival")}, **POOL)
    assert (errors(outcome), provider_id(world)) == ({"a": "ProviderIDInUse"}, None)
    assert verdict(world.claim("a"), "Launched") == ("Unknown", "LaunchFailed")


@pytest.mark.parametrize("value", ["", None, "two words", ["metal://1"], "x" * 2000])
def test_refuses_what_is_not_a_provider_id(value):
    with pytest.raises(InvalidOption, match="is not a provider ID"):
        World().run("launch", launched={"uid-a": value}, **POOL)


def test_refuses_a_launch_that_both_succeeded_and_failed():
    with pytest.raises(InvalidOption, match="is in launched too"):
        World().run("launch", launched={"uid-a": "metal://1"}, launch_errors={"uid-a": "no"}, **POOL)


def test_warns_of_a_result_for_a_claim_that_is_not_selected():
    world = World(b.pool(), wanted(pool="other"))
    plan = world.run("launch", launched={"uid-a": "metal://1"}, **POOL)
    assert (warned(plan), plan.returned["to_terminate"], world.writes) == (["uid-a"], [], [])


def test_records_the_launch_of_a_claim_that_was_deleted_meanwhile():
    world = World(wanted(deleting=True, finalizers=[FINALIZER]))
    assert world.run("launch", launched={"uid-a": "metal://1"}, **POOL).returned["to_terminate"] == []
    assert provider_id(world) == "metal://1"


@pytest.mark.parametrize(
    ("report", "known_id"),
    [({"launched": {"uid-a": "metal://1"}}, "metal://1"), ({"launch_errors": {"uid-a": ""}}, None)],
)
@pytest.mark.parametrize("is_gone", [True, False])
def test_a_machine_whose_claim_went_or_was_handed_over_is_to_be_terminated(report, known_id, is_gone):
    handed_over = b.claim(
        "a", b.condition("InstanceTerminating"), launched=False, deleting=True, finalizers=[FINALIZER]
    )
    plan = World([] if is_gone else handed_over).run("launch", names=["a"], uids=["uid-a"], **report)
    assert plan.returned["to_terminate"] == [{"uid": "uid-a", "provider_id": known_id}]
    assert warned(plan) == [known_id or "uid-a"]


def test_a_machine_that_another_claim_has_by_now_is_not_terminated():
    plan = World(b.claim("b")).run("launch", launched={"uid-a": b.provider_id("b")}, **POOL)
    assert plan.returned["to_terminate"] == []


@pytest.mark.parametrize("report", [{"launched": {"uid-a": b.provider_id("a")}}, {"launch_errors": {"uid-a": "no"}}])
@pytest.mark.parametrize("deleting", [False, True])
def test_a_machine_that_registered_before_its_claim_went_is_left_to_be_drained(report, deleting):
    node = b.node("a", finalizers=[FINALIZER], owners=[b.owner("NodeClaim", "a")], deleting=deleting)
    assert World(node).run("launch", **report, **POOL).returned["to_terminate"] == []


@pytest.mark.parametrize("report", [{}, {"launched": {"uid-a": "metal://1"}}, {"launch_errors": {"uid-a": "no"}}])
@pytest.mark.parametrize("minutes_ago", [0, 600])
def test_writes_nothing_while_karpenter_has_a_lease_even_a_lapsed_one(report, minutes_ago):
    world = World(wanted(), b.karpenter_lease(minutes_ago))
    plan = world.run("launch", **report, **POOL)
    assert (waiting(plan), to_launch(plan), world.writes) == ({"a": "KarpenterIsRunning"}, [], [])


def test_leases_that_cannot_be_read_are_an_error():
    world = World(wanted())
    world.refuse(lambda request: request.plural == "leases")
    with pytest.raises(Failure, match="Cannot tell whether Karpenter is running"):
        world.run("launch", **POOL)
    assert world.writes == []


def test_controlled_classes_take_the_place_of_the_lease():
    def of(group, kind):
        return {"group": group, "kind": kind, "name": "default"}

    world = World(
        wanted("ec2"),
        wanted("auto", node_class=of("eks.amazonaws.com", "NodeClass")),
        wanted("metal", node_class=of("example.com", "Metal")),
        b.karpenter_lease(),
    )
    plan = world.run("launch", controlled_node_classes=["EC2NodeClass"], **POOL)
    assert (to_launch(plan), waiting(plan).keys()) == (["metal"], {"ec2", "auto"})


def test_the_registration_ttl_starts_when_the_claim_is_launched():
    world = World(wanted(age=60))
    world.run("launch", **POOL)
    world.pass_time(hours=2)
    world.run("liveness")
    world.run("launch", launched={"uid-a": "metal://1"}, **POOL)
    world.pass_time(minutes=14)
    world.run("liveness")
    assert world.deleting() == []
    world.pass_time(minutes=2)
    world.run("liveness")
    assert world.deleting() == ["a"]


def test_launch_ttl_runs_on_through_failed_attempts():
    world = World(wanted(age=0))
    for deleting in ([], ["a"]):
        world.run("launch", **POOL)
        world.run("launch", launch_errors={"uid-a": "no power"}, **POOL)
        world.pass_time(minutes=20)
        world.run("liveness", launch_ttl="30m")
        assert world.deleting() == deleting
