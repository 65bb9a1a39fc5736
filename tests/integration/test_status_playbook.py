import csv
import json
import sys

import pytest

from ..sandbox import builders as b
from ..sandbox import demo_fleet
from .accounts import READER, token_with
from .state import versions

TEMPLATE = "{{ 6 * 7 }}{% if true %}"
PATHS = {f"status_{form}_path": f"out/fleet.{form}" for form in ("html", "csv", "markdown", "json")}


def printed(output):
    return json.JSONDecoder().raw_decode(output[output.index('"msg": [') + len('"msg": ') :])[0]


@pytest.mark.every_crd_set
def test_status_only_reads_and_puts_troubled_nodes_first(cluster, playbook):
    cluster.create(demo_fleet.objects())
    before = versions(cluster)
    output = playbook("status", karpenter_kubeconfig=cluster.kubeconfig, lifecycle_pool_ttls="gpu=30m", status_limit=4)
    assert versions(cluster) == before
    assert max(map(len, output.splitlines())) <= 120
    lines = printed(output)
    assert lines[0] == f"6 nodes. Server {cluster.url}, context sandbox."
    header, *rows = lines[next(number for number, line in enumerate(lines) if line.startswith("NODE ")) :][:5]
    assert [row.split()[0] for row in rows] == ["gpu-1", "gpu-2", "web-3", "node-db-1"]
    assert rows[3][header.index("CPU") :].split() == [
        "2/4",
        "12/16Gi",
        "-",
        "1h",
        "Blocked:",
        "PDB",
        "default/postgres",
    ]
    assert rows[0][header.index("TTL LEFT") :].startswith(("4m", "5m"))
    assert "2 more are not shown" in lines[-1]


def test_named_nodes_are_explained_with_their_retirement_from_their_own_pods(cluster, proxy, playbook):
    cluster.create(demo_fleet.objects())
    output = playbook("status", status_names="DB-1", retirement_rules="[{name: hourly, older_than: 30m}]")
    assert "node-db-1: PDB default/postgres allows no disruption" in output
    assert "Retirement: It is due under rule hourly" in output
    assert "web" not in output
    assert {call.query.get("fieldSelector") for call in proxy.calls if call.path.endswith("/pods")} == {
        "spec.nodeName=node-db-1",
        # An unscheduled pod may be nominated to run there.
        "spec.nodeName=",
    }


def test_a_check_run_writes_every_node_to_the_files_and_registers_only_the_limit(cluster, command, tmp_path):
    pause = {"nodeops.karpenter/paused": TEMPLATE}
    cluster.create(demo_fleet.objects(), b.pool("frozen", annotations=pause))
    token = token_with(cluster, like=READER)
    keep = {"copy": {"content": "{{ status_fleet | to_json }}", "dest": f"{tmp_path}/result"}, "check_mode": False}
    plays = [
        {"import_playbook": "nodeops.karpenter.status"},
        {"hosts": "localhost", "gather_facts": False, "tasks": [keep]},
    ]
    (tmp_path / "plays").mkdir()
    (tmp_path / "plays/both.yml").write_text(json.dumps(plays))
    connection = {"karpenter_host": cluster.url, "karpenter_api_key": token, "karpenter_ca_cert": str(cluster.ca_cert)}
    (tmp_path / "vars.json").write_text(json.dumps(PATHS | connection | {"status_limit": 2}))
    output = command("ansible-playbook", "plays/both.yml", "--check", "-vvv", "-e", "@vars.json")

    files = {path.suffix: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert len(files) == 4
    for form, text in {**files, "output": output}.items():
        assert cluster.url in text
        assert token not in text
        assert TEMPLATE in text or form == ".csv"
    assert "may not list" not in output
    names = [node["name"] for node in json.loads(files[".json"])["nodes"]]
    assert len(names) == 6
    assert [row["name"] for row in csv.DictReader(files[".csv"].splitlines())] == names
    assert all(f'"{name}' in files[".html"] for name in names)

    result = json.loads((tmp_path / "result").read_text())
    assert (result["changed"], result["total"], result["msg"]) == (
        False,
        6,
        "Found 6 nodes and 4 pools; listing the first 2.",
    )
    assert [node["name"] for node in result["nodes"]] == names[:2]
    assert result["nodes"][0].keys() >= {
        *("name", "node", "node_pool", "state", "capacity_type", "allocatable", "pod_requests"),
        *("ttl_left", "blockers", "held_by_budget"),
    }


def test_each_cluster_has_its_own_file_and_a_bad_variable_stops_only_its_own(cluster, playbook, tmp_path):
    cluster.create(demo_fleet.objects())
    reachable = {"karpenter_kubeconfig": str(cluster.kubeconfig)}
    hosts = {
        "first": reachable | {"karpenter_node_pools": "db"},
        "second": reachable | {"karpenter_node_pools": "web"},
        "folder": reachable | {"status_html_path": "."},
        "undefined": reachable | {"retirement_rules": "{{ no_such_rules }}"},
        "wordy": reachable | {"status_limit": "all"},
    }
    (tmp_path / "hosts.json").write_text(json.dumps({"clusters": {"hosts": hosts}}))
    # With another interpreter, node_info runs as a module.
    (tmp_path / "python").write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    (tmp_path / "python").chmod(0o755)
    output = playbook(
        "status",
        "-i",
        "hosts.json",
        karpenter_clusters="clusters",
        status_json_path="fleet.json",
        ansible_python_interpreter=tmp_path / "python",
        status=2,
    )
    fleets = {path.name: json.loads(path.read_text()) for path in tmp_path.glob("fleet*")}
    assert {name: (fleet["cluster"], fleet["total"]) for name, fleet in fleets.items()} == {
        "fleet-first.json": ("first", 1),
        "fleet-second.json": ("second", 3),
    }
    for expected in (
        "first: 1 node. Server",
        f"Invalid status_html_path: {tmp_path} is a folder",
        "Invalid retirement_rules: its value cannot be worked out",
        "Invalid status_limit: 'all' is not a whole number",
    ):
        assert expected in output
