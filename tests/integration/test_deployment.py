"""What is in deploy/, used as an operator would use it."""

import json
import shutil
import subprocess
import tarfile

import ansible_runner
import pytest
import yaml

from ..looks import verdict
from ..other_collections import OTHERS
from ..sandbox import builders as b
from ..sandbox import demo_fleet
from ..sandbox.binaries import ROOT
from .documents import code_blocks
from .state import events, tainted

DEPLOY = ROOT / "deploy"
NAME = "karpenter-reconciler"
TARBALL = "nodeops-karpenter-1.0.0.tar.gz"


@pytest.fixture(scope="module")
def tokens(server):
    """Applies the base, and returns the tokens of its two accounts."""
    applied = server.kubectl("apply", "-k", DEPLOY / "kubernetes")
    # The namespace has the server warn of a workload that breaks the restricted Pod Security Standard.
    assert applied.stderr == ""
    writer, reader = server.token_of(NAME, NAME), server.token_of(f"{NAME}-read-only", NAME)
    server.wait_until_allowed(writer, "create", "events", "", "default")
    for token in (writer, reader):
        server.wait_until_allowed(token, "list", "nodes")
    return writer, reader


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A copy of deploy/, with the collection's tarball where the docs put it."""
    copy = shutil.copytree(DEPLOY, tmp_path_factory.mktemp("built") / "deploy")
    build = ["ansible-galaxy", "collection", "build", "--force", "--output-path", copy / "awx/collections", ROOT]
    subprocess.run(build, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return copy


def credential(cluster, token):
    """What AWX's Kubernetes credential sets."""
    return {
        "K8S_AUTH_HOST": cluster.url,
        "K8S_AUTH_API_KEY": token,
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": str(cluster.ca_cert),
        "KUBECONFIG": "/nonexistent",
    }


def test_the_cronjobs_command_and_status_run_with_its_account(cluster, tokens, command, tmp_path):
    cluster.create(demo_fleet.objects())
    rendered = {
        obj["kind"]: obj for obj in yaml.safe_load_all(cluster.kubectl("kustomize", DEPLOY / "kubernetes").stdout)
    }
    job = rendered["CronJob"]["spec"]
    (container,) = job["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    assert (job["concurrencyPolicy"], container["securityContext"]["readOnlyRootFilesystem"]) == ("Forbid", True)
    (tmp_path / "vars.yml").write_text(rendered["ConfigMap"]["data"]["vars.yml"] + yaml.safe_dump(demo_fleet.VARIABLES))
    words = [word.replace(container["volumeMounts"][0]["mountPath"], str(tmp_path)) for word in container["command"]]
    variables = {entry["name"]: entry["value"].replace("/tmp", str(tmp_path), 1) for entry in container["env"]}

    output = command(*words, **variables, **credential(cluster, tokens[0]))
    assert "WARNING" not in output
    assert (tainted(cluster), len(events(cluster))) == (["web-1"], 2)
    assert "default/postgres" in command(
        "ansible-playbook", "nodeops.karpenter.status", **credential(cluster, tokens[0])
    )


def test_the_accounts_have_no_more_than_they_need(cluster, tokens, module):
    writer, reader = tokens
    cluster.create(b.joined("a"), b.running("b"), b.karpenter_lease())
    for token in tokens:
        for method, path in (
            ("GET", "/api/v1/secrets"),
            ("GET", f"/api/v1/namespaces/{NAME}/secrets"),
            ("DELETE", "/api/v1/nodes/node-a"),
        ):
            assert cluster.call(method, path, token=token)[0] == 403
    assert not cluster.may(writer, "create", "pods/eviction")

    as_reader = {"kubeconfig": cluster.kubeconfig_for({"token": reader})}
    assert module("node_info", **as_reader)["total"] == 2
    assert module("registration", **as_reader)["waiting"][0]["reason"] == "KarpenterIsRunning"
    assert "Grant the verb 'patch' on 'nodes'" in module("registration", defer_to_karpenter=False, **as_reader)["msg"]
    assert "'nodeclaims/status' in the API group 'karpenter.sh'" in module("ready_condition", **as_reader)["msg"]


def test_the_overlay_in_the_docs_sets_the_image_and_the_variables(cluster, tmp_path):
    shutil.copytree(DEPLOY / "kubernetes", tmp_path / "base")
    (tmp_path / "prod").mkdir()
    (tmp_path / "prod/kustomization.yaml").write_text(code_blocks("docs/gitops.md", "The CronJob")[0])
    (tmp_path / "prod/vars.yml").write_text("lifecycle_ttl: 5m\n")
    rendered = {obj["kind"]: obj for obj in yaml.safe_load_all(cluster.kubectl("kustomize", tmp_path / "prod").stdout)}
    pod = rendered["CronJob"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert pod["containers"][0]["image"] == "images.example.com/karpenter-reconciler:1.0.0"
    assert pod["volumes"][0]["configMap"]["name"] == rendered["ConfigMap"]["metadata"]["name"]
    assert rendered["ConfigMap"]["data"] == {"vars.yml": "lifecycle_ttl: 5m\n"}


def test_the_opt_in_manifests_are_valid(cluster, tokens):
    for flag, path in (("-k", "owner-references"), ("-f", "long-lived-token.yaml")):
        assert "created" in cluster.kubectl("apply", "--dry-run=server", flag, DEPLOY / "kubernetes" / path).stdout


@pytest.mark.parametrize("system", ["github-actions", "gitlab-ci"])
def test_a_pipeline_finds_drift_with_the_read_only_account_and_then_applies(system, cluster, tokens, command, tmp_path):
    cluster.create(b.pool(), b.running("a", b.condition("NodeReady")))
    (tmp_path / "karpenter-vars.yml").write_text("disruption_names: [a]\n")
    shutil.copy(cluster.ca_cert, tmp_path / "cluster-ca.crt")
    pipeline = yaml.safe_load((DEPLOY / f"pipelines/{system}.yml").read_text())
    secrets = {"K8S_TOKEN": tokens[0], "K8S_READ_ONLY_TOKEN": tokens[1], "GITHUB_STEP_SUMMARY": tmp_path / "pass.md"}
    for job, token, status, label in (("check", tokens[1], 2, "would be tainted"), ("apply", tokens[0], 0, "tainted")):
        script = pipeline[job]["script"][0] if system == "gitlab-ci" else pipeline["jobs"][job]["steps"][-1]["run"]
        command("sh", "-ec", script, status=status, **secrets, **credential(cluster, token))
        assert f"**{label}** `Node/node-a`" in (tmp_path / "pass.md").read_text()
    assert tainted(cluster) == ["a"]


def test_a_job_runs_as_awx_starts_one(cluster, tokens, built, command, tmp_path):
    failed = b.condition("Launched", "False", "NoCapacity", message="{{ 6 * 7 }}")
    cluster.create(
        demo_fleet.objects(),
        b.pool("odd"),
        b.claim("odd", failed, b.condition("Registered", "Unknown", minutes_ago=20), launched=False, pool="odd"),
    )
    project, installed = shutil.copytree(built / "awx", tmp_path / "project"), tmp_path / "installed"
    command(
        "sh",
        "-ec",
        "cd project; ansible-galaxy collection install -r collections/requirements.yml",
        ANSIBLE_COLLECTIONS_PATH=installed,
    )
    answers = {
        question["variable"]: question["default"]
        for question in json.loads((project / "survey.json").read_text())["spec"]
    }
    answers |= {
        "karpenter_node_pools": "web, GPU, odd",
        "lifecycle_pool_ttls": "gpu=3m\r\n",
        "lifecycle_max_deletions": "2",
        "disruption_names": "node-web-2\n\n",
    }

    job = ansible_runner.run(
        private_data_dir=str(tmp_path),
        playbook="reconcile.yml",
        inventory={"all": {"hosts": {"localhost": {}}}},
        extravars=answers,
        envvars=credential(cluster, tokens[0]) | {"ANSIBLE_COLLECTIONS_PATH": str(installed)},
        suppress_env_files=True,
        verbosity=3,
        quiet=True,
    )
    with job.stdout as output:
        printed = output.read()
    assert job.rc == 0, printed[-5000:]
    assert tokens[0] not in printed + json.dumps(list(job.events))
    assert (verdict(cluster.get("NodeClaim", "web-3"), "Ready"), tainted(cluster)) == (("True", "Ready"), ["web-2"])
    (stats,) = (event for event in job.events if event["event"] == "playbook_on_stats")
    liveness = stats["event_data"]["artifact_data"]["karpenter"]["steps"]["liveness"]
    assert [entry["name"] for entry in liveness["changes"] if entry["action"] == "deleted"] == ["gpu-1", "odd"]
    assert liveness["changes"][-1]["message"] == "{{ 6 * 7 }}"
    assert liveness["waiting"][0]["reason"] == "MaxDeletionsReached"


def test_the_survey_asks_only_for_variables_that_roles_have():
    specs = (yaml.safe_load(path.read_text()) for path in ROOT.glob("roles/*/meta/argument_specs.yml"))
    known = {variable for spec in specs for variable in spec["argument_specs"]["main"]["options"]}
    assert {question["variable"] for question in json.loads((DEPLOY / "awx/survey.json").read_text())["spec"]} <= known


def test_the_setup_playbooks_arguments_pass_the_specs_of_awx_awx(cluster, command, tmp_path):
    """The real modules run, and stop once AnsibleModule has accepted their arguments, before they call AWX."""
    others = shutil.copytree(OTHERS / "ansible_collections/awx", tmp_path / "others/ansible_collections/awx")
    with (others / "awx/plugins/module_utils/controller_api.py").open("a") as source:
        source.write(
            "\n_validate = AnsibleModule.__init__\n"
            "def _validate_and_stop(self, *args, **kwargs):\n"
            "    _validate(self, *args, **kwargs)\n"
            "    AnsibleModule.exit_json(self, changed=True)\n"
            "AnsibleModule.__init__ = _validate_and_stop\n"
        )
    setup = ("ansible-playbook", "-vvv", DEPLOY / "awx/setup.yml", "-e", "awx_image=image")
    variables = {
        "ANSIBLE_COLLECTIONS_PATH": tmp_path / "others",
        "CONTROLLER_HOST": cluster.url,
        **credential(cluster, "t0ken-for-awx"),
    }
    assert "Set -e awx_project_url" in command(*setup, status=2, **variables)
    output = command(*setup, "-e", "awx_project_url=url", **variables)
    assert "changed=7 " in output
    assert "t0ken-for-awx" not in output


def test_ansible_builder_accepts_the_execution_environment(built, command, tmp_path):
    command(
        "ansible-builder",
        "create",
        "--file",
        built / "execution-environment/execution-environment.yml",
        "--context",
        "context",
    )
    install = "cd context/_build; ansible-galaxy collection install -r requirements.yml"
    command("sh", "-ec", install, ANSIBLE_COLLECTIONS_PATH=tmp_path / "installed")
    found = command("ansible-builder", "introspect", "installed", "--user-pip", "context/_build/requirements.txt")
    for library in ("kubernetes", "jsonpatch", "cronsim", "boto3", "prometheus-client"):
        assert library in found


def test_the_tarball_holds_no_tests_and_no_sandbox(built):
    with tarfile.open(built / "awx/collections" / TARBALL) as tarball:
        top = {name.split("/")[0] for name in tarball.getnames()}
    assert top == {
        "CHANGELOG.md",
        "FILES.json",
        "LICENSE",
        "MANIFEST.json",
        "README.md",
        "docs",
        "meta",
        "playbooks",
        "plugins",
        "roles",
    }


def test_installs_from_a_git_url_and_runs(cluster, command, tmp_path):
    cluster.create(b.joined("a"))
    shutil.copytree(
        ROOT,
        tmp_path / "repository",
        ignore=lambda folder, _: [".git", "build", "collections", ".ansible"] * (folder == str(ROOT)),
    )
    identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    command("sh", "-ec", f"cd repository; git init -q; git add -A; git {identity} commit -qm test")
    installed = {"ANSIBLE_COLLECTIONS_PATH": tmp_path / "installed"}
    command("ansible-galaxy", "collection", "install", f"git+file://{tmp_path}/repository", **installed)
    command("ansible-playbook", "nodeops.karpenter.reconcile", "--tags", "registration", **installed)
    assert verdict(cluster.get("NodeClaim", "a"), "Registered") == ("True", "Registered")
    assert not (tmp_path / "installed/ansible_collections/nodeops/karpenter/tests").exists()
