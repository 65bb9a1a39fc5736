"""The scripts of deploy/pipelines, run as each service runs them."""

import json
import re
import shutil

import pytest
import yaml

from ...sandbox import builders as b
from ...sandbox import drifter
from ...sandbox.background import repeating
from ...sandbox.proxy import Reply, serving
from ..state import tainted, versions
from .shipped import DEPLOY

SYSTEMS = ("github-actions", "gitlab-ci")


@pytest.fixture
def gitlab_api():
    """It keeps packages, and says that the commit "merge" is that of a merge request whose last commit is "head"."""
    packages = {}

    def handle(call):
        if call.headers.get("JOB-TOKEN") != "job-token":
            return Reply(401, b"")
        if call.path == "/projects/1/repository/commits/merge/merge_requests":
            return Reply(
                200, json.dumps([{"sha": "other", "state": "opened"}, {"sha": "head", "state": "merged"}]).encode()
            )
        if call.method == "PUT":
            packages[call.path] = call.body
        return Reply(200, packages[call.path]) if call.path in packages else Reply(404, b"")

    with serving(handle) as server:
        yield server.url


@pytest.fixture(params=SYSTEMS)
def pipeline(request, cluster, tokens, command, gitlab_api, tmp_path):
    """Runs a job. Returns its log, and the reports that the service then shows."""
    definition = yaml.safe_load((DEPLOY / f"pipelines/{request.param}.yml").read_text())
    shutil.copy(cluster.ca_cert, tmp_path / "cluster-ca.crt")
    secrets = {"K8S_TOKEN": tokens[0], "K8S_READ_ONLY_TOKEN": tokens[1]}
    common = {"KUBECONFIG": "/nonexistent", "K8S_AUTH_HOST": cluster.url}

    def github(job, status, **variables):
        """The folder of plans stays where it is, as the two artifact actions would leave it."""
        scratch = tmp_path / f"scratch-of-{job}"
        scratch.mkdir()
        variables |= common | {"RUNNER_TEMP": scratch, "GITHUB_STEP_SUMMARY": scratch / "summary"}
        reconcile, show = (step for step in definition["jobs"][job]["steps"] if "run" in step)
        token = secrets[re.fullmatch(r"\${{ secrets\.(\w+) }}", reconcile["env"]["K8S_AUTH_API_KEY"])[1]]
        log = command("sh", "-ec", reconcile["run"], status=status, K8S_AUTH_API_KEY=token, **variables)
        assert show["if"] == "always()"
        command("sh", "-ec", show["run"], **variables)
        return log, (scratch / "summary").read_text()

    def gitlab(job, status, **variables):
        shutil.rmtree(tmp_path / "plans", ignore_errors=True)
        variables |= common | secrets | {"K8S_AUTH_SSL_CA_CERT": tmp_path / "cluster-ca.crt"}
        variables |= {"PROJECT_API": f"{gitlab_api}/projects/1", "CI_JOB_TOKEN": "job-token"}
        commit = "head" if job == "check" else "merge"
        log = command(
            "sh", "-ec", "\n".join(definition[job]["script"]), status=status, CI_COMMIT_SHA=commit, **variables
        )
        artifacts = definition["default"]["artifacts"]
        assert artifacts["when"] == "always"
        return log, "".join(path.read_text() for paths in artifacts["paths"] for path in sorted(tmp_path.glob(paths)))

    return github if request.param == "github-actions" else gitlab


def test_it_shows_the_plan_and_on_merge_applies_that_and_finishes_the_roll(cluster, pipeline, tmp_path):
    cluster.create(b.pool("web", annotations=b.HASHED), drifter.machine("a"), drifter.machine("b"))
    (tmp_path / "karpenter-vars.yml").write_text("retirement_rules: [{name: old, older_than: 30m}]\n")
    shown = pipeline("check", status=0)[1]
    assert ("node-a" in shown, "node-b" in shown) == (True, True)
    cluster.create(drifter.machine("later"))
    with repeating(drifter.Drifter(cluster).act):
        pipeline("apply", status=0)
    assert cluster.names("NodeClaim") == ["later", "new-1", "new-2"]


def test_a_change_that_has_no_rules_is_applied_too(cluster, pipeline, tmp_path):
    cluster.create(b.pool(), b.running("a"))
    (tmp_path / "karpenter-vars.yml").write_text("disruption_names: [a]\n")
    assert "**would be tainted** `Node/node-a`" in pipeline("check", status=0)[1]
    assert "**tainted** `Node/node-a`" in pipeline("apply", status=0)[1]
    assert tainted(cluster) == ["a"]


def test_it_shows_all_three_clusters_although_one_fails(cluster, tokens, pipeline, tmp_path):
    hosts = {}
    for name, token in (("ap", "expired"), ("eu", tokens[1]), ("us", tokens[1])):
        cluster.create(b.pool(name), b.running(name, b.condition("NodeReady"), pool=name))
        connection = {"karpenter_host": cluster.url, "karpenter_ca_cert": "cluster-ca.crt", "karpenter_api_key": token}
        hosts[name] = connection | {"karpenter_node_pools": name, "disruption_names": name}
    (tmp_path / "clusters.yml").write_text(yaml.safe_dump({"clusters": {"hosts": hosts}}))
    (tmp_path / "karpenter-vars.yml").write_text("karpenter_clusters: clusters\n")

    _, shown = pipeline("check", status=2, ANSIBLE_INVENTORY="clusters.yml")

    assert re.findall(r"^## Karpenter nodes of `(\w+)`", shown, re.MULTILINE) == ["ap", "eu", "us"]
    assert "401" in shown
    assert re.findall(r"\*\*would be tainted\*\* `Node/node-(\w+)`", shown) == ["eu", "us"]


def test_an_unknown_variable_stops_it(cluster, pipeline, tmp_path):
    cluster.create(b.pool(), b.joined("a"))
    (tmp_path / "karpenter-vars.yml").write_text("karpenter_paused: true\n")
    before = versions(cluster)
    assert "karpenter_paused" in pipeline("check", status=2)[0]
    assert versions(cluster) == before
