import json
from datetime import timedelta

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..looks import annotations, labels, taint_keys, verdict
from ..sandbox import builders as b
from .world import NOW, World, actions, waiting, warned

FINALIZER = "karpenter.sh/termination"
DEADLINE = "karpenter.sh/nodeclaim-termination-timestamp"
PAUSED = {"nodeops.karpenter/paused": "true"}
POOL = {"node_pools": ["default"]}
METAL = {"group": "example.com", "kind": "Metal", "name": "default"}
CRITICAL = {"priorityClassName": "system-node-critical"}
TOLERATES = {"tolerations": [{"operator": "Exists"}]}


def machine(name="a", **fields):
    ours = {"claim_finalizers": [FINALIZER], "finalizers": [FINALIZER], "owners": [b.owner("NodeClaim", name)]}
    return b.running(name, **(ours | fields))


def leaving(name="a", **fields):
    """Its claim was deleted just now."""
    return machine(name, claim_deleting=True, **fields)


def with_id_of(name, obj):
    obj["status" if obj["kind"] == "NodeClaim" else "spec"]["providerID"] = b.provider_id(name)
    return obj


def run(world, **options):
    return world.run("termination", **(POOL | options))


def settle(world, **options):
    """Two runs, with time for the scheduler between them."""
    run(world, **options)
    world.pass_time(seconds=5)
    return run(world, **options)


def handed_over(plan):
    return [entry["uid"] for entry in plan.returned["to_terminate"]]


def evictions(world):
    return [request.name for request in world.writes if request.is_eviction]


def pod_deletions(world):
    deletes = [request for request in world.writes if (request.verb, request.plural) == ("delete", "pods")]
    return [(request.name, request.body["gracePeriodSeconds"]) for request in deletes]


def test_needs_a_selection():
    with pytest.raises(Failure, match="no selection"):
        World().run("termination")


def test_adds_the_finalizer_to_selected_claims_that_stay_and_reads_no_pods():
    world = World(b.running("a"), b.running("b", pool="other"), b.claim("c", deleting=True, finalizers=["x/y"]))
    run(world)
    assert [request.name for request in world.writes] == ["a"]
    assert world.claim("a")["metadata"]["finalizers"] == [FINALIZER]
    assert [read for read in world.reads if read.startswith("pods")] == []


def test_closes_the_node_before_it_evicts_a_pod_by_uid():
    world = World(leaving(), b.pod("web", "a"))
    assert waiting(run(world)) == {"a": "Draining"}
    assert world.writes[0].plural == "nodes"
    assert taint_keys(world.node("a")) == [b.DISRUPTED]
    assert labels(world.node("a"))["node.kubernetes.io/exclude-from-external-load-balancers"] == "karpenter"
    assert verdict(world.claim("a"), "Drained") == ("Unknown", "Draining")
    [eviction] = [request.body for request in world.writes if request.is_eviction]
    assert eviction["deleteOptions"]["preconditions"] == {"uid": "uid-web"}


def test_evicts_nothing_from_a_node_that_it_could_not_taint():
    world = World(leaving(), b.pod("web", "a"))
    world.refuse(lambda request: (request.verb, request.plural) == ("patch", "nodes"))
    outcome = world.outcome("termination", **POOL)
    assert outcome.errors
    assert (evictions(world), handed_over(outcome.last_plan)) == ([], [])


@pytest.mark.parametrize("finalizers", [{}, {"claim_finalizers": []}, {"claim_finalizers": [], "finalizers": ["x/y"]}])
def test_deleting_the_node_deletes_its_claim_which_stays_until_the_release(finalizers):
    world = World(machine(deleting=True, **finalizers))
    assert handed_over(settle(world)) == ["uid-a"]
    assert world.deleting() == ["a"]


def test_an_empty_node_is_handed_over_only_once_the_scheduler_has_seen_the_taint():
    addresses = [{"type": "InternalIP", "address": "192.0.2.1"}]
    world = World(leaving(status={"addresses": addresses}))
    run(world)
    world.pass_time(seconds=4)
    assert handed_over(run(world)) == []
    world.pass_time(seconds=1)
    plan = run(world)
    assert plan.returned["to_terminate"] == [
        {
            "node_claim": "a",
            "uid": "uid-a",
            "node": "node-a",
            "node_pool": "default",
            "provider_id": b.provider_id("a"),
            "addresses": addresses,
            "host": None,
            "reason": "Deleted",
        }
    ]
    assert waiting(plan) == {"a": "AwaitingTermination"}
    for type_ in ("Drained", "VolumesDetached", "InstanceTerminating"):
        assert verdict(world.claim("a"), type_)[0] == "True"
    written = len(world.writes)
    assert handed_over(run(world)) == ["uid-a"]
    assert len(world.writes) == written


def test_each_tier_is_gone_before_the_next_is_evicted():
    world = World(
        leaving(),
        b.pod("1-critical-daemon", "a", owned_by="DaemonSet", **CRITICAL),
        b.pod("2-critical", "a", priorityClassName="system-cluster-critical"),
        b.pod("3-daemon", "a", owned_by="DaemonSet"),
        b.pod("4-ordinary", "a"),
    )
    for name in ("4-ordinary", "3-daemon", "2-critical", "1-critical-daemon"):
        assert handed_over(settle(world)) == []
        assert world.deleting("Pod") == [name]
        world.remove("Pod", name)
    assert handed_over(run(world)) == ["uid-a"]


@pytest.mark.parametrize(
    "fields",
    [
        {"owned_by": "Node"},
        TOLERATES,
        {"tolerations": [{"key": b.DISRUPTED, "operator": "Exists"}], "owned_by": "DaemonSet"},
        {"phase": "Succeeded"},
        {"phase": "Failed", "protected": "true"},
    ],
)
def test_a_static_tolerating_or_finished_pod_is_neither_evicted_nor_waited_for(fields):
    world = World(leaving(claim_annotations={DEADLINE: b.ago(1)}), b.pod("p", "a", **fields))
    assert handed_over(settle(world)) == ["uid-a"]
    assert world.deleting("Pod") == []


def test_a_terminating_pod_is_waited_for_until_a_minute_past_its_grace_period():
    world = World(leaving(), b.pod("slow", "a"))
    run(world)
    world.pass_time(seconds=90)
    assert handed_over(run(world)) == []
    world.pass_time(seconds=1)
    assert handed_over(run(world)) == ["uid-a"]
    assert evictions(world) == ["slow"]


def test_a_protected_pod_holds_the_machine_and_the_later_tiers():
    world = World(leaving(), b.pod("job", "a", protected="true"), b.pod("dns", "a", **CRITICAL))
    run(world)
    world.pass_time(days=30)
    [entry] = run(world).waiting
    assert "pod default/job is do-not-disrupt" in entry.message
    assert entry.details["objects"] == ["Pod/default/job", "Pod/default/dns"]
    assert world.deleting("Pod") == []


def test_a_protection_that_has_run_out_holds_nothing():
    world = World(leaving(), b.pod("job", "a", protected="10m", status={"startTime": b.ago(9)}))
    run(world)
    assert evictions(world) == []
    world.pass_time(minutes=2)
    run(world)
    assert evictions(world) == ["job"]


def test_a_refusal_is_no_error_is_not_retried_and_names_the_pdb():
    world = World(leaving(), b.pod("db", "a", labels={"app": "db"}), b.pdb("db", {"app": "db"}), b.pod("web", "a"))
    [entry] = run(world).waiting
    assert evictions(world) == ["db", "web"]
    assert entry.details["objects"][:2] == ["PodDisruptionBudget/default/db", "Pod/default/db"]
    assert world.now == NOW


def test_wait_tries_a_refused_eviction_again_and_ends_on_time():
    world = World(leaving(), b.pod("db", "a", labels={"app": "db"}), b.pdb("db", {"app": "db"}))
    assert waiting(run(world, wait="10s")) == {"a": "Draining"}
    assert world.now == NOW + timedelta(seconds=10)
    assert evictions(world) == ["db"] * 5


def test_wait_ends_as_soon_as_no_machine_is_draining():
    world = World(leaving())
    assert handed_over(run(world, wait="1h")) == ["uid-a"]
    assert world.now == NOW + timedelta(seconds=5)


def test_a_pod_is_deleted_past_its_pdb_and_protection_in_time_to_use_its_grace_period():
    world = World(
        leaving(claim_spec={"terminationGracePeriod": "10m"}),
        b.pod("job", "a", protected="true", terminationGracePeriodSeconds=120),
        b.pod("db", "a", labels={"app": "db"}, **CRITICAL),
        b.pdb("db", {"app": "db"}),
    )
    run(world)
    assert annotations(world.claim("a"))[DEADLINE] == b.ago(-10)
    for seconds, deleted in ((479, []), (1, [("job", 120)]), (100, [("job", 120), ("db", 20)])):
        world.pass_time(seconds=seconds)
        run(world)
        assert pod_deletions(world) == deleted


@pytest.mark.parametrize("minutes_ago", [0, 1, 600])
def test_no_pod_is_deleted_with_a_grace_period_of_zero(minutes_ago):
    world = World(
        leaving(claim_annotations={DEADLINE: b.ago(minutes_ago)}),
        b.pod("job", "a", protected="true", terminationGracePeriodSeconds=0),
    )
    settle(world)
    assert pod_deletions(world) == [("job", 1)]


def test_a_terminating_pod_that_would_outlast_a_new_deadline_is_deleted_again():
    world = World(leaving(), b.pod("slow", "a", terminationGracePeriodSeconds=3600))
    run(world)
    world.claim("a")["metadata"]["annotations"] = {DEADLINE: b.ago(-1)}
    settle(world)
    assert pod_deletions(world) == [("slow", 60)]


def test_a_deadline_that_is_already_set_is_kept():
    world = World(leaving(claim_spec={"terminationGracePeriod": "1h"}, claim_annotations={DEADLINE: b.ago(-5)}))
    run(world)
    assert annotations(world.claim("a"))[DEADLINE] == b.ago(-5)


def test_waits_for_its_own_volumes_and_names_them():
    world = World(leaving(), b.volume_attachment("here", "a", "pv-1"), b.volume_attachment("there", "b", "pv-2"))
    [entry] = settle(world).waiting
    assert (entry.reason, entry.details["objects"]) == (
        "AwaitingVolumeDetachment",
        ["VolumeAttachment/here", "PersistentVolume/pv-1"],
    )
    assert verdict(world.claim("a"), "VolumesDetached") == ("Unknown", "AwaitingVolumeDetachment")
    world.remove("VolumeAttachment", "here")
    assert handed_over(run(world)) == ["uid-a"]


def test_the_volume_of_a_pod_that_stays_is_not_waited_for():
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    world = World(
        leaving(),
        b.pod("agent", "a", volumes=volumes, **TOLERATES),
        b.volume_claim("data", volumeName="pv-1"),
        b.volume_attachment("here", "a", "pv-1"),
    )
    assert handed_over(settle(world)) == ["uid-a"]


def test_the_deadline_ends_the_wait_for_volumes():
    world = World(leaving(claim_spec={"terminationGracePeriod": "1m"}), b.volume_attachment("here", "a", "pv-1"))
    assert handed_over(settle(world)) == []
    world.pass_time(minutes=1)
    assert handed_over(run(world)) == ["uid-a"]
    assert verdict(world.claim("a"), "VolumesDetached") == ("False", "TerminationGracePeriodElapsed")


def test_releases_the_node_and_then_the_claim_and_leaves_other_finalizers():
    both = [FINALIZER, "example.com/backup"]
    world = World(leaving(finalizers=both, claim_finalizers=both))
    settle(world)
    run(world, terminated=["uid-a"])
    order = [(request.verb, request.plural) for request in world.fleet_writes[-3:]]
    assert order == [("delete", "nodes"), ("patch", "nodes"), ("patch", "nodeclaims")]
    for obj in (world.node("a"), world.claim("a")):
        assert obj["metadata"]["finalizers"] == ["example.com/backup"]
    assert (handed_over(run(world)), run(world).waiting) == ([], [])


@pytest.mark.parametrize(
    "objects",
    [
        machine,
        lambda: [*leaving(), b.pod("job", "a", protected="true")],
        lambda: [*leaving(), b.volume_attachment("here", "a", "pv-1")],
    ],
    ids=["staying", "draining", "detaching"],
)
def test_terminated_releases_no_machine_that_has_not_been_drained(objects):
    world = World(objects())
    settle(world, terminated=["uid-a"])
    assert world.claim("a")
    assert world.deleting("Node") == []


def test_a_pod_that_arrives_after_the_handover_takes_it_back():
    world = World(leaving())
    settle(world)
    world.add(b.pod("late", "a"))
    assert handed_over(run(world)) == []
    assert evictions(world) == ["late"]


def test_uids_narrow_a_run_to_those_machines():
    world = World(leaving("a"), leaving("b"), b.running("c"))
    assert handed_over(settle(world, uids=["uid-b"])) == ["uid-b"]
    assert {request.name for request in world.writes} == {"b", "node-b"}


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_machine_selected_by_its_nodes_name_is_released_even_if_a_run_is_killed(writes):
    world = World(leaving())
    settle(world)
    world.kill_after(writes)
    assert world.survive("termination", names=["node-a"], terminated=["uid-a"])
    world.run("termination", names=["node-a"], terminated=["uid-a"])
    assert (world.claim("a"), world.node("a")) == (None, None)


def test_a_machine_that_never_registered_is_released_by_its_nodes_name():
    world = World(b.joined("a", deleting=True, finalizers=[FINALIZER]))
    world.run("termination", names=["node-a"], terminated=["uid-a"], wait="1m")
    assert (world.claim("a"), world.node("a")) == (None, None)


def test_a_claim_with_no_node_is_handed_over_at_once_even_with_no_provider_id():
    world = World(b.claim("a", launched=False, deleting=True, finalizers=[FINALIZER]))
    [entry] = run(world).returned["to_terminate"]
    assert (entry["uid"], entry["provider_id"], entry["node"], entry["addresses"]) == ("uid-a", None, None, [])


@pytest.mark.parametrize(
    ("attempt", "options", "reason"),
    [
        ({"started": 29}, {}, "LaunchInProgress"),
        ({"started": 29}, {"terminated": ["uid-a"]}, "LaunchInProgress"),
        ({"started": 30}, {}, "AwaitingTermination"),
        ({"started": 30}, {"launch_timeout": "1d"}, "LaunchInProgress"),
        ({"started": 2, "ended": 1}, {}, "AwaitingTermination"),
    ],
)
def test_an_open_launch_is_waited_for_until_launch_timeout(attempt, options, reason):
    mark = {"nodeops.karpenter/launch": json.dumps({key: b.ago(minutes) for key, minutes in attempt.items()})}
    world = World(b.claim("a", launched=False, deleting=True, finalizers=[FINALIZER], annotations=mark))
    assert waiting(run(world, **options)) == {"a": reason}


@pytest.mark.parametrize(("owners", "uid"), [([b.owner("NodeClaim", "a")], "uid-a"), ([], "uid-node-a")])
def test_a_node_with_no_claim_goes_by_its_owners_uid_or_else_its_own(owners, uid):
    _claim, node = machine(deleting=True, owners=owners)
    world = World(node, b.pod("web", "a"))
    assert waiting(settle(world)) == {"node-a": "Draining"}
    world.remove("Pod", "web")
    assert handed_over(run(world)) == [uid]
    run(world, terminated=[uid])
    assert world.node("a") is None


def test_a_node_with_no_claim_that_is_not_being_deleted_is_left_alone():
    world = World(machine()[1])
    assert (handed_over(settle(world)), world.writes) == ([], [])


def test_every_node_of_a_claim_is_drained_before_the_handover():
    world = World(leaving(), b.node("a", name="node-twin"), b.pod("web", "twin"))
    assert handed_over(settle(world)) == []
    assert world.tainted() == ["a", "twin"]
    world.remove("Pod", "web")
    assert handed_over(run(world)) == ["uid-a"]
    run(world, terminated=["uid-a"])
    assert world.all("Node") == []


def test_deleting_the_old_node_of_a_renamed_server_keeps_the_machine():
    world = World(machine(deleting=True), b.node("a", name="node-renamed"))
    assert handed_over(settle(world)) == []
    assert (world.node("a"), world.deleting(), world.tainted()) == (None, [], [])


def test_a_stale_claim_is_released_without_touching_the_machine_that_has_its_provider_id():
    stale = with_id_of("a", b.claim("stale", deleting=True, finalizers=[FINALIZER]))
    world = World(stale, machine("a", pool="other"), b.pod("web", "a"))
    plan = run(world)
    assert (handed_over(plan), warned(plan), world.claim("stale")) == ([], ["stale"], None)
    assert {request.name for request in world.fleet_writes} == {"stale"}


def test_a_stale_node_neither_deletes_nor_terminates_the_claim_that_has_its_server_now():
    _claim, node = machine(deleting=True)
    world = World(node, with_id_of("a", b.claim("new", age=0, finalizers=[FINALIZER])))
    plan = settle(world)
    assert (handed_over(plan), warned(plan), world.node("a"), world.deleting()) == ([], ["node-a"], None, [])


def test_a_stale_node_does_not_terminate_a_server_that_has_joined_again_with_no_claim():
    world = World(machine(deleting=True)[1], b.node("a", name="node-again"))
    assert handed_over(settle(world)) == []
    assert (world.node("a"), world.tainted()) == (None, [])


def test_two_leaving_claims_of_one_server_both_wait_for_its_drain():
    twin = with_id_of("a", b.claim("twin", deleting=True, finalizers=[FINALIZER]))
    world = World(twin, leaving(), b.pod("job", "a", protected="true"))
    assert waiting(settle(world)) == {"a": "Draining", "twin": "ProviderIDInUse"}
    world.remove("Pod", "job")
    assert sorted(handed_over(run(world))) == ["uid-a", "uid-twin"]


def test_a_paused_machine_is_not_terminated_through_another_claim_of_its_server():
    held = b.claim("a", pool="held", deleting=True, finalizers=[FINALIZER])
    twin = with_id_of("a", b.claim("twin", deleting=True, finalizers=[FINALIZER]))
    assert waiting(run(World(b.pool("held", annotations=PAUSED), held, twin))) == {"twin": "ProviderIDInUse"}


@pytest.mark.parametrize("deleted", [{"claim_deleting": True}, {"deleting": True}])
def test_a_pause_stops_every_write_even_past_the_deadline(deleted):
    world = World(
        b.pool(annotations=PAUSED), machine(claim_annotations={DEADLINE: b.ago(5)}, **deleted), b.pod("web", "a")
    )
    assert (waiting(run(world, wait="1m")), world.fleet_writes, world.now) == ({"a": "Paused"}, [], NOW)


def test_a_pause_takes_back_a_handover():
    world = World(leaving())
    assert handed_over(settle(world)) == ["uid-a"]
    world.add(b.pool(annotations=PAUSED))
    assert handed_over(run(world)) == []


def test_a_pause_that_begins_during_the_wait_stops_the_drain():
    world = World(leaving(), b.pod("web", "a"), b.pod("dns", "a", **CRITICAL))
    world.once_before(lambda request: request.is_eviction, lambda: world.add(b.pool(annotations=PAUSED)))
    assert waiting(run(world, wait="1h")) == {"a": "Paused"}
    assert evictions(world) == ["web"]


@pytest.mark.parametrize("minutes_ago", [0, 600])
def test_writes_nothing_while_karpenter_has_a_lease_even_a_lapsed_one(minutes_ago):
    world = World(b.karpenter_lease(minutes_ago), leaving("a"), b.running("b"), machine("c", deleting=True)[1])
    plan = settle(world, terminated=["uid-a", "uid-c"])
    assert waiting(plan) == dict.fromkeys(["a", "b", "node-c"], "KarpenterIsRunning")
    assert (handed_over(plan), world.writes) == ([], [])


def test_leases_that_cannot_be_read_are_an_error():
    world = World(leaving())
    world.refuse(lambda request: request.plural == "leases")
    with pytest.raises(Failure, match="Cannot tell whether Karpenter is running"):
        run(world)
    assert world.writes == []


def test_serves_its_own_class_beside_a_controlled_one():
    orphan = machine("orphan", deleting=True, labels={"karpenter.k8s.aws/ec2nodeclass": "default"})[1]
    world = World(b.karpenter_lease(), leaving("ec2"), orphan, leaving("metal", node_class=METAL))
    assert handed_over(settle(world, controlled_node_classes=["EC2NodeClass"])) == ["uid-metal"]
    assert {request.name for request in world.writes} == {"metal", "node-metal"}


def test_the_old_node_of_a_controlled_claim_is_left_to_the_controller():
    world = World(machine(deleting=True), b.node("a", name="node-renamed"))
    plan = run(world, controlled_node_classes=["EC2NodeClass"])
    assert (waiting(plan), world.writes) == ({"node-a": "KarpenterIsRunning"}, [])


def test_a_check_run_says_what_would_go_and_neither_writes_nor_waits():
    world = World(leaving(), b.pod("web", "a"), b.pod("db", "a", labels={"app": "db"}), b.pdb("db", {"app": "db"}))
    assert actions(world.plan("termination", wait="1h", **POOL)) == {"a": "closed", "default/web": "evicted"}
    assert (world.writes, world.now) == ([], NOW)


def test_says_how_long_each_pool_has_had_a_machine_leaving():
    world = World(leaving("a"), leaving("b"), machine("c"))
    world.pass_time(minutes=3)
    assert run(world).returned["leaving"] == [{"node_pool": "default", "count": 2, "seconds": 180}]
