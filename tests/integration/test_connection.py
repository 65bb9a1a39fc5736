"""Every way to connect, and one clear message for every way that fails."""

import json
import socket
import sys

import pytest
import trustme
from kubernetes.config import incluster_config

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster import transport
from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..sandbox import builders as b
from ..sandbox.proxy import Reply, refusal, serving
from ..sandbox.server import running_cluster
from .state import versions

SECRET = "s3cr3t-t0ken"


@pytest.fixture
def homeless(cluster, monkeypatch):
    """A cluster with one claim, and no kubeconfig that leads to it."""
    cluster.create(b.claim("a"))
    monkeypatch.setenv("KUBECONFIG", "/nonexistent/kubeconfig")
    return cluster


@pytest.fixture
def attempt(engine):
    def run(**options):
        try:
            result = engine("node_info", fields=[], **options)
        except Failure as failure:
            return str(failure)
        return result["msg"] if result["failed"] else result["nodes"]

    return run


FOUND = [{"name": "a"}]


def exec_user(script):
    return {
        "exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable, "args": ["-c", script]}
    }


def test_connects_by_kubeconfig_in_each_form(homeless, attempt):
    content = homeless.kubeconfig_for()
    for kubeconfig in (str(homeless.kubeconfig), f"/nonexistent:{homeless.kubeconfig}", content, json.dumps(content)):
        assert attempt(kubeconfig=kubeconfig, context="sandbox") == FOUND


def test_connects_by_token_or_client_certificate(homeless, attempt):
    trusting = {"host": f"{homeless.url}/", "ca_cert": str(homeless.ca_cert)}
    assert attempt(api_key=f"Bearer {homeless.token}\n", **trusting) == FOUND
    assert (
        attempt(client_cert=f"{homeless.folder}/admin.crt", client_key=f"{homeless.folder}/admin.key", **trusting)
        == FOUND
    )
    assert attempt(host=homeless.url.removeprefix("https://"), api_key=homeless.token, validate_certs=False) == FOUND


def test_takes_the_aliases_and_variables_of_kubernetes_core(homeless, module, monkeypatch):
    monkeypatch.setenv("K8S_AUTH_HOST", homeless.url)
    monkeypatch.setenv("K8S_AUTH_API_KEY", homeless.token)
    monkeypatch.setenv("K8S_AUTH_CONTEXT", "")
    assert module("node_info", fields=[], ssl_ca_cert=str(homeless.ca_cert))["nodes"] == FOUND
    monkeypatch.setenv("K8S_AUTH_VERIFY_SSL", "False")
    assert module("node_info", fields=[])["nodes"] == FOUND


def test_a_tasks_own_kubeconfig_beats_another_clusters_variables(homeless, attempt, monkeypatch):
    with serving(lambda call: refusal(401)) as other:
        monkeypatch.setenv("K8S_AUTH_HOST", other.url)
        monkeypatch.setenv("K8S_AUTH_API_KEY", SECRET)
        assert attempt(kubeconfig=str(homeless.kubeconfig)) == FOUND
    assert other.calls == []


def test_a_host_with_no_token_is_sent_no_other_clusters(cluster, attempt, monkeypatch):
    with serving(lambda call: refusal(401)) as other:
        assert "There were none" in attempt(host=other.url, api_key="")
        monkeypatch.setenv("K8S_AUTH_HOST", cluster.url)
        monkeypatch.setenv("K8S_AUTH_API_KEY", cluster.token)
        assert "There were none" in attempt(host=other.url)
    assert [call.headers.get("Authorization") for call in other.calls] == [None, None]
    assert attempt(host=f"{cluster.url}/", ca_cert=str(cluster.ca_cert)) == []


def test_connects_from_inside_a_pod(homeless, attempt, monkeypatch, tmp_path):
    (tmp_path / "token").write_text(homeless.token)
    monkeypatch.setattr(incluster_config, "SERVICE_TOKEN_FILENAME", str(tmp_path / "token"))
    monkeypatch.setattr(incluster_config, "SERVICE_CERT_FILENAME", str(homeless.ca_cert))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", homeless.url.rpartition(":")[2])
    assert attempt() == FOUND


def test_an_exec_plugins_token_is_refreshed_when_it_expires(homeless, attempt, monkeypatch, tmp_path):
    monkeypatch.setattr(transport, "_CREDENTIALS_KEPT_FOR", 0)
    script = f"""
import json, os
first = not os.path.exists("{tmp_path}/ran")
open("{tmp_path}/ran", "w")
token, year = ("expired", "2001") if first else ("{homeless.token}", "2999")
status = dict(token=token, expirationTimestamp=year + "-01-01T00:00:00Z")
print(json.dumps(dict(apiVersion="client.authentication.k8s.io/v1", kind="ExecCredential", status=status)))
"""
    assert attempt(kubeconfig=homeless.kubeconfig_for(exec_user(script))) == FOUND


def test_goes_through_a_proxy_unless_no_proxy_says_otherwise(homeless, attempt):
    with serving(lambda call: refusal(407)) as gate:
        options = {"kubeconfig": str(homeless.kubeconfig), "proxy": gate.url.replace("//", f"//user:{SECRET}@")}
        assert attempt(no_proxy="127.0.0.1", **options) == FOUND
        assert gate.calls == []
        message = attempt(**options)
    assert "proxy" in message
    assert SECRET not in message
    assert gate.calls[0].method == "CONNECT"
    assert "proxy-authorization" in map(str.lower, gate.calls[0].headers)


def test_names_the_cause_of_bad_credentials_and_never_shows_them(homeless, attempt, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other-ca.pem")
    (tmp_path / "broken").write_text(f"users: [{SECRET}")
    (tmp_path / "userless").write_text(
        json.dumps(homeless.kubeconfig_for() | {"users": [{"name": "sandbox", "token": SECRET}]})
    )
    direct = {"host": homeless.url, "ca_cert": str(homeless.ca_cert), "api_key": SECRET}
    for options, expected in [
        ({}, "Found no Kubernetes credentials"),
        ({"api_key": SECRET}, "Found no Kubernetes credentials"),
        ({"kubeconfig": "/no/such/file"}, "no kubeconfig at /no/such/file"),
        ({"kubeconfig": str(tmp_path)}, "cannot be used"),
        ({"kubeconfig": str(tmp_path / "broken")}, "not a valid kubeconfig"),
        ({"kubeconfig": str(tmp_path / "userless")}, "cannot be used"),
        ({"kubeconfig": [SECRET]}, "not a valid kubeconfig"),
        (
            {"kubeconfig": str(homeless.kubeconfig), "context": "prod"},
            "no context 'prod'. Set karpenter_context, or the option context, to one of: sandbox",
        ),
        ({"kubeconfig": homeless.kubeconfig_for(exec_user("raise SystemExit('log in first')"))}, "log in first"),
        (direct, "did not accept the credentials (401"),
        (direct | {"api_key": None}, "did not accept the credentials"),
        (direct | {"api_key": f"{SECRET}\nmore"}, "line break"),
        (direct | {"ca_cert": str(tmp_path / "other-ca.pem")}, "certificate check"),
        (direct | {"ca_cert": str(tmp_path / "broken")}, "certificate check"),
        (direct | {"client_key": f"-----BEGIN {SECRET}"}, "Invalid client_key"),
        (direct | {"host": f"ftp://user:{SECRET}@127.0.0.1"}, "Invalid host"),
        (direct | {"proxy": f"user:{SECRET}"}, "Invalid proxy"),
        (direct | {"concurrency": 65}, "from 1 to 64"),
    ]:
        message = attempt(**options)
        assert expected in message
        assert SECRET not in message


def test_says_when_the_server_is_unreachable_or_hangs(attempt):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        options = {
            "host": f"https://127.0.0.1:{silent.getsockname()[1]}",
            "api_key": SECRET,
            "request_timeout": "200ms",
        }
        assert "after 6 tries: no connection" in attempt(**options)
        silent.listen()
        assert "after 2 tries: no answer within request_timeout" in attempt(**options)


def test_says_when_the_server_is_not_kubernetes(attempt):
    with serving(lambda call: Reply(200, b"<html>Log in</html>")) as portal:
        assert "not from a Kubernetes API server" in attempt(host=portal.url)


def test_says_when_there_is_no_nodeclaim_crd(module):
    with running_cluster(crds=None) as plain:
        result = module("liveness", kubeconfig=str(plain.kubeconfig))
    assert result["failed"]
    assert "no NodeClaim CRD" in result["msg"]


def test_a_bad_selector_is_named_and_nothing_is_written(cluster, module):
    cluster.create(b.overdue("a"))
    before = versions(cluster)
    assert "Invalid label_selectors: 'env in a'" in module("liveness", label_selectors="env in a")["msg"]
    assert versions(cluster) == before


def test_a_bad_duration_is_refused_before_any_request(proxy, module):
    assert "Invalid ttl: '15'" in module("liveness", ttl=15)["msg"]
    assert proxy.calls == []


def test_a_missing_library_is_named(cluster, command, tmp_path):
    (tmp_path / "cronsim.py").write_text("raise ImportError")
    output = command("ansible", "localhost", "-m", "nodeops.karpenter.liveness", status=2, PYTHONPATH=tmp_path)
    assert "Failed to import the required Python library (cronsim)" in output


def test_an_inline_kubeconfig_is_hidden_and_masks_nothing_else(homeless, command, tmp_path):
    arguments = {"kubeconfig": homeless.kubeconfig_for(name="default"), "fields": ["node_pool"]}
    tasks = [{"nodeops.karpenter.node_info": arguments}, {"nodeops.karpenter.node_info": arguments | {"typo": 1}}]
    (tmp_path / "play.yml").write_text(
        json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}], indent=1)
    )
    output = command("ansible-playbook", "-vvv", "play.yml", status=2)
    assert '"node_pool": "default"' in output
    assert homeless.token not in output
