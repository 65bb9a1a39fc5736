"""The CronJob of deploy/kubernetes: its command, its variables and where it runs."""

import re
import shutil

import pytest
import yaml

from ...sandbox import builders as b
from ...sandbox import demo_fleet
from ..accounts import KUBERNETES, rendered, token_with
from ..documents import code_blocks
from ..state import events, tainted, versions
from .shipped import VERSION, credential, variables_of_roles

VARIABLES = (KUBERNETES / "vars.yml").read_text()
COMMENTED_SETTING = re.compile(r"^# (?=[a-z_]+:|  )", re.MULTILINE)
EXAMPLES = [COMMENTED_SETTING.sub("", part) for part in VARIABLES.split("\n\n") if COMMENTED_SETTING.search(part)]


def by_kind(cluster, folder=KUBERNETES):
    return {obj["kind"]: obj for obj in rendered(cluster, folder)}


def pod_of(objects):
    return objects["CronJob"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]


@pytest.fixture
def cronjob(cluster, tokens, command, tmp_path):
    """Runs the container's command, with the test's folder in place of its volumes."""
    (container,) = pod_of(by_kind(cluster))["containers"]
    mount = container["volumeMounts"][0]["mountPath"]

    def run(variables, token=tokens[0], status=0):
        (tmp_path / "vars.yml").write_text(variables.replace(mount, str(tmp_path)))
        words = [word.replace(mount, str(tmp_path)) for word in container["command"]]
        environment = {entry["name"]: entry["value"].replace("/tmp", str(tmp_path), 1) for entry in container["env"]}
        return command(*words, status=status, **environment, **credential(cluster, token))

    return run


def test_its_command_and_status_run_with_its_account(cluster, tokens, cronjob, command):
    cluster.create(demo_fleet.objects())
    output = cronjob(by_kind(cluster)["ConfigMap"]["data"]["vars.yml"] + yaml.safe_dump(demo_fleet.VARIABLES))
    assert "WARNING" not in output
    assert tainted(cluster) == ["web-1"]
    assert ("node-web-1", "DisruptionTaintAdded") in events(cluster)
    status = command("ansible-playbook", "nodeops.karpenter.status", **credential(cluster, tokens[0]))
    assert "default/postgres" in status


def test_it_never_overlaps_itself_and_prefers_nodes_outside_the_pools(cluster, tokens):
    job = cluster.must("GET", "/apis/batch/v1/namespaces/karpenter-reconciler/cronjobs/karpenter-reconciler")
    pod = pod_of({"CronJob": job})
    assert job["spec"]["concurrencyPolicy"] == "Forbid"
    assert pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
    # Only a preference, because in some clusters every node is in a pool.
    outside = {"matchExpressions": [{"key": b.POOL, "operator": "DoesNotExist"}]}
    assert pod["affinity"]["nodeAffinity"] == {
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": outside}]
    }


def test_it_stops_at_an_unknown_variable(cluster, cronjob):
    cluster.create(b.pool(), b.joined("a"))
    before = versions(cluster)
    assert "karpenter_paused" in cronjob("karpenter_paused: true\n", status=2)
    assert versions(cluster) == before


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: next(iter(yaml.safe_load(example))))
def test_each_setting_that_is_commented_out_works_when_uncommented(cluster, cronjob, command, tmp_path, example):
    assert yaml.safe_load(example).keys() - variables_of_roles(command) == set()
    cluster.create(b.pool("metal", replicas=1), b.running("a", pool="metal"))
    for name in ("launch.yml", "terminate.yml"):
        (tmp_path / name).write_text("- ansible.builtin.fail: {msg: No machine is coming or going.}\n")
    overlays = ["termination"] if "termination overlay" in example else []
    assert "WARNING" not in cronjob(f"{VARIABLES}\n{example}\n", token=token_with(cluster, *overlays))


def test_the_overlay_in_the_docs_sets_the_image_and_the_variables(cluster, tmp_path):
    shutil.copytree(KUBERNETES, tmp_path / "base")
    (tmp_path / "prod").mkdir()
    (tmp_path / "prod/kustomization.yaml").write_text(code_blocks("docs/gitops.md", "The CronJob")[0])
    (tmp_path / "prod/vars.yml").write_text("lifecycle_ttl: 5m\n")
    objects = by_kind(cluster, tmp_path / "prod")
    pod = pod_of(objects)
    assert pod["containers"][0]["image"] == f"images.example.com/karpenter-reconciler:{VERSION}"
    assert pod["volumes"][0]["configMap"]["name"] == objects["ConfigMap"]["metadata"]["name"]
    assert objects["ConfigMap"]["data"] == {"vars.yml": "lifecycle_ttl: 5m\n"}
