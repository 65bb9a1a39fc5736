"""No machine leaks, and no wrong machine goes. Each step has exactly the base RBAC and the termination overlay."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from ..looks import taint_keys, verdict
from ..sandbox import builders as b
from ..sandbox import rack as racks
from ..sandbox.proxy import refusal
from ..sandbox.waiting import eventually
from ..sandbox.watching import serving_pods, watching, watching_ready_pods
from .machines import FINALIZER, POOL, force_remove, hold_only, provider_ids, serving, uid_of
from .state import by_name


class StepFailed(Exception):
    pass


class Provider:
    """A pass as the role makes it, in this process, on a rack of one server."""

    def __init__(self, engine, rack):
        self._engine = engine
        self._rack = rack

    def step(self, name, **options):
        result = self._engine(name, **POOL, **options)
        if result["failed"]:
            raise StepFailed(result["msg"])
        return result

    def launch(self):
        for entry in self.step("launch")["to_launch"]:
            self._rack.give("server-1", entry["uid"])
            self.step("launch", launched={entry["uid"]: racks.provider_id("server-1")})

    def terminate(self, **options):
        for entry in self.step("termination", **options)["to_terminate"]:
            if self._rack.owners().get("server-1") == entry["uid"]:
                self._rack.free("server-1")
            self.step("termination", terminated=[entry["uid"]], **options)

    def bring_up(self):
        self.launch()
        self._rack.boot()
        self.step("registration")
        self.step("initialization")


@pytest.fixture
def rack(controlled, proxy, monkeypatch, tmp_path):
    hold_only(monkeypatch, controlled, "termination")
    controlled.create(racks.pool())
    return racks.Rack(controlled, tmp_path, 1)


@pytest.fixture
def provider(engine, rack):
    return Provider(engine, rack)


def handed_over(result):
    return [entry["node_claim"] or entry["node"] for entry in result["to_terminate"]]


def killed_after_its_first_write(proxy, run):
    """The write lands, and the run sees no reply and gets no further. Returns whether there was one."""
    landed = []

    def handle(call):
        if not landed:
            reply = proxy.forward(call)
            if not call.is_write:
                return reply
            landed.append(call)
        return refusal(401)

    proxy.handle = handle
    with suppress(StepFailed):
        run()
    proxy.handle = proxy.forward
    return bool(landed)


@pytest.mark.parametrize("deleted", [("NodeClaim", "a"), ("Node", "server-1")])
def test_a_kill_after_each_write_loses_nothing(controlled, proxy, rack, provider, deleted):
    controlled.create(racks.claim("a", terminationGracePeriod="1h"))
    kills = 0
    while killed_after_its_first_write(proxy, provider.launch):
        kills += 1
        assert FINALIZER in controlled.get("NodeClaim", "a")["metadata"]["finalizers"]
    assert kills == 3
    assert (provider_ids(controlled), rack.owners()) == (
        {"a": "rack://server-1"},
        {"server-1": uid_of(controlled, "a")},
    )

    provider.bring_up()
    controlled.create(b.pod("web", None, nodeName="server-1"))
    controlled.delete(*deleted)

    def is_gone_after_one_more_write():
        killed_after_its_first_write(proxy, provider.terminate)
        is_claimed = controlled.get("NodeClaim", "a") is not None
        if rack.running() and not is_claimed:
            pytest.fail("The server has leaked.")
        if not rack.running() and controlled.names("Pod"):
            pytest.fail("The server went with a pod on it.")
        return not is_claimed

    eventually(is_gone_after_one_more_write)
    assert (controlled.names("Node"), rack.owners()) == ([], {})


def test_a_launch_that_was_cut_off_is_terminated_after_launch_timeout(controlled, rack, provider):
    controlled.create(racks.claim("a"))
    [entry] = provider.step("launch")["to_launch"]
    rack.give("server-1", entry["uid"])
    controlled.delete("NodeClaim", "a")
    assert by_name(provider.step("termination")["waiting"], "reason") == {"a": "LaunchInProgress"}
    time.sleep(2)
    provider.terminate(launch_timeout="1s")
    assert (controlled.names("NodeClaim"), rack.running()) == ([], [])


@pytest.mark.parametrize("is_launched_first", [True, False])
def test_a_claim_created_again_keeps_the_server_that_its_namesake_had(controlled, rack, provider, is_launched_first):
    controlled.create(racks.claim("a"))
    provider.bring_up()
    force_remove(controlled, "a")
    eventually(lambda: "deletionTimestamp" in controlled.get("Node", "server-1")["metadata"])
    controlled.create(racks.claim("a"))
    if is_launched_first:
        provider.launch()
    else:
        rack.give("server-1", provider.step("launch")["to_launch"][0]["uid"])

    provider.terminate(wait="30s")
    assert controlled.names("Node") == []
    assert rack.owners() == {"server-1": uid_of(controlled, "a")}
    provider.bring_up()
    assert verdict(controlled.get("NodeClaim", "a"), "Initialized")[0] == "True"


def test_a_slow_pass_cannot_release_a_namesake_of_the_claim_that_it_terminated(controlled, rack, provider):
    controlled.create(racks.claim("a"))
    provider.launch()
    controlled.delete("NodeClaim", "a")
    [slow] = provider.step("termination")["to_terminate"]
    provider.terminate()
    controlled.create(racks.claim("a"))
    provider.launch()
    controlled.delete("NodeClaim", "a")

    provider.step("termination", terminated=[slow["uid"]])
    assert rack.owners() == {"server-1": uid_of(controlled, "a")}


def test_overlapping_passes_do_not_give_one_server_to_two_claims(controlled, proxy, rack, engine):
    controlled.create(racks.claim("a"), racks.claim("b"))
    engine("launch", **POOL)
    results = []

    def record(name):
        results.append(engine("launch", launched={uid_of(controlled, name): "rack://server-1"}, names=[name]))

    proxy.before(lambda call: call.path.endswith("/a/status"), lambda: other.submit(record, "b").result())
    # The second pass must get past the proxy while the first is held in it.
    holding = proxy.handle
    proxy.handle = lambda call: holding(call) if call.path.endswith("/a/status") else proxy.forward(call)
    with ThreadPoolExecutor(1) as other:
        record("a")
    assert provider_ids(controlled) == {"a": None, "b": "rack://server-1"}
    assert [by_name(result["errors"], "reason") for result in results] == [{}, {"a": "ProviderIDInUse"}]


def test_overlapping_drains_keep_a_deployment_at_the_minimum_of_its_pdb(controlled, rack, engine):
    controlled.create(serving("a"), serving("b"), b.deployment("web", 4), b.pdb("web", {"app": "web"}, minAvailable=3))
    eventually(lambda: controlled.get("PodDisruptionBudget", "web")["status"].get("currentHealthy") == 4)
    eventually(lambda: len(serving_pods(controlled, "web")) == 4)
    controlled.create(serving("spare"))
    with watching_ready_pods(controlled, "web") as seen, ThreadPoolExecutor(2) as passes:
        controlled.delete("NodeClaim", "a")
        controlled.delete("NodeClaim", "b")
        for result in passes.map(lambda _: engine("termination", wait="2m", **POOL), range(2)):
            assert (result["failed"], handed_over(result)) == (False, ["a", "b"])
        uids = [uid_of(controlled, "a"), uid_of(controlled, "b")]
        for result in passes.map(lambda _: engine("termination", terminated=uids, **POOL), range(2)):
            assert not result["failed"]
    assert seen.minimum == 3
    assert (controlled.names("NodeClaim"), controlled.names("Node")) == (["spare"], ["node-spare"])
    eventually(lambda: [pod["spec"]["nodeName"] for pod in serving_pods(controlled, "web")] == ["node-spare"] * 4)


def test_pods_go_tier_by_tier_and_static_and_tolerating_ones_stay(controlled, provider):
    critical = {"priorityClassName": "system-node-critical"}
    node = controlled.create(serving("a"))[1]
    static = b.pod("static", "a")
    static["metadata"] |= {
        "annotations": {"kubernetes.io/config.mirror": "hash"},
        "ownerReferences": [b.owner("Node", "node-a", node["metadata"]["uid"], "v1")],
    }
    controlled.create(
        static,
        b.daemon_set("tolerant", tolerations=[{"operator": "Exists"}]),
        b.daemon_set("network", **critical),
        b.pod("dns", "a", **critical),
        b.daemon_set("logs"),
        b.pod("web", "a"),
    )
    eventually(lambda: all(serving_pods(controlled, app) for app in ("tolerant", "network", "logs")))
    history = []

    def note(change, pod):
        step = (pod["metadata"]["name"].partition("-")[0], "gone" if change == "DELETED" else "going")
        if "deletionTimestamp" in pod["metadata"] and step not in history:
            history.append(step)

    controlled.delete("NodeClaim", "a")
    with watching(controlled, "Pod", note):
        assert handed_over(provider.step("termination", wait="1m")) == ["a"]
    assert history == [(name, state) for name in ("web", "logs", "dns", "network") for state in ("going", "gone")]
    assert [name.partition("-")[0] for name in controlled.names("Pod")] == ["static", "tolerant"]


def test_a_protected_pod_holds_until_the_deadline_and_then_the_volumes_do_not(controlled, proxy, provider):
    controlled.create(
        serving("a", claim_spec={"terminationGracePeriod": "9s"}),
        b.pod("job", "a", protected="true", terminationGracePeriodSeconds=2),
        b.volume_attachment("disk", "a", "pv-1"),
    )
    controlled.delete("NodeClaim", "a")
    [entry] = provider.step("termination", wait="2s")["waiting"]
    assert (entry["reason"], entry["objects"]) == ("Draining", ["Pod/default/job"])
    assert [call for call in proxy.writes if call.writes_to("pods")] == []

    assert handed_over(provider.step("termination", wait="1m")) == ["a"]
    [deletion] = [call for call in proxy.writes if call.writes_to("pods")]
    assert deletion.method == "DELETE"
    assert deletion.json()["gracePeriodSeconds"] in (1, 2)
    assert verdict(controlled.get("NodeClaim", "a"), "VolumesDetached") == ("False", "TerminationGracePeriodElapsed")


def test_a_stuck_machine_names_its_two_pdbs_and_then_its_volume(controlled, proxy, provider):
    controlled.create(
        serving("a"),
        b.pod("db", "a", labels={"app": "db"}),
        [b.pdb(name, {"app": "db"}, minAvailable=0) for name in ("one", "two")],
        b.volume_attachment("disk", "a", "pv-1"),
    )
    controlled.delete("NodeClaim", "a")
    [entry] = provider.step("termination")["waiting"]
    pdbs = ["PodDisruptionBudget/default/one", "PodDisruptionBudget/default/two"]
    assert (entry["reason"], entry["objects"]) == ("Draining", [*pdbs, "Pod/default/db"])
    assert len([call for call in proxy.writes if call.writes_to("pods")]) == 1

    controlled.delete("PodDisruptionBudget", "two")
    eventually(
        lambda: (
            provider.step("termination")["waiting"][0]["objects"] == ["VolumeAttachment/disk", "PersistentVolume/pv-1"]
        )
    )
    assert handed_over(provider.step("termination", terminated=[uid_of(controlled, "a")])) == []
    controlled.delete("VolumeAttachment", "disk")
    assert handed_over(provider.step("termination")) == ["a"]


def test_each_missing_permission_names_the_overlay(cluster, proxy, monkeypatch, engine):
    def assert_names_it(permission, **options):
        message = engine("termination", **POOL, **options)["msg"]
        assert permission in message
        assert "deploy/kubernetes/termination" in message

    cluster.create(racks.pool(), serving("a"), b.pod("web", "a"))
    cluster.delete("NodeClaim", "a")
    hold_only(monkeypatch, cluster)
    assert_names_it("pods/eviction")
    assert taint_keys(cluster.get("Node", "node-a")) == [b.DISRUPTED]

    deadline = {"karpenter.sh/nodeclaim-termination-timestamp": b.ago(1)}
    cluster.patch("NodeClaim", "a", {"metadata": {"annotations": deadline}})
    assert_names_it("'delete'")

    cluster.delete("Pod", "web")
    assert_names_it("volumeattachments", wait="30s")
    assert cluster.names("Node") == ["node-a"]
