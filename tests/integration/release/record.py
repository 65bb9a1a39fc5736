"""python -m tests.integration.release.record COMMIT: writes this folder's fixtures by running that release."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from ...sandbox import builders as b
from ...sandbox import environment
from ...sandbox.binaries import ROOT
from ...sandbox.server import OWN_CRDS, running_cluster
from ..state import KINDS
from . import FOLDER, interface

OWN_KEY = "example.com/drain"
RESERVED = {b.CAPACITY_TYPE: "reserved", "karpenter.k8s.aws/capacity-reservation-id": "cr-0a1b2c"}


def main(commit):
    with tempfile.TemporaryDirectory() as folder, running_cluster(OWN_CRDS) as cluster:
        release = Path(folder) / "ansible_collections/nodeops/karpenter"
        release.mkdir(parents=True)
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        isolated = environment.isolated(cluster.kubeconfig)
        os.environ.clear()
        os.environ.update(isolated, ANSIBLE_COLLECTIONS_PATH=folder, ANSIBLE_PYTHON_INTERPRETER=sys.executable)

        for name, content in {
            "interface.yml": interface.describe(Path(folder)),
            "documented.yml": _documented(release),
            "stored.yml": _stored(cluster),
        }.items():
            text = yaml.safe_dump(content, default_flow_style=None, width=120)
            (FOLDER / name).write_text(
                f"# yamllint disable-file\n# Recorded from release {commit} by record.py.\n---\n{text}"
            )


def _documented(release):
    """Tags and playbook variables come from the manual, because no command of Ansible's lists them all."""
    tags = (release / "docs/ad-hoc.md").read_text().split("## Tags\n\n")[1].split("\n\n")[0]
    manual = (release / "docs/playbooks.md").read_text()
    variables = re.findall(r"`((?:karpenter|status|lifecycle|capacity|disruption|report)_[a-z0-9_]+)`", manual)
    return {
        "playbooks": sorted(path.stem for path in (release / "playbooks").glob("*.yml")),
        "tags": sorted(set(re.findall(r"`(\w+)`", tags)) - {"reconcile"}),
        # The manual names disruption_pools as an example of a mistake.
        "variables": sorted(set(variables) - {"disruption_pools"}),
    }


def _stored(cluster):
    """Each machine joins bare, so all that it ends up with was written by the release."""
    owners = {
        pool["metadata"]["name"]: [b.owner("NodePool", pool["metadata"]["name"], pool["metadata"]["uid"])]
        for pool in cluster.create(b.pool("web"), b.pool("gpu"))
    }
    for name in ("by-hand", "cut-off", "own-key", "scheduled"):
        cluster.create(b.joined(name, pool="web", owners=owners["web"]))
    cluster.create(b.joined("settled", pool="web", owners=owners["web"], labels=RESERVED))
    cluster.create(b.overdue("late", pool="gpu", owners=owners["gpu"]))

    variables = {
        "lifecycle_roll_up": True,
        "capacity_instances": {b.provider_id("settled"): "on-demand"},
        "disruption_names": ["scheduled"],
    }
    _run("ansible-playbook", "nodeops.karpenter.reconcile", "-e", json.dumps(variables))
    taint = ("ansible", "localhost", "-m", "nodeops.karpenter.disruption_taint", "-a")
    _run(*taint, "names=by-hand reason=Drifted")
    _run(*taint, f"names=own-key key={OWN_KEY} owner=patching")
    # An account that may taint but not confirm leaves what a pass leaves when it is killed between the two.
    _run(*taint, "names=cut-off", status=2, KUBECONFIG=_kubeconfig_that_cannot_confirm(cluster))
    return [_without_bookkeeping(obj) for kind in reversed(KINDS) for obj in _listed(cluster, kind)]


def _kubeconfig_that_cannot_confirm(cluster):
    named = {"metadata": {"name": "cannot-confirm"}}
    rules = [
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]},
        {"apiGroups": [""], "resources": ["nodes", "events"], "verbs": ["patch", "create"]},
    ]
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "cannot-confirm"},
        "subjects": [{"kind": "ServiceAccount", "name": "cannot-confirm", "namespace": "default"}],
    }
    cluster.create(
        {"kind": "ServiceAccount", "metadata": named["metadata"] | {"namespace": "default"}},
        {"kind": "ClusterRole", "rules": rules, **named},
        {"kind": "ClusterRoleBinding", **binding, **named},
    )
    token = cluster.token_of("cannot-confirm")
    cluster.wait_until_allowed(token, "patch", "nodes")
    path = cluster.folder / "cannot-confirm"
    path.write_text(json.dumps(cluster.kubeconfig_for({"token": token})))
    return str(path)


def _run(*words, status=0, **variables):
    done = subprocess.run(words, env=os.environ | variables, stdin=subprocess.DEVNULL, check=False)
    if done.returncode != status:
        sys.exit(f"{' '.join(words)} ended with {done.returncode}.")


def _listed(cluster, kind):
    # The items of a list of Nodes name no kind, so each object is read by itself.
    return [cluster.get(kind, name) for name in cluster.names(kind)]


def _without_bookkeeping(obj):
    dropped = ("managedFields", "resourceVersion", "generation", "creationTimestamp")
    if obj["kind"] == "Node":
        obj["status"] = {key: obj["status"][key] for key in ("allocatable", "capacity", "conditions")}
    return obj | {"metadata": {key: value for key, value in obj["metadata"].items() if key not in dropped}}


if __name__ == "__main__":
    main(*sys.argv[1:])
