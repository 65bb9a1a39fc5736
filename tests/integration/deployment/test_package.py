"""The collection as users get it: the tarball, the execution environment and a git URL."""

import re
import shutil
import tarfile

import yaml

from ...looks import verdict
from ...sandbox import builders as b
from ...sandbox import demo_fleet
from ...sandbox.binaries import ROOT
from ..state import tainted
from .shipped import DEPLOY, TARBALL, VERSION


def test_the_tarball_installs_outside_the_checkout_and_runs_a_whole_pass_and_status(cluster, built, command, tmp_path):
    cluster.create(demo_fleet.objects())
    (tmp_path / "vars.yml").write_text(yaml.safe_dump(demo_fleet.VARIABLES | {"karpenter_strict": True}))
    installed = tmp_path / "installed"
    assert not installed.is_relative_to(ROOT)
    alone = {"ANSIBLE_COLLECTIONS_PATH": installed, "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false", "PYTHONPATH": ""}
    command("ansible-galaxy", "collection", "install", built / "awx/collections" / TARBALL, **alone)

    passed = command("ansible-playbook", "-vv", "nodeops.karpenter.reconcile", "-e", "@vars.yml", **alone)
    status = command("ansible-playbook", "-vv", "nodeops.karpenter.status", "-e", "@vars.yml", **alone)

    for output in (passed, status):
        assert set(re.findall(r"task path: (.*)/ansible_collections/", output)) == {str(installed)}
    assert verdict(cluster.get("NodeClaim", "web-3"), "Initialized") == ("True", "Initialized")
    assert cluster.get("NodeClaim", "gpu-1") is None
    assert cluster.get("Node", "node-db-1")["metadata"]["labels"][b.CAPACITY_TYPE] == "on-demand"
    assert tainted(cluster) == ["web-1"]
    assert "default/postgres" in status


def test_every_tarball_and_image_that_is_named_has_the_collections_version():
    files = [*DEPLOY.rglob("*.y*ml"), ROOT / "docs/awx.md", ROOT / "docs/gitops.md"]
    named = re.compile(r"(?:nodeops-karpenter-|karpenter-reconciler:)(\d+\.\d+\.\d+)")
    assert {version for path in files for version in named.findall(path.read_text())} == {VERSION}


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
    for library in ("kubernetes", "jsonpatch", "durationpy", "cronsim", "boto3", "prometheus-client"):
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
        ignore=lambda folder, _: [".git", "build", "collections", ".ansible"] if folder == str(ROOT) else [],
    )
    identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    command("sh", "-ec", f"cd repository; git init -q; git add -A; git {identity} commit -qm test")
    installed = {"ANSIBLE_COLLECTIONS_PATH": tmp_path / "installed"}
    command("ansible-galaxy", "collection", "install", f"git+file://{tmp_path}/repository", **installed)
    command("ansible-playbook", "nodeops.karpenter.reconcile", "--tags", "registration", **installed)
    assert verdict(cluster.get("NodeClaim", "a"), "Registered") == ("True", "Registered")
    assert not (tmp_path / "installed/ansible_collections/nodeops/karpenter/tests").exists()
