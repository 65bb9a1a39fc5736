"""The machines role, alone and in the reconcile playbook, with task files that do their own bookkeeping."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from ..looks import conditions, verdict
from ..sandbox import binaries
from ..sandbox import builders as b
from ..sandbox import rack as racks
from ..sandbox.waiting import eventually
from ..sandbox.watching import serving_pods, watching_ready_pods
from .machines import FINALIZER, POOL, hold_only, provider_ids, uid_of
from .state import by_name, versions

LAUNCH = {"ansible.builtin.include_tasks": str(racks.EXAMPLES / "launch.yml")}
TERMINATE = {"ansible.builtin.include_tasks": str(racks.EXAMPLES / "terminate.yml")}
SECRET = "hunter2-of-the-bmc"


@pytest.fixture
def rack(request, proxy, monkeypatch, tmp_path):
    cluster = request.getfixturevalue("controlled" if "controlled" in request.fixturenames else "cluster")
    hold_only(monkeypatch, cluster, "termination")
    cluster.create(racks.pool())
    return racks.Rack(cluster, tmp_path / "rack", 3)


@pytest.fixture
def written(tmp_path):
    """Writes its arguments as a YAML list, and returns the file's path."""

    def write(name, *items):
        (tmp_path / name).write_text(yaml.safe_dump(list(items)))
        return str(tmp_path / name)

    return write


@pytest.fixture
def role(command, rack, written):
    """Runs the role in a play of the user's own. `keywords` go on that play."""

    def run(*flags, status=0, keywords=None, **variables):
        play = {
            "hosts": "localhost",
            "gather_facts": False,
            "vars": {**rack.variables, **variables},
            "roles": ["nodeops.karpenter.machines"],
            **(keywords or {}),
        }
        return command("ansible-playbook", written("site.yml", play), *flags, status=status)

    return run


@pytest.fixture
def reconcile(playbook, rack, tmp_path):
    """Runs the playbook, and returns its JSON report with what it printed in `output`."""

    def run(*flags, status=0, **variables):
        report = tmp_path / "report.json"
        given = {"report_json_path": report, **rack.variables, **variables}
        output = playbook("reconcile", *flags, status=status, **given)
        return json.loads(report.read_text()) | {"output": output}

    return run


def as_admin(cluster, *words, **keywords):
    """A task in which someone else changes the cluster."""
    kubectl = [
        str(binaries.find("kubectl")),
        f"--kubeconfig={cluster.kubeconfig}",
        f"--cache-dir={cluster.folder}/cache",
    ]
    return {"ansible.builtin.command": {"argv": [*kubectl, *words]}, **keywords}


def add_leaving(cluster, rack, **servers):
    """Deleted claims that have no Node, each with the server that carries its uid."""
    for name, server in servers.items():
        status = {"providerID": racks.provider_id(server)}
        cluster.create(racks.claim(name, finalizers=[FINALIZER], status=status))
        rack.give(server, uid_of(cluster, name))
        cluster.delete("NodeClaim", name)


def only_for(name):
    return f"machine.node_claim == '{name}'"


def launch_message(cluster, name):
    return conditions(cluster.get("NodeClaim", name))["Launched"]["message"]


def test_with_no_selection_it_makes_no_request(cluster, proxy, role):
    cluster.create(racks.claim("a"))
    role(machines_node_pools=None, karpenter_node_pools=racks.POOL)
    assert proxy.calls == []


def test_a_missing_task_file_is_an_error_before_any_write(cluster, proxy, rack, role, playbook):
    cluster.create(racks.claim("a"), b.joined("b"))
    missing = {"machines_terminate_tasks": "nowhere.yml"}
    assert "There is no task file at" in role(status=2, **missing)
    assert "There is no task file at" in playbook("reconcile", status=2, **(rack.variables | missing))
    assert proxy.writes == []


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"block": [{"comand": f"login {SECRET}"}]}, "couldn't resolve module/action 'comand'"),
        ({"ansible.builtin.command": f"login {SECRET}", "delegate": "bmc"}, "conflicting action statements"),
        ({"hosts": "localhost", "tasks": []}, "and no play"),
    ],
)
def test_so_is_a_task_file_that_ansible_cannot_load(entry, complaint, cluster, proxy, rack, playbook, written):
    cluster.create(racks.claim("a"), b.joined("b"))
    broken = {"machines_launch_tasks": written("broken.yml", entry)}
    output = playbook("reconcile", status=2, **(rack.variables | broken))
    assert (complaint in output, SECRET in output, proxy.writes) == (True, False, [])


def test_a_module_from_a_library_folder_needs_its_full_name_and_the_error_says_so(cluster, role, written, tmp_path):
    cluster.create(racks.claim("a"))
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "bmc.sh").write_text("#!/bin/sh\necho '{}'\n")
    assert "ansible.legacy.NAME" in role(status=2, machines_launch_tasks=written("short.yml", {"bmc": {}}))
    role(machines_launch_tasks=written("full.yml", {"ansible.legacy.bmc": {}}, LAUNCH))
    assert provider_ids(cluster) == {"a": "rack://server-1"}


@pytest.mark.parametrize("how", [{"flags": ["--check"]}, {"keywords": {"check_mode": True}}])
def test_check_mode_runs_neither_file(cluster, proxy, rack, role, written, tmp_path, how):
    cluster.create(racks.claim("a"))
    add_leaving(cluster, rack, b="server-1")
    tasks = written("mark.yml", {"ansible.builtin.command": f"touch {tmp_path}/ran", "check_mode": False})
    files = {"machines_launch_tasks": tasks, "machines_terminate_tasks": tasks}
    assert "changed=2" in role(*how.get("flags", []), keywords=how.get("keywords"), **files)
    assert (proxy.writes, (tmp_path / "ran").exists()) == ([], False)


def test_with_no_files_nothing_is_launched_and_machines_wait(cluster, rack, reconcile):
    cluster.create(racks.claim("a"))
    add_leaving(cluster, rack, b="server-1")
    steps = reconcile("--tags", "machines", machines_launch_tasks="", machines_terminate_tasks="")["steps"]
    assert (list(steps), by_name(steps["termination"]["waiting"], "reason")) == (
        ["termination"],
        {"b": "AwaitingTermination"},
    )
    assert rack.running() == ["server-1"]


def test_each_tag_runs_its_own_file(cluster, rack, reconcile):
    cluster.create(racks.claim("a"))
    add_leaving(cluster, rack, b="server-2")
    assert list(reconcile("--tags", "launch")["steps"]) == ["launch"]
    assert rack.running() == ["server-1", "server-2"]
    cluster.create(racks.claim("c"))
    assert list(reconcile("--tags", "termination")["steps"]) == ["termination"]
    assert (rack.running(), provider_ids(cluster)) == (["server-1"], {"a": "rack://server-1", "c": None})


def test_one_failure_holds_up_no_other_machine_and_the_report_counts_each_once(
    cluster, rack, reconcile, written, tmp_path
):
    cluster.create([racks.claim(name) for name in ("a-fails", "b-works", "c-silent")])
    add_leaving(cluster, rack, stuck="server-2", works="server-3")
    fail = {"name": "Ask the BMC", "ansible.builtin.command": "false"}
    report = reconcile(
        "--tags=machines",
        status=2,
        machines_launch_tasks=written(
            "on.yml", fail | {"when": only_for("a-fails")}, LAUNCH | {"when": only_for("b-works")}
        ),
        machines_terminate_tasks=written("off.yml", fail | {"when": only_for("stuck")}, TERMINATE),
        report_metrics_path=tmp_path / "metrics.prom",
    )
    assert "These steps failed: termination, launch." in report["output"]
    assert provider_ids(cluster) == {
        "a-fails": None,
        "b-works": "rack://server-1",
        "c-silent": None,
        "stuck": "rack://server-2",
    }
    assert rack.running() == ["server-1", "server-2"]
    assert launch_message(cluster, "a-fails").startswith("The task 'Ask the BMC' failed: ")
    assert "without setting the fact machine_provider_id" in launch_message(cluster, "c-silent")

    launch, termination = report["steps"]["launch"], report["steps"]["termination"]
    assert launch["counts"] == {"changed": 3, "waiting": 0, "errors": 2, "unchanged": 2}
    assert launch["msg"].startswith("Recorded a failed launch on 2 NodeClaims, recorded the launch of 1 NodeClaim.")
    assert by_name(termination["changes"], "action").items() >= {"stuck": "handed_over", "works": "released"}.items()
    assert by_name(termination["waiting"], "reason") == {"stuck": "AwaitingTermination"}
    assert by_name(termination["errors"], "reason") == {"stuck": "TerminationFailed"}
    metrics = (tmp_path / "metrics.prom").read_text()
    for name, count in {
        "machines_launched": 1,
        "launches_failed": 2,
        "machines_released": 1,
        "machines_leaving": 1,
    }.items():
        assert f'karpenter_reconcile_{name}{{cluster="default",nodepool="metal"}} {count}.0' in metrics


def test_a_play_that_ignores_errors_releases_no_machine_whose_file_failed(cluster, rack, role, written):
    add_leaving(cluster, rack, a="server-1")
    role(keywords={"ignore_errors": True}, machines_terminate_tasks=written("off.yml", {"ansible.builtin.fail": {}}))
    assert cluster.names("NodeClaim") == ["a"]


def test_a_file_that_includes_a_missing_one_releases_nothing(cluster, rack, role, written):
    add_leaving(cluster, rack, a="server-1", b="server-2")
    broken = {"ansible.builtin.include_tasks": "{{ 'nowhere' }}.yml", "when": only_for("a")}
    role(status=2, machines_terminate_tasks=written("off.yml", broken, TERMINATE))
    assert (cluster.names("NodeClaim"), rack.running()) == (["a"], ["server-1"])


def test_claims_that_go_during_a_launch_leave_no_server_on(cluster, rack, reconcile, written):
    cluster.create([racks.claim(name) for name in ("a-deleted", "b-forced", "c-queued")])
    delete = ("delete", "--wait=false", "nodeclaim")
    tasks = written(
        "on.yml",
        as_admin(cluster, *delete, "{{ machine.node_claim }}", "c-queued"),
        as_admin(
            cluster,
            *("patch", "nodeclaim", "b-forced", "--type=merge", '--patch={"metadata": {"finalizers": null} }'),
            when=only_for("b-forced"),
        ),
        LAUNCH,
    )
    report = reconcile("--tags=machines", "--forks=1", machines_launch_tasks=tasks)
    assert rack.running() == ["server-1"]
    assert report["steps"]["launch"]["warnings"] == [
        "These machines lost their claim while they were launched, and are to be terminated: rack://server-2"
    ]
    waiting = reconcile("--tags=termination")["steps"]["termination"]["waiting"]
    assert (by_name(waiting, "reason"), rack.running(), rack.owners()) == ({"c-queued": "LaunchInProgress"}, [], {})
    assert provider_ids(cluster) == {"c-queued": None}
    reconcile("--tags=termination", machines_launch_timeout="1s")
    assert cluster.names("NodeClaim") == []


def test_a_machine_that_is_left_over_fails_the_pass_and_is_named(cluster, rack, reconcile, written):
    cluster.create(racks.claim("a"))
    uid = uid_of(cluster, "a")
    tasks = written(
        "on.yml",
        as_admin(cluster, "patch", "nodeclaim", "a", "--type=merge", '--patch={"metadata": {"finalizers": null} }'),
        as_admin(cluster, "delete", "nodeclaim", "a"),
        LAUNCH,
    )
    report = reconcile("--tags=launch", status=2, machines_launch_tasks=tasks, machines_terminate_tasks="")
    [error] = report["steps"]["launch"]["errors"]
    assert error["reason"] == "MachineLeftOver"
    assert uid in error["message"]


def test_a_pause_that_begins_during_one_file_stops_the_next(cluster, rack, role, written):
    add_leaving(cluster, rack, a="server-1", b="server-2")
    pause = as_admin(cluster, "annotate", "nodepool", racks.POOL, "nodeops.karpenter/paused=true")
    role(machines_terminate_tasks=written("off.yml", TERMINATE, pause))
    assert rack.running() == ["server-2"]
    assert "b" in cluster.names("NodeClaim")


def test_text_from_the_cluster_is_never_templated(cluster, rack, role, written, tmp_path):
    text = "{{ 6 * 7 }} {% if true %}"
    addresses = [{"type": "Hostname", "address": text}]
    node = b.node("b", labels={b.POOL: racks.POOL}, finalizers=[FINALIZER], status={"addresses": addresses})
    node["spec"]["providerID"] = "rack://{{6*7}}"
    cluster.create(racks.claim("a", requirements=[{"key": "size", "operator": "In", "values": [text]}]), node)
    cluster.delete("Node", "node-b")

    def keeping(name, value):
        return written(
            f"{name}.yml",
            {"ansible.builtin.set_fact": {"kept": f"{{{{ {value} }}}}"}},
            {"ansible.builtin.copy": {"dest": f"{tmp_path}/{name}", "content": "{{ kept }}"}},
            {"ansible.builtin.fail": {"msg": "{{ kept }}"}},
        )

    role(
        status=2,
        machines_wait="30s",
        machines_launch_tasks=keeping("on", "machine.requirements[0]['values'][0]"),
        machines_terminate_tasks=keeping("off", "machine.addresses[0].address ~ machine.provider_id"),
    )
    assert (tmp_path / "on").read_text() == text
    assert (tmp_path / "off").read_text() == text + "rack://{{6*7}}"
    assert launch_message(cluster, "a").endswith(text)


def test_the_failure_of_a_no_log_task_stays_hidden(cluster, reconcile, written, monkeypatch):
    monkeypatch.setenv("BMC_PASSWORD", SECRET)
    fail = {"ansible.builtin.fail": {"msg": "{{ lookup('env', 'BMC_PASSWORD') }}"}}
    ways = {
        "task": fail | {"no_log": True},
        "block": {"block": [fail], "no_log": True},
        "templated": fail | {"no_log": "{{ hide | default(true) }}"},
        "loop": fail | {"no_log": True, "loop": [1]},
    }
    cluster.create([racks.claim(name) for name in ways])
    tasks = written("on.yml", *(task | {"when": only_for(name)} for name, task in ways.items()))
    report = reconcile("--tags=launch", "-v", status=2, machines_launch_tasks=tasks)
    assert report["steps"]["launch"]["counts"]["errors"] == len(ways)
    # From 2.19 on, Ansible itself prints the message of any task that fails, on a line of this kind.
    report["output"] = [line for line in report["output"].splitlines() if not line.startswith("[ERROR]: Task failed")]
    assert SECRET not in json.dumps([report, cluster.list("NodeClaim"), cluster.list("Event")])


@pytest.fixture
def dead_host(tmp_path):
    """An inventory whose host `dead` is reached by SSH, through a stand-in that opens no connection and fails."""
    ssh = tmp_path / "ssh"
    ssh.write_text("#!/bin/sh\necho 'No route to host' >&2\nexit 255\n")
    ssh.chmod(0o755)
    (tmp_path / "hosts").write_text(f"dead ansible_ssh_executable={ssh}\n")
    return f"--inventory={tmp_path}/hosts"


def test_an_unreachable_server_fails_its_own_machine_and_its_tasks_never_run_here(
    cluster, rack, reconcile, written, dead_host
):
    cluster.create(racks.claim("a-dead"), racks.claim("b"))
    add_leaving(cluster, rack, dead="server-2", works="server-3")
    host = {"vars": {"rack_host": "{{ 'dead' if 'dead' in machine.node_claim else 'localhost' }}"}}
    report = reconcile(
        dead_host,
        status=2,
        machines_launch_tasks=written("on.yml", LAUNCH | host),
        machines_terminate_tasks=written("off.yml", TERMINATE | host),
    )
    assert provider_ids(cluster) == {"a-dead": None, "b": "rack://server-1", "dead": "rack://server-2"}
    assert rack.running() == ["server-1", "server-2"]
    assert "No route to host" in report["steps"]["termination"]["errors"][0]["message"]


def test_an_unreachable_server_is_not_released_even_if_the_play_ignores_that(cluster, rack, role, written, dead_host):
    add_leaving(cluster, rack, a="server-1")
    tasks = written("off.yml", {"ansible.builtin.raw": "true", "delegate_to": "dead"})
    role(dead_host, status=4, keywords={"ignore_unreachable": True}, machines_terminate_tasks=tasks)
    assert cluster.names("NodeClaim") == ["a"]


def test_a_host_that_stands_for_a_cluster_is_never_connected_to(cluster, rack, reconcile, playbook, written, dead_host):
    cluster.create(racks.claim("a"))
    tasks = written(
        "on.yml",
        {"ansible.builtin.ping": {}},
        {"ansible.builtin.assert": {"that": f"ansible_python_interpreter == '{sys.executable}'"}},
        LAUNCH,
    )
    variables = rack.variables | {"machines_launch_tasks": tasks, "karpenter_clusters": "ungrouped"}
    playbook(
        "reconcile",
        dead_host,
        karpenter_host='{{ lookup("env", "K8S_AUTH_HOST") }}',
        karpenter_api_key=cluster.token,
        **variables,
    )
    assert provider_ids(cluster) == {"a": "rack://server-1"}


def test_two_passes_that_overlap_give_each_claim_one_server(cluster, rack, playbook, written, tmp_path):
    cluster.create(racks.claim("a"), racks.claim("b"))
    (tmp_path / "arrived").mkdir()
    # Each pass waits in the first claim's file until the other is in it too.
    meet = f"cd {tmp_path}/arrived; mktemp -p .; timeout 60 sh -c 'until [ $(ls | wc -l) = 2 ]; do sleep 0.1; done'"
    tasks = written("on.yml", {"ansible.builtin.shell": meet, "when": only_for("a")}, LAUNCH)
    variables = rack.variables | {"machines_launch_tasks": tasks}
    with ThreadPoolExecutor(2) as passes:
        list(passes.map(lambda _: playbook("reconcile", "--tags=machines", **variables), range(2)))
    given = {uid_of(cluster, name): machine for name, machine in provider_ids(cluster).items()}
    assert {uid: racks.provider_id(server) for server, uid in rack.owners().items()} == given
    assert sorted(rack.owners()) == ["server-1", "server-2"]


def test_the_examples_find_a_server_by_uid_alone(cluster, rack, role):
    """Launches were cut off before they were recorded, and another claim's server has been given away."""
    cluster.create(racks.claim("again"), racks.claim("full"), racks.claim("no-id", finalizers=[FINALIZER]))
    add_leaving(cluster, rack, stale="server-1")
    rack.give("server-1", "another-uid")
    rack.give("server-2", uid_of(cluster, "no-id"))
    rack.give("server-3", uid_of(cluster, "again"))
    cluster.delete("NodeClaim", "no-id")
    role(status=2)
    assert provider_ids(cluster) == {"again": "rack://server-3", "full": None}
    assert "The rack has no free server" in launch_message(cluster, "full")
    assert rack.running() == ["server-1", "server-3"]
    assert rack.owners() == {"server-1": "another-uid", "server-3": uid_of(cluster, "again")}


def test_one_rule_rolls_a_pool_while_a_deployment_stays_available(controlled, rack, engine, reconcile):
    old = {"old-1": "server-1", "old-2": "server-2"}
    controlled.create([racks.claim(name, age=60) for name in old])
    for name, server in old.items():
        rack.give(server, uid_of(controlled, name))
        engine("launch", launched={uid_of(controlled, name): racks.provider_id(server)}, **POOL)
    rack.boot()
    engine("registration")
    engine("initialization")
    controlled.create(b.deployment("web", 3), b.pdb("web", {"app": "web"}, minAvailable=2))
    eventually(lambda: len(serving_pods(controlled, "web")) == 3)

    rules = json.dumps([{"name": "new-image", "created_before": b.ago(30), "min_nodes": 2}])
    replacer = racks.Replacer(controlled, 2, old)
    with watching_ready_pods(controlled, "web") as seen:
        for _ in range(8):
            replacer.top_up()
            rack.boot()
            before = versions(controlled)
            if not reconcile(retirement_rules=rules, machines_wait="1m")["changed"]:
                break
    assert versions(controlled) == before
    assert seen.minimum >= 2
    assert controlled.names("NodeClaim") == ["new-1", "new-2"]
    assert sorted(rack.owners().values()) == sorted(uid_of(controlled, name) for name in ("new-1", "new-2"))
    assert controlled.names("Node") == rack.running()
    assert {verdict(claim, "Initialized")[0] for claim in controlled.list("NodeClaim")} == {"True"}
