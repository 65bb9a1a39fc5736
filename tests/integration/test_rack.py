"""Pools with no controller, on servers from the inventory, with the real controllers and scheduler."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
import yaml

from ..looks import labels, verdict
from ..other_collections import OTHERS
from ..sandbox import builders as b
from ..sandbox import servers
from ..sandbox.binaries import ROOT
from ..sandbox.environment import COLLECTIONS
from ..sandbox.proxy import refusal
from ..sandbox.redfish import running_bmc
from ..sandbox.waiting import eventually
from ..sandbox.watching import serving_pods, watching_ready_pods
from .machines import POOL, hold_only
from .state import by_name

TEMPLATE = {"name": "template", "drifted": True}


class Rack(servers.Servers):
    """Runs the steps of a pass in this process, with the switches in place of the task files."""

    def __init__(self, cluster, folder, size, engine):
        super().__init__(cluster, folder, size)
        self.cluster = cluster
        self.results = {}
        self._engine = engine
        self._options = POOL | {"hosts": dict.fromkeys(self.names)}

    def step(self, name, **options):
        self.results[name] = result = self._engine(name, **options)
        return result

    def a_pass(self, **retirement):
        self.step("registration")
        self.step("initialization")
        self.step("retirement", **retirement)
        self.step("scaling", **POOL)
        for machine in self.step("termination", **self._options).get("to_terminate", ()):
            self.switch(machine["host"], "off")
            self.step("termination", terminated=[machine["uid"]], **self._options)
        for machine in self.step("launch", **self._options).get("to_launch", ()):
            self.switch(machine["host"], "on")
            self.step("launch", launched={machine["uid"]: ""}, uids=[machine["uid"]], **self._options)

    def settle(self, size, image="v1", each_pass=lambda: None, **retirement):
        def is_settled():
            self.boot()
            self.a_pass(**retirement)
            each_pass()
            return self.images() == [image] * size == [image] * len(self.cluster.names("NodeClaim"))

        eventually(is_settled, timeout=150)
        assert self.running() == self.cluster.names("Node") == sorted(self.cluster.ledger("hosts"))

    def images(self):
        claims = self.cluster.list("NodeClaim")
        staying = [claim for claim in claims if "deletionTimestamp" not in claim["metadata"]]
        return [labels(claim)[servers.IMAGE] for claim in staying if verdict(claim, "Ready") == ("True", "Ready")]


@pytest.fixture
def rack(request, proxy, engine, monkeypatch, tmp_path):
    """Makes a rack of so many servers. The account has the base permissions and the overlay termination."""
    cluster = request.getfixturevalue("controlled" if "controlled" in request.fixturenames else "cluster")
    hold_only(monkeypatch, cluster, "termination")
    return lambda size: Rack(cluster, tmp_path / "rack", size, engine)


def test_a_pool_goes_from_0_to_5_to_7_and_to_3_while_a_deployment_stays_available(controlled, rack):
    metal = rack(7)
    controlled.create(servers.pool(5))
    metal.settle(5)
    controlled.create(b.deployment("shop", 7), b.pdb("shop", {"app": "shop"}, minAvailable=6))
    eventually(lambda: len(serving_pods(controlled, "shop")) == 7)
    with watching_ready_pods(controlled, "shop") as seen:
        for size in (7, 3):
            servers.scale(controlled, size)
            metal.settle(size)
    assert seen.minimum == 6
    assert controlled.get("NodePool", "metal")["status"]["resources"]["nodes"] == "3"


def test_a_new_template_rolls_the_pool_with_the_replacement_first(controlled, rack):
    metal = rack(3)
    controlled.create(servers.pool(2))
    metal.settle(2)
    servers.change_image(controlled, "v2")
    sizes = []
    metal.settle(2, "v2", lambda: sizes.append(len(metal.images())), rules=[TEMPLATE])
    assert min(sizes) == 2


def test_on_a_full_rack_the_roll_says_why_it_waits_and_the_other_order_finishes_it(cluster, rack):
    metal = rack(1)
    cluster.create(servers.pool(1))
    metal.settle(1)
    servers.change_image(cluster, "v2")
    for _ in range(3):
        metal.a_pass(rules=[TEMPLATE])
    [flight] = metal.results["retirement"]["in_flight"]
    assert ("NoFreeHost" in flight["message"], "replacement: after" in flight["message"]) == (True, True)
    metal.settle(1, "v2", rules=[TEMPLATE | {"replacement": "after"}])


def test_a_pool_that_is_deleted_or_created_again_switches_nothing_off(controlled, rack):
    metal = rack(2)
    controlled.create(servers.pool(2))
    metal.settle(2)
    controlled.delete("NodePool", "metal")
    metal.a_pass()
    controlled.create(servers.pool(0))
    metal.a_pass()
    assert set(by_name(metal.results["scaling"]["waiting"], "reason").values()) == {"PoolRecreated"}
    assert metal.images() == ["v1", "v1"]


def test_passes_that_overlap_and_are_cut_off_after_each_write_leave_no_server_on_or_reserved(cluster, proxy, rack):
    metal = rack(3)
    cluster.create(servers.pool(2))
    for replicas in (2, 0):
        servers.scale(cluster, replicas)
        for allowed in (1, 2, 3) * 6:
            metal.boot()
            last = len(proxy.writes) + allowed
            proxy.handle = lambda call, last=last: refusal(401) if len(proxy.writes) > last else proxy.forward(call)
            with ThreadPoolExecutor(2) as passes:
                list(passes.map(lambda _: metal.a_pass(), range(2)))
            assert max(len(cluster.names("NodeClaim")), len(metal.running())) <= 2
        proxy.handle = proxy.forward
        metal.settle(replicas)


def test_nothing_is_written_to_a_pool_that_karpenter_looks_after(cluster, proxy, rack):
    cluster.create(servers.pool(2), b.karpenter_lease())
    metal = rack(2)
    metal.a_pass()
    assert (by_name(metal.results["scaling"]["waiting"], "reason"), proxy.writes) == (
        {"metal": "KarpenterIsRunning"},
        [],
    )


def test_a_template_that_the_server_refuses_holds_up_no_other_pool(cluster, engine):
    refused = b.pool("refused", replicas=1)
    refused["spec"]["template"]["metadata"] = {"labels": {"example.com/" + "x" * 64: "y"}}
    cluster.create(refused, servers.pool(2, limits={"nodes": "1"}))
    result = engine("scaling", node_pools=["refused", "metal"])
    assert "metadata.labels" in result["errors"][0]["message"]
    assert ("limits.nodes" in result["warnings"][0], len(cluster.names("NodeClaim"))) == (True, 1)


def test_running_nodes_are_adopted_and_handed_back_and_no_pod_moves(controlled, proxy, engine, monkeypatch):
    hold_only(monkeypatch, controlled, "termination")
    controlled.create(
        servers.pool(2), [b.node("", name=name, taints=()) for name in ("s1", "s2")], b.deployment("shop", 4)
    )
    eventually(lambda: len(serving_pods(controlled, "shop")) == 4)
    pods = controlled.names("Pod")
    with watching_ready_pods(controlled, "shop") as seen:
        assert engine("adoption", names=["s1", "s2"], node_pool="metal")["counts"]["changed"] == 2
        assert not engine("adoption", names=["s1", "s2"], node_pool="metal")["changed"]
        assert [claim["status"]["providerID"] for claim in controlled.list("NodeClaim")] == [
            "ansible://s1",
            "ansible://s2",
        ]
        for step in ("registration", "initialization", "liveness"):
            assert not engine(step)["changed"]
        assert engine("launch", **POOL)["to_launch"] == []
        assert not engine("adoption", names=["s1", "s2"], state="absent")["failed"]
    assert (controlled.names("NodeClaim"), controlled.names("Pod"), seen.minimum) == ([], pods, 4)
    for node in controlled.list("Node"):
        assert node["metadata"].keys().isdisjoint({"ownerReferences", "finalizers", "labels", "deletionTimestamp"})


def test_the_example_switches_servers_through_redfish(cluster, rack, command, tmp_path):
    metal, example = rack(4), shutil.copytree(ROOT / "docs/examples/rack", tmp_path, dirs_exist_ok=True)
    cluster.kubectl("apply", "-f", example / "pool.yml")
    servers.scale(cluster, 2)
    inventory = yaml.safe_load((example / "inventory.yml").read_text())
    with ExitStack() as stack:
        for name, variables in inventory["rack"]["hosts"].items():
            bmc = running_bmc(
                "operator:hunter2", lambda name=name: name in metal.running(), partial(metal.switch, name)
            )
            variables["bmc"] = stack.enter_context(bmc)
        (example / "inventory.yml").write_text(yaml.safe_dump(inventory))
        environment = {"BMC_PASSWORD": "hunter2", "ANSIBLE_COLLECTIONS_PATH": f"{COLLECTIONS}:{OTHERS}"}
        run = partial(
            command, "ansible-playbook", "-v", "nodeops.karpenter.reconcile", "-i", "inventory.yml", **environment
        )
        assert "hunter2" not in run()
        assert metal.running() == ["server-1", "server-2"]
        cluster.delete("NodePool", "metal")
        cluster.delete("NodeClaim", cluster.names("NodeClaim")[0])
        run()
    assert len(metal.running()) == len(cluster.ledger("hosts")) == 1
    assert all("ansible://server-" in event["message"] for event in cluster.list("Event"))


def test_files_run_side_by_side_and_a_server_that_cannot_be_reached_fails_alone(cluster, rack, playbook, tmp_path):
    metal = rack(3)
    cluster.create(servers.pool(3))
    (tmp_path / "ssh").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/asked\nexit 255\n')
    (tmp_path / "ssh").chmod(0o755)
    (tmp_path / "arrived").mkdir()
    meet = f"cd {tmp_path}/arrived; mktemp -p .; timeout 60 sh -c 'until [ $(ls | wc -l) = 3 ]; do sleep 0.1; done'"
    tasks = [
        {"ansible.builtin.shell": meet},
        {"ansible.builtin.assert": {"that": ["inventory_hostname == 'localhost'", "machines_hosts == 'rack'"]}},
        {"ansible.builtin.raw": "true", "delegate_to": "server-2", "when": "machine.host == 'server-2'"},
        {"ansible.builtin.include_tasks": str(servers.SWITCHES / "launch.yml")},
    ]
    (tmp_path / "on.yml").write_text(json.dumps(tasks))
    variables = {"machines_launch_tasks": "on.yml", "ansible_ssh_executable": tmp_path / "ssh"}
    playbook("reconcile", "-i", metal.inventory, report_json_path="pass.json", status=4, **variables)
    assert metal.running() == ["server-1", "server-3"]
    assert " server-2 " in (tmp_path / "asked").read_text()
    [error] = json.loads((tmp_path / "pass.json").read_text())["steps"]["launch"]["errors"]
    assert error["reason"] == "LaunchFailed"


def test_under_a_limit_the_files_still_run_and_a_missing_group_is_named(cluster, rack, playbook):
    metal = rack(2)
    cluster.create(servers.pool(2))
    assert "group rak does not exist. The groups are rack" in playbook(
        "reconcile", "-i", metal.inventory, machines_hosts="rak", status=2
    )
    assert cluster.names("NodeClaim") == []
    assert "ansible://server-1" in playbook("reconcile", "-i", metal.inventory, "--limit", "localhost,rack")
    assert metal.running() == metal.names


@pytest.mark.parametrize(
    ("inventory", "complaint"),
    [
        ("[rack]\ns1 machine_node_pool=gpu\n[all:vars]\nmachines_hosts=rack", "Did you mean machine_node_pools?"),
        ("[rack]\ns1 machines_node_pools=gpu\n[all:vars]\nmachines_hosts=rack", "use machine_node_pools"),
        ("[rack]\ns1\n[rack:vars]\nmachines_hosts=rack", "Put it under the group all"),
    ],
)
def test_a_slip_in_the_servers_inventory_stops_the_run(inventory, complaint, proxy, playbook, tmp_path):
    (tmp_path / "hosts.ini").write_text(inventory)
    assert complaint in playbook("reconcile", "-i", "hosts.ini", status=2)
    assert proxy.calls == []


def test_more_machines_cost_no_more_lists_of_the_fleet(cluster, proxy, rack, playbook):
    metal = rack(5)

    def whole_lists(replicas):
        cluster.clear()
        cluster.create(servers.pool(replicas))
        before = len(proxy.calls)
        assert f"Recorded the launch of {replicas} " in playbook("reconcile", "-i", metal.inventory)
        lists = [call for call in proxy.calls[before:] if call.lists("nodes") or call.lists("nodeclaims")]
        return len([call for call in lists if "fieldSelector" not in call.query])

    assert 0 < whole_lists(1) == whole_lists(5)
