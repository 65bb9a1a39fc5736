"""deploy/awx/setup.yml, with the real awx.awx modules and a stand-in for AWX."""

import copy
import json
import re

import pytest

from ...other_collections import OTHERS
from .awx_server import TOKEN, running_awx
from .shipped import DEPLOY

NAME = "Karpenter reconciler"
JOBS = ("status", "pause", "resume", "roll", "maintenance", "plan", "apply")
CLUSTER_TOKEN = "t0ken-of-the-cluster"


@pytest.fixture
def awx():
    with running_awx(DEPLOY / "awx") as running:
        yield running


@pytest.fixture
def set_up(awx, command, tmp_path):
    (tmp_path / "ca.crt").write_text("The cluster's CA")

    def run(status=0, **variables):
        given = {"awx_image": "image", "awx_project_url": "https://git.example.com/awx.git"} | variables
        output = command(
            *("ansible-playbook", "-vvv", DEPLOY / "awx/setup.yml", "-e", json.dumps(given)),
            status=status,
            ANSIBLE_COLLECTIONS_PATH=OTHERS,
            CONTROLLER_HOST=awx.url,
            CONTROLLER_OAUTH_TOKEN=TOKEN,
            K8S_AUTH_HOST="https://cluster.invalid",
            K8S_AUTH_API_KEY=CLUSTER_TOKEN,
            K8S_AUTH_SSL_CA_CERT=tmp_path / "ca.crt",
        )
        assert TOKEN not in output
        assert CLUSTER_TOKEN not in output
        return output

    return run


def stored(awx):
    return copy.deepcopy([obj for obj in awx.objects if obj["type"] != "project_update"])


def changed_tasks(output):
    return [task.split("]")[0] for task in output.split("\nTASK [")[1:] if re.search("^changed: ", task, re.MULTILINE)]


def test_it_creates_the_templates_a_workflow_and_a_schedule_and_a_second_run_alters_nothing(awx, set_up):
    rules = [{"name": "monthly", "older_than": "30d"}]
    answers = {"lifecycle_ttl": "10m", "lifecycle_max_deletions": 0, "retirement_rules": rules}
    answers |= {"report_fail_on_drift": True, "disruption_names": " ", "disruption_key": None}
    set_up(awx_schedule_answers=answers)

    templates = {template["name"]: template for template in awx.find("job_templates")}
    assert {name: template["playbook"] for name, template in templates.items()} == {
        NAME: "reconcile.yml",
        **{f"{NAME}: {job}": f"{job}.yml" for job in JOBS},
    }
    assert (templates[f"{NAME}: plan"]["job_type"], templates[f"{NAME}: apply"]["skip_tags"]) == ("check", "retirement")
    plan, approval, apply = awx.find("workflow_job_template_nodes")
    assert [node["success_nodes"] for node in (plan, approval, apply)] == [[approval["id"]], [apply["id"]], []]
    assert [node["unified_job_template"] for node in (plan, approval, apply)] == [
        templates[f"{NAME}: plan"]["id"],
        awx.one("workflow_approval_templates")["id"],
        templates[f"{NAME}: apply"]["id"],
    ]
    credential = awx.one("credentials")
    assert credential["inputs"]["bearer_token"] == CLUSTER_TOKEN
    for template in templates.values():
        assert template["credentials"] == [credential["id"]]
        assert not any("default" in question for question in template["survey_spec"].get("spec", ()))
    for one_click in (templates[f"{NAME}: pause"], templates[f"{NAME}: resume"]):
        assert not [field for field, value in one_click.items() if field.startswith(("ask_", "survey_")) and value]
    schedule = awx.one("schedules")
    assert (schedule["unified_job_template"], schedule["enabled"]) == (templates[NAME]["id"], True)
    assert awx.extra_vars(templates[NAME], schedule["extra_data"]) == {
        "lifecycle_ttl": "10m",
        "lifecycle_max_deletions": "0",
        "retirement_rules": json.dumps(rules),
        "report_fail_on_drift": "true",
    }

    before = stored(awx)
    # AWX never shows a secret again, so awx.awx sends it each time. That is also what rotates the token.
    assert changed_tasks(set_up(awx_schedule_answers=answers)) == ["Store the cluster's credential"]
    assert stored(awx) == before


def test_it_upgrades_what_the_last_release_set_up_and_keeps_the_operators_schedule(awx, set_up):
    named = {"name": NAME, "organization": awx.one("organizations")["id"]}
    source = {"scm_type": "git", "scm_url": "https://git.example.com/awx.git", "scm_branch": "main"}
    project = awx.create(
        "projects", named | source | {"name": f"{NAME} playbooks"} | {"playbook_files": ["reconcile.yml", "status.yml"]}
    )
    question = {"variable": "lifecycle_max_deletions", "type": "text", "required": False, "default": "", "min": 0}
    survey = {"survey_enabled": True, "survey_spec": {"spec": [question]}}
    template = awx.create("job_templates", named | survey | {"project": project["id"], "playbook": "reconcile.yml"})
    by_hand = {"enabled": False, "extra_data": {"lifecycle_max_deletions": "3"}}
    hourly = {"rrule": "DTSTART:20260101T000000Z RRULE:FREQ=HOURLY;INTERVAL=1"}
    awx.create("schedules", {"name": NAME, "unified_job_template": template["id"]} | hourly | by_hand)
    assert awx.extra_vars(template) == {"lifecycle_max_deletions": ""}

    set_up()

    assert (awx.one("projects")["id"], project["name"]) == (template["project"], f"{NAME} playbooks")
    assert awx.extra_vars(template) == {}
    assert len(awx.find("job_templates")) == 1 + len(JOBS)
    assert awx.one("schedules").items() >= by_hand.items()


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"awx_project_url": ""}, "Set -e awx_project_url"),
        ({"awx_schedule_answers": {"lifecycle_tll": "5m"}}, "The survey does not ask for lifecycle_tll."),
        ({"awx_schedule_answers": "lifecycle_ttl=5m"}, "awx_schedule_answers must be a mapping"),
    ],
)
def test_bad_input_stops_it_before_anything_is_created(awx, set_up, variables, message):
    before = stored(awx)
    assert message in set_up(status=2, **variables).split("fatal: ")[1]
    assert stored(awx) == before
