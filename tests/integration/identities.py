"""Who the server takes us for, and who it takes kubectl for."""

import json
import secrets
import subprocess
from contextlib import closing

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.transport import Transport
from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..sandbox import binaries

REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
EXEC_VERSION = "client.authentication.k8s.io/v1"


def user_of(transport):
    reply = transport.exchange("POST", REVIEWS, {"Content-Type": "application/json"}, REVIEW)
    assert reply.status == 201, reply.data
    return json.loads(reply.data)["status"]["userInfo"]


def our_user(**options):
    with closing(Transport(options)) as transport:
        return user_of(transport)


def refusal_of(**options):
    """The message of a refusal that comes before any request."""
    try:
        Transport(options).close()
    except Failure as failure:
        return str(failure)
    return ""


def kubectl(*arguments, text=""):
    """What it prints with this process's environment, or None if it fails."""
    command = [binaries.find("kubectl"), *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, check=False)
    return done.stdout if done.returncode == 0 else None


def kubectls_user(*flags):
    # With no server in its configuration kubectl would try localhost:8080, which is not ours.
    if not kubectl(*flags, "config", "view", "--minify", "-o", "jsonpath={.clusters[0].cluster.server}"):
        return None
    printed = kubectl(*flags, "create", "--raw", REVIEWS, "-f", "-", text=json.dumps(REVIEW))
    return printed and json.loads(printed)["status"]["userInfo"]


def new_administrator(cluster):
    """The user name and the token of a new service account that may do anything."""
    name = f"account-{secrets.token_hex(4)}"
    binding = {
        "kind": "ClusterRoleBinding",
        "metadata": {"name": name},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "default"}],
    }
    cluster.create({"kind": "ServiceAccount", "metadata": {"name": name, "namespace": "default"}}, binding)
    token = cluster.token_of(name)
    cluster.wait_until_allowed(token, "impersonate", "users")
    return f"system:serviceaccount:default:{name}", token


def exec_credential(**status):
    return json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status})


def plugin(command, *args, **fields):
    """A kubeconfig's user."""
    settings = {"apiVersion": EXEC_VERSION, "interactiveMode": "Never", "command": command, "args": list(args)}
    return {"exec": settings | fields}


def shell_plugin(script, **fields):
    return plugin("sh", "-c", script, **fields)
