"""The role maintenance, with the real controllers and scheduler, and exactly the permissions of its overlay."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest

from ..looks import annotations, labels
from ..sandbox import binaries
from ..sandbox import builders as b
from ..sandbox.background import repeating
from ..sandbox.server import running_cluster
from ..sandbox.sshd import MISSING, SSHD, running_sshd
from ..sandbox.waiting import eventually
from ..sandbox.watching import serving_pods, watching, watching_ready_pods
from .machines import hold_only

NODES = ["n1", "n2", "n3"]


def node(name):
    return b.node("", name=name, taints=(), labels={"kubernetes.io/hostname": name})


@pytest.fixture
def silent(controlled, proxy, monkeypatch):
    """Three Nodes with no claim, each with a pod of shop. Yields the set of those whose kubelet renews no Lease."""
    hold_only(monkeypatch, controlled, "maintenance")
    controlled.create(list(map(node, NODES)), b.deployment("shop", 3, **b.spread("shop")))
    eventually(lambda: len(serving_pods(controlled, "shop")) == 3)
    names = set()
    with repeating(lambda: controlled.kubelets.renew_leases(but=names)):
        yield names


@pytest.fixture
def play(tmp_path):
    """Writes a play whose tasks end by noting their host in the file done. Returns the command that runs it."""

    def write(*tasks, keywords=None, hosts=None, name="play", **variables):
        note = {"ansible.builtin.raw": f"echo {{{{ inventory_hostname }}}} >> {tmp_path}/done"}
        (tmp_path / f"{name}-tasks.yml").write_text(json.dumps([*tasks, note]))
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        (tmp_path / f"{name}-hosts.json").write_text(
            json.dumps({"all": {"hosts": hosts or dict.fromkeys(NODES, local)}})
        )
        role = {
            "role": "nodeops.karpenter.maintenance",
            "vars": {"maintenance_tasks": f"{name}-tasks.yml", **variables},
        }
        (tmp_path / f"{name}.yml").write_text(
            json.dumps([{"hosts": "all", "gather_facts": False, "roles": [role], **(keywords or {})}])
        )
        return "ansible-playbook", "-i", tmp_path / f"{name}-hosts.json", tmp_path / f"{name}.yml"

    (tmp_path / "done").touch()
    write.done = lambda: (tmp_path / "done").read_text().split()
    return write


def closed(cluster):
    return [one["metadata"]["name"] for one in cluster.list("Node") if one["spec"].get("unschedulable")]


def essence(cluster):
    return [(labels(one), annotations(one), one["spec"]) for one in cluster.list("Node")]


def fail_on(name):
    return {"ansible.builtin.fail": {"msg": "No disk space"}, "when": f"inventory_hostname == '{name}'"}


def no_pods_here(cluster):
    kubectl = f"{binaries.find('kubectl')} --kubeconfig={cluster.kubeconfig} --cache-dir={cluster.folder}/cache"
    listing = f"{kubectl} get pods -o name --field-selector spec.nodeName={{{{ inventory_hostname }}}}"
    return {"ansible.builtin.raw": f'pods=$({listing}) && test -z "$pods"'}


@pytest.mark.parametrize(
    ("keywords", "flags"), [({}, []), ({"serial": 1}, []), ({"serial": "25%"}, []), ({}, ["--forks=1"])], ids=str
)
def test_each_node_is_drained_patched_and_whole_again_before_the_next(
    keywords, flags, controlled, silent, play, command
):
    before = essence(controlled)
    with watching_ready_pods(controlled, "shop") as seen:
        output = command(*play(no_pods_here(controlled), keywords=keywords), *flags)
    assert (play.done(), seen.minimum) == (NODES, 2)
    assert "Done: n1, n2, n3." in output
    assert (essence(controlled), controlled.ledger("in_flight")) == (before, {})


def test_a_pdb_that_refuses_for_a_while_is_waited_for(controlled, silent, proxy, play, command):
    controlled.create(b.pdb("shop", {"app": "shop"}, minAvailable=3))
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(command, *play(no_pods_here(controlled)), "--limit=n1")
        eventually(lambda: len([call for call in proxy.calls if call.lists("poddisruptionbudgets")]) > 5)
        assert play.done() == []
        controlled.patch("PodDisruptionBudget", "shop", {"spec": {"minAvailable": 2}})
        run.result()
    assert play.done() == ["n1"]


def test_a_node_that_cannot_be_taken_holds_up_no_other_and_fails_the_run_at_its_end(controlled, silent, play, command):
    controlled.create(b.pod("bare", None, nodeName="n1"))
    output = command(*play(keywords={"serial": 1}, maintenance_timeout="8s"), "--limit=n1,n2", status=2)
    assert ("Failed: n1: It could not be taken" in output, play.done(), closed(controlled)) == (True, ["n2"], [])


@pytest.mark.parametrize("trouble", ["the tasks fail", "the node stays away"])
def test_a_failure_stops_the_run_and_the_next_run_takes_that_node_first(trouble, controlled, silent, play, command):
    tasks = [fail_on("n2")] if trouble == "the tasks fail" else []
    silent.update([] if tasks else ["n2"])
    output = command(*play(*tasks, maintenance_timeout="8s"), "--limit=n2,n3", status=2)
    assert ("Failed: n2: " in output, "Not reached: n3." in output, closed(controlled)) == (True, True, ["n2"])
    assert re.search(r"^n2 .*failed=1", output, re.MULTILINE)
    silent.clear()
    assert "Round 1 would take n2.\nRound 2 would take n1." in command(*play(), "--check", "--limit=n1,n2")
    assert "--limit n2" in command(*play(), "--limit=n1", status=2)
    command(*play(), "--limit=n1,n2")
    assert (play.done()[-2:], closed(controlled)) == (["n2", "n1"], [])


def test_two_hosts_that_fail_together_can_be_mended_one_by_one(controlled, silent, play, command):
    controlled.delete("Deployment", "shop")
    output = command(*play(fail_on("n2"), fail_on("n3"), maintenance_max_in_flight=3), status=2)
    assert "run again with --limit n2,n3" in output
    assert re.findall(r"^(n.) .*failed=1", output, re.MULTILINE) == ["n2", "n3"]
    for host in ("n2", "n3"):
        command(*play(), f"--limit={host}")
    assert (play.done(), closed(controlled)) == (NODES, [])


def test_a_run_that_is_killed_is_explained_by_status_and_finished_by_the_next(
    controlled, silent, play, command, playbook, tmp_path
):
    hang = {"ansible.builtin.raw": f"touch {tmp_path}/begun; until rm {tmp_path}/go; do sleep 0.2; done"}
    with subprocess.Popen(
        [*play(hang), "--limit=n1"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        eventually((tmp_path / "begun").exists)
        run.kill()
    (tmp_path / "go").touch()
    assert "It is in maintenance" in playbook("status", status_names="n1")
    assert "maintenance_force" in command(*play(maintenance_timeout="1s"), "--limit=n1", status=2)
    command(*play(maintenance_force=True), "--limit=n1")
    assert (play.done(), closed(controlled)) == (["n1"], [])


def test_two_runs_at_once_keep_the_limit(controlled, silent, play, command):
    out, most = {}, []

    def count(_change, one):
        out[one["metadata"]["name"]] = one["spec"].get("unschedulable", False)
        most.append(sum(out.values()))

    words = play()
    with watching(controlled, "Node", count), ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda name: command(*words, f"--limit={name}"), ["n1", "n2"]))
    assert (max(most), sorted(play.done())) == (1, ["n1", "n2"])


def test_handlers_run_before_the_node_is_returned(controlled, silent, play, command):
    reboot = no_pods_here(controlled) | {"name": "Reboot"}
    change = {"ansible.builtin.debug": {}, "changed_when": True, "notify": "Reboot"}
    assert "RUNNING HANDLER [Reboot]" in command(*play(change, keywords={"handlers": [reboot]}), "--limit=n1")


@pytest.mark.skipif(SSHD is None or os.getuid() != 0, reason=f"{MISSING} Only root can become another user here.")
def test_the_users_tasks_run_over_ssh_with_become_and_ours_on_the_controller(
    controlled, silent, play, command, tmp_path
):
    ask = {"ansible.builtin.raw": "echo $SSH_CONNECTION; id -un", "register": "said", "become_user": "nobody"}
    check = {"ansible.builtin.assert": {"that": ["'127.0.0.1' in said.stdout", "'nobody' in said.stdout", "rack == 7"]}}
    with running_sshd(tmp_path) as over_ssh:
        variables = over_ssh | {"maintenance_node": "n1", "rack": 7, "ansible_become_method": "su"}
        variables |= {"ansible_become_flags": "-s /bin/sh"}
        command(*play(ask, check, keywords={"become": True}, hosts={"web-1": variables}))
    assert (play.done(), closed(controlled)) == (["web-1"], [])


def test_a_host_that_cannot_be_reached_keeps_its_place_and_stops_the_run(controlled, silent, play, command, tmp_path):
    refusing = tmp_path / "ssh"
    refusing.write_text("#!/bin/sh\nexit 255\n")
    refusing.chmod(0o755)
    hosts = {"n1": {"ansible_ssh_executable": str(refusing)}, "n2": {"ansible_connection": "local"}}
    ping = {"ansible.builtin.ping": {}}
    # Ansible 2.16 reports the failure that stopped the play, and later versions the unreachable host.
    output = command(*play(ping, hosts=hosts), status=2 if version("ansible-core").startswith("2.16.") else 4)
    assert ("Not reached: n2." in output, play.done(), closed(controlled)) == (True, [], ["n1"])


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"hosts": {"n1": {}, "stranger": {}}}, "no Node is called stranger"),
        ({"hosts": {"n1": {}, "n2": {"maintenance_nod": "n3"}}}, "Did you mean maintenance_node?"),
        ({"maintenance_tasks": "nowhere.yml"}, "There is no task file at"),
        ({"maintenance_window": {"schedule": "0 25 * * *", "duration": "1h"}}, "Invalid maintenance_window"),
    ],
)
def test_bad_input_is_an_error_before_any_write(variables, complaint, cluster, proxy, play, command):
    cluster.create(list(map(node, NODES)))
    assert complaint in command(*play(keywords={"serial": 1}, **variables), status=2)
    assert proxy.writes == []


def test_a_check_run_shows_the_rounds_and_the_holds_and_runs_no_task(cluster, proxy, play, command):
    cluster.create(list(map(node, NODES)), b.pod("bare", None, nodeName="n3"))
    output = command(*play({"ansible.builtin.fail": {}}, maintenance_max_in_flight=2), "--check")
    assert ("Round 1 would take n1, n2." in output, "n3 would wait (PodHasNoController)" in output) == (True, True)
    assert proxy.writes == []


def test_it_works_in_a_cluster_that_has_no_karpenter_crds(play, command):
    with running_cluster(crds=None, controllers=True) as bare, repeating(bare.kubelets.renew_leases):
        bare.create(node("n1"), b.deployment("shop"))
        eventually(lambda: serving_pods(bare, "shop"))
        command(*play(no_pods_here(bare)), "--limit=n1", KUBECONFIG=bare.kubeconfig)
        assert (play.done(), len(serving_pods(bare, "shop"))) == (["n1"], 1)
