"""Ordinary events that must take no machine, on the real server."""

import json
from urllib.parse import urlencode

import pytest

from ..looks import annotations, taint_keys
from ..sandbox import builders as b
from ..sandbox.controllers import running_controllers
from ..sandbox.server import running_cluster
from ..sandbox.waiting import eventually
from .accounts import READER, token_with
from .conftest import CRDS
from .machines import FINALIZER, POOL, serving, uid_of
from .state import by_name
from .test_retirement import DARK, deleting

DEADLINE = "karpenter.sh/nodeclaim-termination-timestamp"
OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"


def with_condition(name, type_="Ready", status="Unknown", minutes=20, **fields):
    conditions = {"Ready": b.condition("Ready"), type_: b.condition(type_, status, minutes_ago=minutes)}
    return b.running(name, claim_finalizers=[FINALIZER], status={"conditions": list(conditions.values())}, **fields)


def waits(result):
    return by_name(result["waiting"], "reason")


def test_claims_that_a_controller_has_are_neither_registered_nor_timed_out(cluster, engine):
    groups = {"kaito": "kaito.sh", "auto": "eks.amazonaws.com"}
    cluster.create([b.overdue(name, node_class=b.NODE_CLASS | {"group": group}) for name, group in groups.items()])
    cluster.create(b.joined("hashed", annotations=b.HASHED), b.overdue("ours"))
    assert waits(engine("registration"))["hashed"] == "KarpenterIsRunning"
    engine("liveness")
    assert cluster.names("NodeClaim") == ["auto", "hashed", "kaito"]
    cluster.create(b.karpenter_lease(minutes_ago=11), b.joined("lapsed"))
    assert waits(engine("registration"))["lapsed"] == "KarpenterIsRunning"


def test_a_claim_that_waited_for_a_pass_is_launched_and_not_deleted(cluster, engine):
    cluster.create(b.overdue("queued", launched=False, pool="metal"))
    engine("liveness", machines=POOL)
    assert len(engine("launch", **POOL)["to_launch"]) == 1


def test_a_claim_whose_running_node_lacks_the_provider_id_is_spared(cluster, engine):
    cluster.create(b.overdue("server-1"), b.node("", name="server-1"))
    assert waits(engine("liveness")) == {"server-1": "NodeLacksProviderID"}


def test_deleting_a_claim_whose_launch_named_a_server_in_use_runs_no_terminate_file(cluster, engine):
    cluster.create(serving("owner"), b.claim("failed", pool="metal", launched=False, age=0))
    engine("launch", **POOL)
    engine("launch", launched={uid_of(cluster, "failed"): b.provider_id("owner")}, **POOL)
    cluster.delete("NodeClaim", "failed")
    result = engine("termination", **POOL)
    assert (result["failed"], result["to_terminate"]) == (True, [])
    assert "NodeClaim failed named the server of NodeClaim owner" in result["msg"]


def test_a_zones_outage_trips_the_breaker_of_the_cluster(cluster, engine):
    cluster.create(*(with_condition(f"p{pool}", pool=f"p{pool}") for pool in range(9)))
    cluster.create(*(b.running(f"p{pool}-{number}", pool=f"p{pool}") for pool in range(3) for number in range(2)))
    assert list(waits(engine("repair", conditions=[DARK])).values()) == ["TooManyUnhealthy"] * 9
    engine("repair", conditions=[DARK], max_unhealthy="100%")
    assert len(deleting(cluster)) == 9


def test_a_node_whose_clock_is_slow_gets_its_whole_time(cluster, engine):
    cluster.create(b.running("a", claim_finalizers=[FINALIZER]))
    engine("ready_condition")
    slow = b.condition("Ready", "False", minutes_ago=120, lastHeartbeatTime=b.ago(120))
    cluster.patch("Node", "node-a", {"status": {"conditions": [slow]}})
    for _ in range(2):
        engine("ready_condition")
        assert waits(engine("repair", conditions=[{"type": "Ready", "status": "False", "ttl": "30m"}])) == {
            "a": "WithinTTL"
        }


def test_repair_leaves_a_node_that_another_owner_has_tainted(cluster, engine):
    cluster.create(b.pool(), with_condition("a"))
    engine("disruption_taint", names=["a"], owner="patch", force=True)
    assert waits(engine("repair", conditions=[DARK])) == {"a": "Held"}


def test_a_repair_honours_a_pdb_for_its_whole_drain_timeout_however_long_the_pods_grace(cluster, engine):
    cluster.create(with_condition("a", "KernelDeadlock", "True", pool="metal", finalizers=[FINALIZER]))
    cluster.create(
        b.pod("db", "a", labels={"app": "db"}, terminationGracePeriodSeconds=1800), b.pdb("db", {"app": "db"})
    )
    engine("repair", conditions=[{"type": "KernelDeadlock", "status": "True", "ttl": "1m"}], drain_timeout="10m")
    assert b.ago(-39) < annotations(cluster.get("NodeClaim", "a"))[DEADLINE] < b.ago(-41)
    assert waits(engine("termination", **POOL)) == {"a": "Draining"}
    assert "deletionTimestamp" not in cluster.get("Pod", "db")["metadata"]


@pytest.mark.parametrize("has_been_paused", [True, False])
def test_a_drain_gets_back_the_time_that_it_lost_to_a_pause(has_been_paused, cluster, engine):
    cluster.create(serving("a", claim_spec={"terminationGracePeriod": "5s"}), b.pdb("db", {"app": "db"}))
    cluster.create(b.pod("db", "a", labels={"app": "db"}, terminationGracePeriodSeconds=1))
    engine("pause", state="present" if has_been_paused else "absent")
    cluster.delete("NodeClaim", "a")
    end = b.ago(-6 / 60)
    eventually(lambda: b.ago() >= end)
    engine("pause", state="absent")
    engine("termination", **POOL)
    assert ("deletionTimestamp" in cluster.get("Pod", "db")["metadata"]) != has_been_paused


def test_a_leaving_node_is_cordoned_and_the_pods_that_were_left_running_are_named(cluster, engine):
    cluster.create(serving("a"), b.pod("stubborn", "a", owned_by="StatefulSet", tolerations=[{"operator": "Exists"}]))
    cluster.delete("NodeClaim", "a")
    result = engine("termination", wait="20s", **POOL)
    assert cluster.get("Node", "node-a")["spec"]["unschedulable"]
    assert "default/stubborn" in result["warnings"][0]
    reader = cluster.kubeconfig_for({"token": token_with(cluster, like=READER)})
    assert not engine("termination", check=True, kubeconfig=reader, **POOL)["failed"]


def test_a_terminating_pod_keeps_all_the_grace_that_the_deadline_allows(cluster, engine):
    cluster.create(serving("a", claim_annotations={DEADLINE: b.ago(-20)}))
    cluster.create(b.pod("db", "a", terminationGracePeriodSeconds=7200))
    cluster.must("DELETE", "/api/v1/namespaces/default/pods/db")
    later = b.ago(-4 / 60)
    eventually(lambda: b.ago() >= later)
    cluster.delete("NodeClaim", "a")
    engine("termination", **POOL)
    deadline = annotations(cluster.get("NodeClaim", "a"))[DEADLINE]
    assert cluster.get("Pod", "db")["metadata"]["deletionTimestamp"] == deadline


def test_a_dead_nodes_volume_is_detached_once_its_server_is_off_and_never_before(engine):
    with running_cluster(CRDS) as cluster, running_controllers(cluster, ["attachdetach"]) as kubelets:
        claim, node = serving("a", annotations={"volumes.kubernetes.io/controller-managed-attach-detach": "true"})
        cluster.create(claim, node, b.volume("disk", csi={"driver": "csi.example.com", "volumeHandle": "disk"}))
        [bound] = cluster.create(b.volume_claim("data", volumeName="disk") | {"status": {"phase": "Bound"}})
        reference = {key: bound["metadata"][key] for key in ("name", "namespace", "uid")}
        cluster.patch("PersistentVolume", "disk", {"spec": {"claimRef": reference}})
        cluster.create(b.pod("db", "a", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]))
        [attachment] = eventually(lambda: cluster.names("VolumeAttachment"))
        cluster.patch("VolumeAttachment", attachment, {"status": {"attached": True}})
        [attached] = eventually(lambda: cluster.get("Node", "node-a")["status"].get("volumesAttached"))
        kubelets.go_dark("node-a")
        dead = {"volumesInUse": [attached["name"]], "conditions": [b.condition("Ready", "Unknown", minutes_ago=6)]}
        cluster.age_node("node-a", 60)
        cluster.patch("Node", "node-a", {"status": dead})
        cluster.delete("NodeClaim", "a")
        options = {"kubeconfig": str(cluster.kubeconfig), **POOL}

        [machine] = engine("termination", wait="20s", **options)["to_terminate"]
        assert OUT_OF_SERVICE not in taint_keys(cluster.get("Node", "node-a"))
        assert cluster.names("VolumeAttachment") == [attachment]

        engine("termination", terminated=[machine["uid"]], **options)
        eventually(lambda: engine("termination", **options) and not cluster.names("NodeClaim"))
        assert cluster.names("VolumeAttachment") == []
        assert json.dumps(cluster.history()).count("released") == 1


@pytest.mark.parametrize(
    "selector",
    [
        "a=1",
        "a==1",
        "a!=1",
        "a",
        "!a",
        "a in (1, 2),b",
        " a notin (1)",
        "a>1",
        "a<2",
        "a=",
        "a in ()",
        "a in 1",
        "a=1 b",
        "-a",
    ],
)
def test_a_selector_means_what_it_means_to_the_server(selector, cluster, engine):
    every = {"none": {}, "one": {"a": "1"}, "two": {"a": "2", "b": "x"}, "blank": {"a": ""}}
    cluster.create([b.node(name, labels=labels) for name, labels in every.items()])
    status, reply = cluster.call("GET", "/api/v1/nodes?" + urlencode({"labelSelector": selector}))
    result = engine("node_info", label_selectors=[selector], fields=["name"])
    assert result["failed"] == (status != 200)
    assert [node["name"] for node in result.get("nodes", ())] == [
        one["metadata"]["name"] for one in reply.get("items", ())
    ]
