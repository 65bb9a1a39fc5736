"""Why is this node still here?"""

import json

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Forbidden

from ..sandbox import builders as b
from .world import World

FINALIZER = "karpenter.sh/termination"
NIGHT = {"nodes": "0", "schedule": "0 8 * * *", "duration": "12h"}


def drifted():
    return b.condition("Drifted", reason="AMIDrift", minutes_ago=30)


def consolidatable():
    return b.condition("Consolidatable", minutes_ago=5)


def leaving(*conditions, **fields):
    return b.running("a", *conditions, claim_deleting=True, claim_finalizers=[FINALIZER], **fields)


def described(*objects, **options):
    nodes = World(*objects).plan("node_info", **options).returned["nodes"]
    return next(node for node in nodes if node["name"] in ("a", "node-a"))


def verdict(*objects):
    return described(*objects, fields=["verdict"])["verdict"]


def gist(*objects):
    found = verdict(*objects)
    return found["reason"], found["objects"]


def test_a_leaving_node_names_its_pods_what_holds_each_and_the_deadline_and_never_a_budget():
    pods = [
        b.pod("db", "a", labels={"app": "db"}),
        b.pod("job", "a", protected="true"),
        b.pod("bye", "a", deleting=True),
    ]
    stays = [b.pod("static", "a", owned_by="Node"), b.pod("agent", "a", tolerations=[{"operator": "Exists"}])]
    machine = leaving(claim_spec={"terminationGracePeriod": "1h"})
    found = verdict(b.pool("default", "0"), machine, pods, stays, b.pdb("db", {"app": "db"}))
    assert (found["reason"], found["since"], found["until"]) == ("Draining", b.ago(0), b.ago(-60))
    assert found["objects"] == [
        "PodDisruptionBudget/default/db",
        "Pod/default/db",
        "Pod/default/job",
        "Pod/default/bye",
    ]
    for cause in ("is held by PDB default/db", "default/job is do-not-disrupt", "default/bye is terminating"):
        assert cause in found["message"]


@pytest.mark.parametrize("minutes", [0, 60])
def test_a_pod_with_its_own_finalizer_is_named(minutes):
    pod = b.pod("p", "a")
    pod["metadata"] |= {"deletionTimestamp": b.ago(minutes), "finalizers": ["example.com/backup"]}
    found = verdict(b.pool("default", "0"), leaving(), pod)
    assert (found["reason"], found["objects"]) == ("Draining", ["Pod/default/p"])
    assert "example.com/backup" in found["message"]


def test_a_leftover_attachment_is_named_unless_a_pod_that_stays_uses_it():
    mount = [{"name": "v", "persistentVolumeClaim": {"claimName": "logs"}}]
    objects = [
        *leaving(),
        b.volume_attachment("of-data", "a", "data"),
        b.volume_attachment("of-logs", "a", "logs"),
        b.volume_attachment("elsewhere", "b", "other"),
        b.volume_claim("logs", volumeName="logs"),
        b.pod("agent", "a", tolerations=[{"operator": "Exists"}], volumes=mount),
    ]
    assert gist(objects) == ("AwaitingVolumeDetachment", ["VolumeAttachment/of-data", "PersistentVolume/data"])


def test_a_drained_node_names_its_finalizers():
    assert gist(leaving()) == ("AwaitingTermination", [f"Finalizer/{FINALIZER}"])
    assert gist(b.node("a", deleting=True, finalizers=["x.io/y"])) == ("AwaitingTermination", ["Finalizer/x.io/y"])


def test_a_node_with_no_claim_and_a_claim_that_lost_its_node():
    assert gist(b.node("a")) == ("NotManaged", [])
    found = verdict(b.running("a", b.condition("NodeReady", "Unknown", "NodeNotFound", 7))[0])
    assert (found["reason"], found["since"]) == ("NodeLost", b.ago(7))


def test_a_starting_node_names_its_stage_and_the_end_of_its_ttl():
    found = verdict(b.overdue("a", 5))
    assert (found["reason"], found["message"], found["until"]) == (
        "Starting",
        "It is not yet Registered (NodeNotFound)",
        b.ago(-10),
    )
    assert verdict(b.registered("a"))["message"] == "It is not yet Initialized"


def test_a_blocked_node_names_each_blocker_and_their_end():
    timed = b.pod("p", "a", protected="1h", status={"startTime": b.ago(20)})
    assert verdict(b.pool(), b.running("a", drifted()), timed)["until"] == b.ago(-40)
    found = verdict(b.pool(), b.running("a", annotations={b.DO_NOT_DISRUPT: "true"}), timed)
    assert (found["reason"], found["objects"], found["until"]) == ("Blocked", ["Node/node-a", "Pod/default/p"], None)
    assert gist(b.running("a", drifted())) == ("Blocked", ["NodePool/default"])


def test_karpenter_does_not_heed_pods_for_drift_with_a_grace_period_nor_the_schedulers_nomination():
    graceful = {"claim_spec": {"terminationGracePeriod": "1h"}}
    protected = b.pod("p", "a", protected="true")
    assert gist(b.pool(), b.running("a", drifted(), **graceful), protected)[0] == "Eligible"
    assert gist(b.pool(), b.running("a", consolidatable(), **graceful), protected)[0] == "Blocked"
    nominee = b.pod("next", None, phase="Pending", status={"nominatedNodeName": "node-a"})
    assert gist(b.pool(), b.running("a", drifted()), nominee)[0] == "Eligible"


@pytest.mark.parametrize(
    ("spec", "setting"),
    [
        ({"replicas": 1}, "replicas: 1"),
        ({"disruption": {"consolidateAfter": "Never"}}, "consolidateAfter: Never"),
        ({"disruption": {"consolidationPolicy": "WhenEmpty"}}, "WhenEmpty"),
    ],
)
def test_a_pool_that_does_not_consolidate_names_the_setting_unless_the_node_has_drifted(spec, setting):
    found = verdict(b.pool(**spec), b.running("a", consolidatable()), b.pod("p", "a"))
    assert (found["reason"], setting in found["message"]) == ("ConsolidationDisabled", True)
    assert gist(b.pool(**spec), b.running("a", drifted()), b.pod("p", "a"))[0] == "Eligible"


def test_a_node_with_only_daemons_is_empty():
    pool, daemon = b.pool(disruption={"consolidationPolicy": "WhenEmpty"}), b.pod("p", "a", owned_by="DaemonSet")
    assert "as Empty" in verdict(pool, b.running("a", consolidatable()), daemon)["message"]
    assert gist(pool, b.running("a"), daemon)[0] == "InUse"


@pytest.mark.parametrize("closed", ["Drifted", "Empty", "Underutilized"])
@pytest.mark.parametrize("own", ["Drifted", "Empty", "Underutilized"])
def test_only_the_budget_for_its_own_reason_is_blamed(own, closed):
    machine = b.running("a", drifted() if own == "Drifted" else consolidatable())
    pods = [] if own == "Empty" else [b.pod("p", "a")]
    expected = ("HeldByBudget", ["NodePool/default"]) if own == closed else ("Eligible", [])
    assert gist(b.pool("default", {"nodes": "0", "reasons": [closed]}), machine, pods) == expected


def test_a_drifted_node_that_is_empty_goes_as_empty():
    pool = b.pool("default", {"nodes": "0", "reasons": ["Drifted"]})
    assert gist(pool, b.running("a", drifted(), consolidatable()))[0] == "Eligible"


def test_a_budget_says_when_it_opens_if_it_ever_does():
    assert verdict(b.pool("default", NIGHT), b.running("a", drifted()))["until"] == "2026-03-04T20:00:00Z"
    assert verdict(b.pool("default", NIGHT, "0"), b.running("a", drifted()))["until"] is None


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (lambda: b.tainted("b"), "Eligible"),
        (lambda: b.tainted("b", key="example.com/drain"), "Eligible"),
        (lambda: b.running("b", ready="False"), "HeldByBudget"),
        (lambda: b.running("b", claim_deleting=True), "HeldByBudget"),
        (lambda: b.running("b", taints=[b.taint(b.DISRUPTED)]), "HeldByBudget"),
    ],
    ids=["our taint", "our own key", "not ready", "deleting", "karpenter's taint"],
)
def test_budgets_are_counted_as_karpenter_counts_them(other, expected):
    assert gist(b.pool("default", "1"), b.running("a", drifted()), other())[0] == expected


def test_a_node_that_karpenter_has_taken_is_not_held_by_the_budget_that_it_spends():
    assert gist(b.pool("default", "1"), b.running("a", drifted(), taints=[b.taint(b.DISRUPTED)]))[0] == "Eligible"


@pytest.mark.parametrize(
    ("limit", "expected"), [("2", "NoRoomForReplacement"), (2, "NoRoomForReplacement"), ("3", "Eligible")]
)
def test_a_static_pool_at_its_limit_has_no_room(limit, expected):
    assert gist(b.pool(replicas=2, limits={"nodes": limit}), b.running("a", drifted()), b.running("b"))[0] == expected


def test_gives_karpenters_latest_event_for_each_reason_and_none_of_a_former_machine():
    events = [
        b.event("Node", "node-a", "Unconsolidatable", "old", 30),
        b.event("NodeClaim", "a", "Unconsolidatable", "Can't replace with a cheaper node", 2),
        b.event("Node", "node-a", "DisruptionBlocked", "earlier", 10),
        b.event("Node", "node-a", "FailedDraining", "a former machine's", 90),
        b.event("Node", "node-b", "DisruptionLaunching", "another's", 1),
    ]
    node = described(b.pool(), b.running("a", consolidatable()), events)
    assert [(event["reason"], event["time"]) for event in node["events"]] == [
        ("Unconsolidatable", b.ago(2)),
        ("DisruptionBlocked", b.ago(10)),
    ]
    assert node["verdict"]["message"].endswith("Unconsolidatable: Can't replace with a cheaper node")


def test_does_without_events_and_attachments_and_warns_once():
    def before(request):
        if request.plural in ("events", "volumeattachments"):
            raise Forbidden("forbidden", 403)

    world = World(b.pool(), leaving(), b.volume_attachment("v", "a", "data"), b.running("b", drifted()))
    world.before = before
    plan = world.plan("node_info", fields=["verdict"])
    assert [node["verdict"]["reason"] for node in plan.returned["nodes"]] == ["AwaitingTermination", "Eligible"]
    (warning,) = plan.warnings
    assert "without events and volumeattachments" in warning
    assert "deploy/kubernetes/verdicts" in warning


def test_the_new_facts_about_a_node():
    labels = {"node.kubernetes.io/instance-type": "m7i.large", "topology.kubernetes.io/zone": "eu-west-1a"}
    claim, node = b.running("a", drifted(), labels=labels, claim_spec={"expireAfter": "2h"})
    node["spec"]["unschedulable"] = True
    pool = b.pool(annotations={"nodeops.karpenter/paused": json.dumps({"reason": "INC-42", "until": b.ago(-5)})})
    found = described(pool, claim, node)
    expected = {
        "created": b.ago(60),
        "expires": b.ago(-60),
        "instance_type": "m7i.large",
        "zone": "eu-west-1a",
        "cordoned": True,
        "drifted": {"reason": "AMIDrift", "since": b.ago(30)},
        "paused": {"reason": "INC-42", "until": b.ago(-5), "cluster": False, "since": None, "by": None},
        "reservation_ended": None,
    }
    assert {name: found[name] for name in expected} == expected


def test_a_due_node_says_what_its_retirement_waits_for():
    window = {"schedule": "0 2 * * sat", "duration": "4h"}
    rules = [{"name": "weekly", "older_than": "30m", "window": window}]
    old = b.running("a", claim_finalizers=[FINALIZER])
    retirement = described(b.pool(), old, retirement_rules=rules)["retirement"]
    assert (retirement["rule"], retirement["reason"], retirement["until"]) == (
        "weekly",
        "OutsideWindow",
        "2026-03-07T02:00:00Z",
    )
    assert "retirement" not in described(b.pool(), b.running("a", age=5), retirement_rules=rules)


def test_equal_verdicts_are_one_sentence_whatever_the_limit():
    since = b.condition("Drifted", reason="AMIDrift", minutes_ago=66 * 60)
    held = [b.running(f"w{number}", since, pool="web", age=9999) for number in range(12)]
    returned = (
        World(b.karpenter_lease(), b.pool("web", NIGHT), b.pool(), *held, b.fleet(2))
        .plan("node_info", limit=1)
        .returned
    )
    assert [group["message"] for group in returned["verdicts"]] == [
        "12 drifted (AMIDrift) for 2d18h, held by the budget of pool web until 20:00 UTC",
        "2 in use",
    ]


def test_the_groups_stay_few_and_still_add_up():
    apps = [{"app": str(number)} for number in range(30)]
    pods = [b.pod(f"p{number}", f"n{number}", labels=app) for number, app in enumerate(apps)]
    groups = World(b.pool(), b.fleet(30), pods, [b.pdb(app["app"], app) for app in apps]).plan("node_info").returned
    assert [group["count"] for group in groups["verdicts"]] == [1, 1, 1, 1, 1, 25]


def test_with_names_only_those_nodes_pods_are_read():
    world = World(b.pool(), b.fleet(3, claim_finalizers=[FINALIZER]))
    world.plan("node_info", names=["n2"], retirement_rules=[{"older_than": "1m", "min_nodes": 0}])
    assert [read for read in world.reads if read.startswith("pods")] == [
        "pods spec.nodeName=node-n2",
        "pods spec.nodeName=",
    ]


def beside_karpenter(*objects):
    return verdict(b.karpenter_lease(), *objects)


def test_a_freeze_that_runs_into_another_ends_with_the_later():
    freezes = [
        {"nodes": "0", "schedule": f"0 {hour} * * *", "duration": length} for hour, length in ((8, "6h"), (13, "9h"))
    ]
    assert beside_karpenter(b.pool("default", *freezes), b.running("a", drifted()))["until"] == "2026-03-04T22:00:00Z"


def test_a_hold_ends_at_the_expiry_if_that_comes_first():
    found = beside_karpenter(b.pool("default", NIGHT), b.running("a", drifted(), claim_spec={"expireAfter": "61m"}))
    assert (found["reason"], found["until"]) == ("HeldByBudget", b.ago(-1))
    assert "It expires at 12:01 UTC" in found["message"]


def test_an_expired_claim_is_overdue_only_where_a_karpenter_enforces_expiry():
    objects = [b.pool(replicas=0), b.running("a", claim_spec={"expireAfter": "1m"})]
    assert beside_karpenter(*objects)["reason"] == "Overdue"
    found = described(*objects)
    assert (found["verdict"]["reason"], found["verdict"]["until"], found["expires"]) == ("InUse", None, None)
    assert "replicas" not in found["verdict"]["message"]


def test_a_drifted_node_that_may_be_consolidated_is_not_held_by_a_budget_for_drift():
    pool = b.pool("default", {"nodes": "0", "reasons": ["Drifted"]})
    assert beside_karpenter(pool, b.running("a", drifted(), consolidatable()))["reason"] == "Eligible"


@pytest.mark.parametrize(("cpu", "reason"), [("3", "NoRoomForReplacement"), ("4", "Eligible")])
def test_the_limit_of_a_pool_that_is_at_it_or_above_it_is_named(cpu, reason):
    found = beside_karpenter(b.pool(limits={"cpu": cpu}), b.running("a", drifted()), b.pod("app", "a"))
    assert (found["reason"], "limits.cpu" in found["message"]) == (reason, True)


@pytest.mark.parametrize(
    "objects",
    [
        lambda: [b.pool(replicas=0), b.running("a")],
        lambda: [b.pool(), b.running("a", taints=[b.taint(b.DISRUPTED)]), b.pod("job", "a", protected="true")],
    ],
    ids=["above replicas", "tainted by Karpenter"],
)
def test_a_node_that_karpenter_is_taking_is_on_its_way_out(objects):
    assert "on its way out" in beside_karpenter(*objects())["message"]


def test_no_setting_is_blamed_for_a_broken_node():
    found = beside_karpenter(b.pool(disruption={"consolidateAfter": "Never"}), b.running("a", ready="False"))
    assert (found["reason"], "consolidateAfter" in found["message"]) == ("NotReady", False)


def test_every_pod_that_a_pdb_holds_is_named():
    pods = [b.pod(f"db-{number}", "a", labels={"app": "db"}) for number in range(4)]
    assert len(gist(b.pool(), b.running("a"), pods, b.pdb("db", {"app": "db"}))[1]) == 5


def test_a_long_freeze_is_told_in_words():
    freeze = {"nodes": "0", "schedule": "0 0 1 3 *", "duration": "480h"}
    found = beside_karpenter(b.pool("default", freeze), b.running("a", drifted()))
    assert "frozen until 21 march" in found["message"].lower()


def test_a_node_in_flight_is_retiring_and_the_history_has_what_left():
    old = {"claim_finalizers": [FINALIZER], "claim_annotations": b.HASHED}
    world = World(b.karpenter_lease(), b.pool(annotations=b.HASHED), b.running("a", **old), b.overdue("late"))
    world.run("retirement", rules=[{"older_than": "1m"}])
    world.run("liveness", ttl="1m")
    found = world.result("node_info")
    assert [node["verdict"]["reason"] for node in found["nodes"]] == ["Retiring"]
    assert ([one["node"] for one in found["in_flight"]], found["karpenter"]) == (["node-a"], "running")
    assert [(line["action"], line["node_claim"]) for line in found["history"]] == [("deleted", "late")]


def test_it_says_what_repair_would_do():
    repair = {"conditions": [{"type": "Ready", "status": "Unknown", "ttl": "15m"}]}
    assert described(b.running("a", ready="Unknown"), repair=repair)["repair"]["reason"] == "WithinTTL"
