"""python -m tests.integration.release.record COMMIT: writes the last release's fixtures by running it.

The fixtures of earlier stored formats stay as they were recorded.
"""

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
from ...sandbox.proxy import proxy_to, refusal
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
            "stored-2.yml": _stored(cluster),
        }.items():
            text = yaml.safe_dump(content, default_flow_style=None, width=120)
            (FOLDER / name).write_text(
                f"# yamllint disable-file\n# Recorded from release {commit} by record.py.\n---\n{text}"
            )


def _documented(release):
    """Tags and playbook variables come from the manual, because no command of Ansible's lists them all."""
    steps = re.findall(r"(?m)^\| `[a-z]+` \|.*?\|", (release / "docs/running.md").read_text())
    variables = re.findall(r"(?m)^\| `([a-z0-9_]+)` \|", (release / "docs/variables.md").read_text())
    return {
        "playbooks": sorted(path.stem for path in (release / "playbooks").glob("*.yml")),
        "tags": sorted(set(re.findall(r"`(\w+)`", " ".join(steps))) - {"true", "false"}),
        "variables": sorted(variables),
    }


def _stored(cluster):
    """Each machine joins bare, so all that it ends up with was written by the release."""
    cluster.create(
        b.pool("web"), b.pool("db"), b.pool("metal"), b.claim("launching", pool="metal", launched=False, age=0)
    )
    cluster.create(b.joined("retiring", pool="web"), b.joined("tainted", pool="web"), b.joined("idle", pool="db"))
    cluster.create(b.joined("settled", pool="web", labels=RESERVED))
    variables = {"capacity_instances": {b.provider_id("settled"): "on-demand"}, "machines_node_pools": "web,db"}
    _run("ansible-playbook", "nodeops.karpenter.reconcile", "-e", json.dumps(variables))

    def module(name, arguments, **options):
        _run("ansible", "localhost", "-m", f"nodeops.karpenter.{name}", "-a", arguments, **options)

    module("launch", "node_pools=metal")
    module("disruption_taint", f"names=tainted key={OWN_KEY} owner=patching")
    rules = json.dumps({"rules": [{"name": "monthly", "names": ["retiring"], "older_than": "1s", "min_nodes": 0}]})
    # The server goes away just before the delete, so the marks stay, as they do after a kill.
    with proxy_to(cluster) as proxy:
        proxy.answer(lambda call: any(earlier.method == "DELETE" for earlier in proxy.calls), refusal(401))
        module("retirement", rules, status=2, K8S_AUTH_HOST=proxy.url, K8S_AUTH_API_KEY=cluster.token)
    module("pause", "node_pools=db reason=INC-42")
    return [_without_bookkeeping(obj) for kind in reversed(KINDS) for obj in _listed(cluster, kind)]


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
