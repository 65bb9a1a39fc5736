"""The playbooks of deploy/awx, started through ansible-runner as AWX starts them."""

import json
import shutil
import tempfile

import ansible_runner
import pytest

from ...looks import annotations, verdict
from ...sandbox import builders as b
from ...sandbox import demo_fleet, drifter
from ...sandbox.background import repeating
from ..accounts import token_with
from ..state import tainted, versions
from .awx_server import Awx, Refused
from .shipped import DEPLOY, credential, variables_of_roles

PAUSED = "nodeops.karpenter/paused"
FINALIZER = {"metadata": {"finalizers": ["karpenter.sh/termination"]}}


def survey(name="survey.json"):
    return json.loads((DEPLOY / "awx" / name).read_text())


def launched_with(answers=None, spec=None):
    """The extra variables that AWX makes of the survey and these answers."""
    return Awx(DEPLOY / "awx").extra_vars({"survey_enabled": True, "survey_spec": spec or survey()}, answers)


@pytest.fixture
def job(cluster, tokens, built, command, tmp_path):
    """Runs a job of the project, with the collection that its requirements.yml installs."""
    shutil.copytree(built / "awx", tmp_path / "project")
    installed = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed")}
    command("sh", "-ec", "cd project; ansible-galaxy collection install -r collections/requirements.yml", **installed)

    def run(playbook, extra_vars, *, inventory=None, groups=None, token=tokens[0], status=0, flags=""):
        done = ansible_runner.run(
            private_data_dir=str(tmp_path),
            playbook=playbook,
            inventory={"all": {"hosts": {"localhost": {}}, "vars": inventory or {}, "children": groups or {}}},
            extravars=extra_vars | {"awx_job_id": 7, "awx_user_name": "on-call"},
            envvars=credential(cluster, token) | installed | {"TMPDIR": tempfile.mkdtemp(dir=tmp_path)},
            suppress_env_files=True,
            cmdline=flags,
            verbosity=3,
            quiet=True,
        )
        with done.stdout as output:
            printed = output.read()
        assert done.rc == status, printed[-5000:]
        assert token not in printed + json.dumps(list(done.events))
        (stats,) = (event for event in done.events if event["event"] == "playbook_on_stats")
        run.artifacts = stats["event_data"].get("artifact_data", {})
        return printed, run.artifacts.get("karpenter")

    return run


def test_a_job_takes_its_answers_as_text_and_leaves_its_summary_as_an_artifact(cluster, job):
    failed = b.condition("Launched", "False", "NoCapacity", message="{{ 6 * 7 }}")
    cluster.create(
        demo_fleet.objects(),
        b.pool("odd"),
        b.claim("odd", failed, b.condition("Registered", "Unknown", minutes_ago=20), launched=False, pool="odd"),
    )
    answers = {
        "karpenter_node_pools": "web, GPU, odd",
        "lifecycle_pool_ttls": "gpu=3m\r\n",
        "lifecycle_max_deletions": "2",
        "disruption_names": "node-web-2\n\n",
    }

    _, summary = job("reconcile.yml", launched_with(answers), inventory={"lifecycle_max_deletions": 0})

    assert (verdict(cluster.get("NodeClaim", "web-3"), "Ready"), tainted(cluster)) == (("True", "Ready"), ["web-2"])
    liveness = summary["steps"]["liveness"]
    assert [entry["name"] for entry in liveness["changes"] if entry["action"] == "deleted"] == ["gpu-1", "odd"]
    assert liveness["changes"][-1]["message"] == "{{ 6 * 7 }}"
    assert liveness["waiting"][0]["reason"] == "MaxDeletionsReached"


def test_an_unanswered_question_leaves_the_inventorys_limit_in_force(cluster, job):
    cluster.create(b.pool(), b.overdue("late"))
    _, summary = job("reconcile.yml", launched_with(), inventory={"lifecycle_max_deletions": 0})
    assert cluster.names("NodeClaim") == ["late"]
    assert [entry["reason"] for entry in summary["steps"]["liveness"]["waiting"]] == ["MaxDeletionsReached"]


@pytest.mark.parametrize("name", ["survey.json", "status-survey.json", "roll-survey.json"])
def test_an_empty_answer_or_default_never_reaches_a_job(name):
    spec = survey(name)
    for question in spec["spec"]:
        # AWX's editor saves this default with any question that it is used on.
        question |= {"default": "", "required": False}
        with pytest.raises(Refused):
            launched_with({question["variable"]: ""}, spec)
    assert launched_with(spec=spec) == {}


def test_an_answer_of_only_white_space_stops_the_job(cluster, job):
    cluster.create(b.pool(), b.overdue("late"))
    answers = launched_with({"lifecycle_max_deletions": " ", "disruption_names": "\r\n"})
    printed, _ = job("reconcile.yml", answers, inventory={"lifecycle_max_deletions": 0}, status=2)
    assert "The answer for lifecycle_max_deletions, disruption_names is only white space" in printed
    assert cluster.names("NodeClaim") == ["late"]


def test_a_job_reconciles_clusters_whose_settings_refer_to_their_own_variables(cluster, job):
    cluster.create(b.pool("eu"), b.running("a", pool="eu"))
    connection = {"karpenter_host": cluster.url, "karpenter_api_key": "{{ lookup('env', 'K8S_AUTH_API_KEY') }}"}
    clusters = {"clusters": {"hosts": {"eu": connection | {"karpenter_ca_cert": str(cluster.ca_cert), "site": "eu"}}}}
    shared = {"disruption_node_pools": "{{ site }}"}
    job("reconcile.yml", {"karpenter_clusters": "clusters"}, inventory=shared, groups=clusters)
    assert tainted(cluster) == ["a"]


def test_the_survey_asks_only_for_variables_that_roles_have(command):
    assert {question["variable"] for question in survey()["spec"]} - variables_of_roles(command) == set()


def test_answers_retire_and_repair_nodes(cluster, job):
    broken = {"conditions": [b.condition("Ready", "Unknown", minutes_ago=30)]}
    cluster.create(b.pool("web"), b.pool("db"), b.karpenter_lease())
    cluster.create(b.running("old", pool="web"), b.running("fine", pool="web"))
    cluster.create(b.running("broken", pool="db", status=broken))
    for name in cluster.names("NodeClaim"):
        cluster.patch("NodeClaim", name, FINALIZER)
    answers = {
        "retirement_rules": "- name: by-hand\r\n  names: [old]\r\n  replacement: after\r\n",
        "repair_conditions": "[{type: Ready, status: Unknown, ttl: 15m}]",
        "repair_missing_node_ttl": "10m",
    }
    job("reconcile.yml", launched_with(answers))
    leaving = [
        claim["metadata"]["name"] for claim in cluster.list("NodeClaim") if "deletionTimestamp" in claim["metadata"]
    ]
    assert leaving == ["broken", "old"]


def test_the_status_job_explains_the_nodes_that_are_named(cluster, job):
    cluster.create(demo_fleet.objects())
    printed, _ = job("status.yml", launched_with({"status_names": "node-db-1\r\n"}, survey("status-survey.json")))
    assert "default/postgres" in printed
    assert "node-web-1" not in printed


def test_pause_holds_the_schedule_until_resume_and_neither_needs_an_answer(cluster, job):
    cluster.create(b.pool(), b.overdue("late"))
    token = token_with(cluster, "pause")

    job("pause.yml", {}, token=token)
    [pause] = cluster.ledger("pauses").values()
    assert (pause["reason"], pause.keys()) == ("Paused from AWX by on-call, in job 7", {"reason", "since", "by"})
    job("reconcile.yml", launched_with(), inventory={"lifecycle_ttl": "1s"})
    assert cluster.names("NodeClaim") == ["late"]

    job("resume.yml", {}, token=token)
    assert cluster.ledger("pauses") == {}
    job("reconcile.yml", launched_with(), inventory={"lifecycle_ttl": "1s"})
    assert cluster.names("NodeClaim") == []


def test_pools_that_refer_to_an_undefined_variable_resume_nothing(cluster, job):
    cluster.create(b.pool())
    cluster.patch("NodePool", "default", {"metadata": {"annotations": {PAUSED: "incident"}}})
    inventory = {"pause_node_pools": "{{ never_defined }}"}
    printed, _ = job("resume.yml", {}, inventory=inventory, token=token_with(cluster, "pause"), status=2)
    assert ("never_defined" in printed, PAUSED in annotations(cluster.get("NodePool", "default"))) == (True, True)


@pytest.mark.parametrize("playbook", ["reconcile.yml", "roll.yml", "pause.yml"])
def test_a_mistyped_variable_in_the_inventory_stops_a_job_that_can_write(cluster, job, playbook):
    cluster.create(b.pool(), b.joined("a"))
    before = versions(cluster)
    printed, _ = job(playbook, {}, inventory={"karpenter_contxt": "prod"}, status=2)
    assert "Did you mean karpenter_context?" in printed
    assert (versions(cluster), cluster.ledger("pauses")) == (before, {})


def test_the_roll_job_takes_its_answers_and_the_maintenance_job_previews_its_rounds(cluster, tokens, job):
    cluster.create(b.pool("web", annotations=b.HASHED), drifter.machine("a"))
    answers = launched_with({"roll_node_pools": "web", "roll_max_in_flight": "50%"}, survey("roll-survey.json"))
    with repeating(drifter.Drifter(cluster).act):
        assert "The roll is complete: 1 of 1 node done." in job("roll.yml", answers)[0]
    printed, _ = job("maintenance.yml", {"maintenance_node": "node-new-1"}, token=tokens[1], flags="--check")
    assert "Round 1 would take node-new-1." in printed


def test_the_workflow_applies_the_plan_that_its_first_job_left_as_an_artifact(cluster, job):
    cluster.create(b.pool("web", annotations=b.HASHED), drifter.machine("planned"))
    rules = {"retirement_rules": [{"name": "old", "older_than": "30m"}]}
    assert "There is no plan" in job("apply.yml", rules, status=2)[0]
    job("plan.yml", rules, flags="--check")
    cluster.create(drifter.machine("later"))
    with repeating(drifter.Drifter(cluster).act):
        job("apply.yml", rules | {"awx_plans": job.artifacts["awx_plans"]}, flags="--skip-tags retirement")
    assert cluster.names("NodeClaim") == ["later", "new-1"]
