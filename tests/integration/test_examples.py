"""The examples in the modules and the guides do what their names say."""

import json

import yaml

from ..looks import annotations, labels, verdict
from ..sandbox import builders as b
from ..sandbox import servers
from ..sandbox.background import repeating
from ..sandbox.binaries import ROOT
from ..sandbox.kubelets import running_kubelets
from .documents import code_blocks, plugin_text
from .machines import FINALIZER, provider_ids
from .state import tainted

# EC2's runs in its own test, against an endpoint on loopback. Only the role can use maintenance_round.
ELSEWHERE = {"ec2_capacity_info", "maintenance_round"}


def test_every_example_of_a_module_runs_and_has_its_effect(cluster, command, tmp_path):
    leaving = b.claim("old", pool="metal", finalizers=[FINALIZER])
    cluster.create(
        b.pool(), b.pool("web"), servers.pool(1), leaving, b.claim("new", pool="metal", launched=False, age=0)
    )
    cluster.create([b.node("", name=name, taints=()) for name in ("server-1", "server-2", "node-1")])
    cluster.create(b.running("0a1b2c3d4e5f67890", labels={b.CAPACITY_TYPE: "reserved", "example.com/closed": "true"}))
    cluster.create(b.joined("joined", pool="gpu"), b.overdue("late", pool="gpu"))
    cluster.delete("NodeClaim", "old")
    for program, script in (("make-machine", 'echo "vm://$1"'), ("switch-off", f'echo "$1" > {tmp_path}/off')):
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)
    # Scaling goes last, since its pool is above its size by then.
    names = sorted(
        {path.stem for path in (ROOT / "plugins/modules").glob("*.py")} - ELSEWHERE,
        key=lambda name: (name == "scaling", name),
    )
    text = "".join(plugin_text(f"modules/{name}", "EXAMPLES") for name in names)
    tasks = yaml.safe_load(text.replace("/tmp/", f"{tmp_path}/").replace("/usr/local/bin/", f"{tmp_path}/"))
    (tmp_path / "examples.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    with running_kubelets(cluster) as kubelets, repeating(kubelets.renew_leases):
        assert f"ok={len(tasks)} " in command("ansible-playbook", "examples.yml")

    assert cluster.names("NodeClaim") == ["0a1b2c3d4e5f67890", "joined", "new", "server-1"]
    assert provider_ids(cluster)["new"].startswith("vm://")
    assert (tmp_path / "off").read_text().strip() == b.provider_id("old")
    assert verdict(cluster.get("NodeClaim", "joined"), "Registered")[0] == "True"
    assert labels(cluster.get("NodeClaim", "0a1b2c3d4e5f67890"))[b.CAPACITY_TYPE] == "on-demand"
    assert (tainted(cluster), annotations(cluster.get("Node", "node-1"))) == ([], {})
    assert cluster.ledger("scaled_pools").keys() == {"metal"}
    assert {"paused", "resumed", "maintenance_began", "handed_back"} <= {line["action"] for line in cluster.history()}
    assert [(tmp_path / name).exists() for name in ("pass.md", "web.html")] == [True, True]


def test_the_guides_play_shows_its_rounds_and_awx_has_the_same_tasks(cluster, command, tmp_path):
    play, tasks, commands = code_blocks("docs/maintenance.md", "Upgrade and reboot")
    assert yaml.safe_load(tasks) == yaml.safe_load((ROOT / "deploy/awx/tasks/patch-and-reboot.yml").read_text())
    cluster.create([b.node(name, taints=()) for name in "abc"])
    files = {
        "patch.yml": play,
        "patch-and-reboot.yml": tasks,
        "nodes.ini": "[workers]\nnode-[a:c] ansible_host=127.0.0.1",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert "Round 2 would take node-c." in command("sh", "-c", commands.splitlines()[0])


def test_the_guide_holds_a_node_and_returns_it(cluster, command):
    cluster.create(b.node("1", taints=()))
    for line, is_closed in zip(
        code_blocks("docs/maintenance.md", "Hold one node for debugging")[0].splitlines(), (True, None), strict=True
    ):
        command("sh", "-c", line)
        assert cluster.get("Node", "node-1")["spec"].get("unschedulable") == is_closed
