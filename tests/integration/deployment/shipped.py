"""Where the files of deploy/ are, and how a runner outside the cluster is given its credential."""

import json

import yaml

from ...sandbox.binaries import ROOT

DEPLOY = ROOT / "deploy"
VERSION = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
TARBALL = f"nodeops-karpenter-{VERSION}.tar.gz"


def credential(cluster, token):
    """What AWX's Kubernetes credential sets."""
    return {
        "K8S_AUTH_HOST": cluster.url,
        "K8S_AUTH_API_KEY": token,
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": str(cluster.ca_cert),
        "KUBECONFIG": "/nonexistent",
    }


def variables_of_roles(command):
    names = [f"nodeops.karpenter.{role.name}" for role in (ROOT / "roles").iterdir()]
    roles = json.loads(command("sh", "-c", 'ansible-doc --type role --json "$@" 2>/dev/null', "sh", *names))
    return {variable for role in roles.values() for variable in role["entry_points"]["main"]["options"]}
