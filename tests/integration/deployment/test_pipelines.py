"""The scripts of deploy/pipelines, run as each service runs them."""

import re
import shutil

import pytest
import yaml

from ...sandbox import builders as b
from ..state import tainted, versions
from .shipped import DEPLOY

SYSTEMS = ("github-actions", "gitlab-ci")


@pytest.fixture(params=SYSTEMS)
def pipeline(request, cluster, tokens, command, tmp_path):
    """Runs a job. Returns its log, and the reports that the service then shows."""
    definition = yaml.safe_load((DEPLOY / f"pipelines/{request.param}.yml").read_text())
    shutil.copy(cluster.ca_cert, tmp_path / "cluster-ca.crt")
    secrets = {"K8S_TOKEN": tokens[0], "K8S_READ_ONLY_TOKEN": tokens[1]}
    common = {"KUBECONFIG": "/nonexistent", "K8S_AUTH_HOST": cluster.url}

    def github(job, status, **variables):
        scratch = tmp_path / f"scratch-of-{job}"
        scratch.mkdir()
        variables |= common | {"RUNNER_TEMP": scratch, "GITHUB_STEP_SUMMARY": scratch / "summary"}
        _checkout, reconcile, show = definition["jobs"][job]["steps"]
        token = secrets[re.fullmatch(r"\${{ secrets\.(\w+) }}", reconcile["env"]["K8S_AUTH_API_KEY"])[1]]
        log = command("sh", "-ec", reconcile["run"], status=status, K8S_AUTH_API_KEY=token, **variables)
        assert show["if"] == "always()"
        command("sh", "-ec", show["run"], **variables)
        return log, (scratch / "summary").read_text()

    def gitlab(job, status, **variables):
        variables |= common | secrets | {"K8S_AUTH_SSL_CA_CERT": tmp_path / "cluster-ca.crt"}
        log = command("sh", "-ec", "\n".join(definition[job]["script"]), status=status, **variables)
        artifacts = definition["default"]["artifacts"]
        assert artifacts["when"] == "always"
        return log, "".join(path.read_text() for paths in artifacts["paths"] for path in sorted(tmp_path.glob(paths)))

    return github if request.param == "github-actions" else gitlab


def test_it_finds_drift_with_the_read_only_account_and_then_applies(cluster, pipeline, tmp_path):
    cluster.create(b.pool(), b.running("a", b.condition("NodeReady")))
    (tmp_path / "karpenter-vars.yml").write_text("disruption_names: [a]\n")
    assert "**would be tainted** `Node/node-a`" in pipeline("check", status=2)[1]
    assert "**tainted** `Node/node-a`" in pipeline("apply", status=0)[1]
    assert tainted(cluster) == ["a"]


@pytest.mark.parametrize(("job", "account", "label"), [("check", 1, "would be tainted"), ("apply", 0, "tainted")])
def test_it_shows_all_three_clusters_although_one_fails(cluster, tokens, pipeline, tmp_path, job, account, label):
    hosts = {}
    for name, token in (("ap", "expired"), ("eu", tokens[account]), ("us", tokens[account])):
        cluster.create(b.pool(name), b.running(name, b.condition("NodeReady"), pool=name))
        connection = {"karpenter_host": cluster.url, "karpenter_ca_cert": "cluster-ca.crt", "karpenter_api_key": token}
        hosts[name] = connection | {"karpenter_node_pools": name, "disruption_names": name}
    (tmp_path / "clusters.yml").write_text(yaml.safe_dump({"clusters": {"hosts": hosts}}))
    (tmp_path / "karpenter-vars.yml").write_text("karpenter_clusters: clusters\n")

    _, shown = pipeline(job, status=2, ANSIBLE_INVENTORY="clusters.yml")

    assert re.findall(r"^## Karpenter nodes of `(\w+)`", shown, re.MULTILINE) == ["ap", "eu", "us"]
    assert "401" in shown
    assert re.findall(rf"\*\*{label}\*\* `Node/node-(\w+)`", shown) == ["eu", "us"]


def test_an_unknown_variable_stops_it(cluster, pipeline, tmp_path):
    cluster.create(b.pool(), b.joined("a"))
    (tmp_path / "karpenter-vars.yml").write_text("karpenter_paused: true\n")
    before = versions(cluster)
    for job in ("check", "apply"):
        assert "karpenter_paused" in pipeline(job, status=2)[0]
    assert versions(cluster) == before
