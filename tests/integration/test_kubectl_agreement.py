"""With the same kubeconfigs and environment we reach the server that kubectl reaches, as the same user."""

import base64
import itertools
import json
import os
import random
import shutil
import ssl
from contextlib import ExitStack, closing

import pytest
import trustme
import yaml

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.transport import Transport

from ..sandbox import builders as b
from ..sandbox.proxy import Reply, serving
from ..sandbox.relay import relay_to
from .identities import (
    exec_credential,
    kubectl,
    kubectls_user,
    new_administrator,
    our_user,
    plugin,
    refusal_of,
    shell_plugin,
)

SETS = 80
NAMES = ("staging", "prod")
SECRET = "s3cr3t-t0ken"


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


class Generator:
    """Each folder has files of the same names, which lead to a different user in each."""

    def __init__(self, cluster, relays, root):
        self.cluster, self.relays = cluster, relays
        self.tokens = [new_administrator(cluster)[1] for _ in range(3)]
        self.folders = [root / name for name in ("first", "second folder", "third")]
        for folder, token in zip(self.folders, self.tokens, strict=True):
            folder.mkdir()
            (folder / "token").write_text(f"{token}\n")
            (folder / "login").write_text(f"#!/bin/sh\necho '{exec_credential(token=token)}'\n")
            (folder / "login").chmod(0o755)
            for name in ("ca.pem", "admin.crt", "admin.key"):
                shutil.copy(cluster.folder / name, folder / f"{folder.name}-{name}")

    def write_set(self, dice):
        """Returns the value of KUBECONFIG."""
        paths = []
        for folder in dice.sample(self.folders, dice.choice([1, 2, 3, 3, 3])):
            path = folder / "config"
            path.write_text(dice.choice([json.dumps, yaml.safe_dump])(self._file(dice, folder)))
            paths.append(dice.choice([str(path), os.path.relpath(path)]))
        blank = self.folders[0] / "blank"
        blank.write_text(dice.choice(["", "\n", "# nothing yet\n", "{}"]))
        for extra in dice.sample([str(blank), "missing", "", paths[0]], dice.randint(0, 2)):
            paths.insert(dice.randint(0, len(paths)), extra)
        return os.pathsep.join(paths)

    def _file(self, dice, folder):
        def entries(kind, make):
            names = dice.sample(NAMES, dice.choice([0, 1, 2, 2, 2]))
            if names and dice.random() < 0.02:
                names.append(names[0])
            return [{"name": name, kind: make()} for name in names] or None

        # The contexts of one file have different users, so that choosing the wrong one shows.
        users = itertools.cycle(dice.sample(NAMES, 2))
        content = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": entries("cluster", lambda: self._cluster(dice, folder)),
            "users": entries("user", lambda: self._credentials(dice, folder) | self._impersonation(dice)),
            "contexts": entries("context", lambda: {"cluster": dice.choice(NAMES), "user": next(users)}),
        }
        return content | dice.choice([{}, *({"current-context": name} for name in ("", *NAMES, *NAMES))])

    def _cluster(self, dice, folder):
        trust = [
            {"certificate-authority": f"{folder.name}-ca.pem"},
            {"certificate-authority": f"../{folder.name}/{folder.name}-ca.pem", "certificate-authority-data": ""},
            {"certificate-authority-data": encoded(self.cluster.ca_cert), "insecure-skip-tls-verify": False},
            {"insecure-skip-tls-verify": True},
        ]
        return {"server": f"https://127.0.0.1:{dice.choice(self.relays).port}"} | dice.choice(trust)

    def _credentials(self, dice, folder):
        certificate = {"client-certificate": f"{folder.name}-admin.crt", "client-key": f"{folder.name}-admin.key"}
        certificate_data = {f"{key}-data": encoded(folder / name) for key, name in certificate.items()}
        kinds = [
            {"token": dice.choice(self.tokens)},
            {"tokenFile": "token"},
            dice.choice([certificate, certificate_data]),
            plugin("./login"),
        ]
        return {key: value for kind in dice.sample(kinds, dice.choice([1, 1, 2])) for key, value in kind.items()}

    def _impersonation(self, dice):
        extra = {"example.com/Reason for it": ["one", "two"]}
        return dice.choice(
            [
                {},
                {},
                {"as": ""},
                {"as": "viewer"},
                {"as": "zoë", "as-groups": ["team a", "team,b"]},
                {"as": "viewer", "as-uid": "1234", "as-user-extra": extra},
                dice.choice([{}, {"as-groups": ["team"]}]),
            ]
        )


def test_generated_kubeconfig_sets_lead_to_kubectls_server_and_user(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        relays = [stack.enter_context(relay_to(cluster.url)) for _ in range(3)]
        generator = Generator(cluster, relays, tmp_path)

        def servers_reached():
            ports = [relay.port for relay in relays if relay.connections]
            for relay in relays:
                relay.connections.clear()
            return ports

        users = []
        for seed in range(SETS):
            dice = random.Random(seed)
            monkeypatch.setenv("KUBECONFIG", generator.write_set(dice))
            context = dice.choice(NAMES) if dice.random() < 0.2 else ""
            user, servers = kubectls_user(f"--context={context}"), servers_reached()
            if user is None:
                assert refusal_of(context=context), seed
                assert servers_reached() == [], seed
            else:
                assert (our_user(context=context), servers_reached()) == (user, servers), seed
            users.append(user and user["username"])
    assert 10 < users.count(None) < SETS / 2
    assert len(set(users) - {None}) == 6


@pytest.fixture
def use(cluster, tmp_path, monkeypatch):
    """Points KUBECONFIG at a file with this user, and these changes to the cluster. None removes a field."""

    def write(user=None, changes=None, **fields):
        content = cluster.kubeconfig_for(user) | fields
        changed = content["clusters"][0]["cluster"] | (changes or {})
        content["clusters"][0]["cluster"] = {key: value for key, value in changed.items() if value is not None}
        (tmp_path / "config").write_text(json.dumps(content))
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))

    return write


def test_the_first_files_current_context_wins_and_is_named(cluster, tmp_path, monkeypatch):
    for name in NAMES:
        (tmp_path / name).write_text(json.dumps(cluster.kubeconfig_for(name=name)))
    monkeypatch.setenv("KUBECONFIG", f"{tmp_path}/staging:{tmp_path}/prod")
    for options, context in [({}, "staging"), ({"context": "prod"}, "prod"), ({"host": cluster.url}, "")]:
        with closing(Transport(options)) as transport:
            assert (transport.server, transport.context) == (cluster.url, context)


def test_an_administrator_who_acts_as_a_viewer_deletes_nothing(cluster, use, module):
    cluster.create(b.overdue("a"))
    use({"token": cluster.token, "as": "viewer"})
    message = module("liveness")["msg"]
    assert "403" in message
    assert 'User "viewer"' in message
    assert "deletionTimestamp" not in cluster.get("NodeClaim", "a")["metadata"]


def test_options_override_a_kubeconfig_as_kubectls_flags_do(cluster, use):
    name, token = new_administrator(cluster)
    use({"token": cluster.token, "as": "viewer", "as-groups": ["old"]})
    assert our_user(impersonate_user="ann") == kubectls_user("--as=ann")
    assert our_user(impersonate_groups=["a", "b"]) == kubectls_user("--as-group=a", "--as-group=b")
    assert our_user(api_key=token) == kubectls_user(f"--token={token}")
    use(shell_plugin("exit 1"))
    assert our_user(api_key=token) == kubectls_user(f"--token={token}")
    assert our_user(api_key=token)["username"] == name


def test_refuses_what_kubectl_refuses_and_names_the_cause(cluster, use):
    token = {"token": SECRET}
    sandbox = {"name": "sandbox", "user": token}
    certificate = {"client-certificate": f"{cluster.folder}/admin.crt"}
    for arguments, cause in [
        ({"users": [sandbox, sandbox]}, "two users named 'sandbox'"),
        ({"users": []}, "names the user 'sandbox', and there is none"),
        ({"user": {"as": "viewer"}}, "has no credentials"),
        ({"contexts": [{"name": "sandbox", "context": {"cluster": "gone", "user": "sandbox"}}]}, "cluster 'gone'"),
        ({"current-context": ""}, "no current context"),
        ({"kind": "Secret"}, "not a valid kubeconfig"),
        ({"changes": {"insecure-skip-tls-verify": True}}, "both a certificate authority and insecure"),
        ({"changes": {"insecure-skip-tls-verify": "false"}}, "insecure-skip-tls-verify of the cluster"),
        ({"changes": {"certificate-authority-data": encoded(cluster.ca_cert)}}, "both certificate-authority and"),
        ({"changes": {"certificate-authority": "gone.pem"}}, "gone.pem"),
        ({"changes": {"certificate-authority": None, "certificate-authority-data": "?"}}, "not base64"),
        ({"changes": {"proxy-url": f"ftp://user:{SECRET}@127.0.0.1"}}, "Invalid proxy-url"),
        ({"user": token | {"username": "ann", "password": SECRET}}, "both a token and a username"),
        ({"user": token | {"as-groups": ["team"]}}, "only with a user"),
        ({"user": token | {"as": "ann", "as-groups": "team"}}, "as-groups of the user"),
        ({"user": token | {"as": "ann\nImpersonate-Group: system:masters"}}, "one line of text"),
        ({"user": {"tokenFile": SECRET}}, "tokenFile cannot be read"),
        ({"user": certificate}, "has its key"),
        ({"user": {"auth-provider": {"name": "gcp", "config": {"access-token": SECRET}}}}, "auth-provider 'gcp'"),
        ({"user": plugin("no-such-plugin", installHint="Ask the platform team.")}, "Ask the platform team."),
        ({"user": shell_plugin("true", interactiveMode="Always")}, "no terminal"),
    ]:
        use(**arguments)
        assert kubectls_user() is None, cause
        assert cause in refusal_of()
        assert SECRET not in refusal_of()


def test_refuses_a_list_that_kubectl_would_read_only_in_part(cluster, monkeypatch):
    monkeypatch.setenv("HOME", str(cluster.folder))
    monkeypatch.setenv("KUBECONFIG", f"~/kubeconfig:{cluster.kubeconfig}")
    assert "Write $HOME" in refusal_of()


def test_a_plugin_runs_where_kubectl_runs_it_and_is_told_the_same(cluster, use, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    script = f"""echo "$KUBERNETES_EXEC_INFO" > "$NOTE"; echo '{exec_credential(token=cluster.token)}'"""
    user = shell_plugin(script, provideClusterInfo=True, env=[{"name": "NOTE", "value": "told"}])
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "ours"}}
    use(user, {"extensions": [extension], "tls-server-name": "127.0.0.1"})
    told = []
    for ask in (kubectls_user, our_user):
        assert ask()["username"] == "admin"
        told.append(json.loads((tmp_path / "elsewhere/told").read_text()))
        (tmp_path / "elsewhere/told").unlink()
    assert told[0] == told[1]


def test_a_plugin_may_return_a_client_certificate(cluster, use, tmp_path):
    certificate, key = ((cluster.folder / name).read_text() for name in ("admin.crt", "admin.key"))
    (tmp_path / "reply").write_text(exec_credential(clientCertificateData=certificate, clientKeyData=key))
    use(plugin("cat", str(tmp_path / "reply")))
    assert our_user() == kubectls_user()


def headers_of_both(server):
    """What the mock saw of kubectl's request, and of ours."""
    assert kubectl("get", "--raw", "/who") == "{}"
    with closing(Transport({})) as transport:
        transport.exchange("GET", "/who", {}, None)
    wanted = ("Authorization", "Impersonate-User", "Accept-Encoding")
    seen = [[call.headers.get(name) for name in wanted] for call in server.calls if call.path.endswith("/who")]
    server.calls.clear()
    return seen


def test_a_kubeconfigs_credentials_cross_plain_http_only_to_a_host_given_with_it(cluster, use):
    with serving(lambda call: Reply(200, b"{}")) as plain:
        use({"token": SECRET, "as": "viewer"}, {"server": plain.url})
        assert headers_of_both(plain) == [[None, "viewer", "gzip"]] * 2
        use({"token": SECRET})
        with closing(Transport({"host": plain.url, "context": "sandbox"})) as transport:
            transport.exchange("GET", "/who", {}, None)
    assert plain.calls[0].headers["Authorization"] == f"Bearer {SECRET}"


def server_context(path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_sends_a_login_or_an_unexpired_id_token_as_kubectl_does(cluster, use):
    claims = base64.urlsafe_b64encode(b'{"exp": 32503680000}').decode().rstrip("=")
    with (
        serving(lambda call: Reply(200, b"{}")) as mock,
        relay_to(mock.url, tls=server_context(cluster.folder / "server.pem")) as front,
    ):
        oidc = {"id-token": f"e30.{claims}.c2ln", "client-id": "us", "idp-issuer-url": mock.url}
        for user, header in [
            ({"username": "ann", "password": "pw"}, "Basic YW5uOnB3"),
            ({"auth-provider": {"name": "oidc", "config": oidc}}, f"Bearer {oidc['id-token']}"),
        ]:
            use(user, {"server": f"https://127.0.0.1:{front.port}", "disable-compression": True})
            theirs, ours = headers_of_both(mock)
            assert theirs[0] == ours[0] == header
            assert "gzip" not in (theirs[2], ours[2])


def test_an_expired_id_token_is_refused_before_its_refresh_token_is_spent(use):
    claims = base64.urlsafe_b64encode(b'{"exp": 1000}').decode().rstrip("=")
    with serving(lambda call: Reply(200, b"{}")) as issuer:
        oidc = {"id-token": f"e30.{claims}.c2ln", "refresh-token": SECRET, "idp-issuer-url": issuer.url}
        use({"auth-provider": {"name": "oidc", "config": oidc | {"client-id": "us", "client-secret": SECRET}}})
        assert "Run any kubectl command to refresh it" in refusal_of()
    assert issuer.calls == []


def test_tls_server_name_is_the_name_that_is_verified(cluster, use, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("api.cluster.invalid").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    with (
        serving(lambda call: Reply(200, b"{}")) as mock,
        relay_to(mock.url, tls=server_context(tmp_path / "server.pem")) as front,
    ):
        changes = {"server": f"https://127.0.0.1:{front.port}", "certificate-authority": "ca.pem"}
        use({"token": SECRET}, changes | {"tls-server-name": "api.cluster.invalid"})
        assert headers_of_both(mock) == [[f"Bearer {SECRET}", None, "gzip"]] * 2


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_proxy_url_is_used_whatever_no_proxy_says(cluster, use, monkeypatch, scheme):
    tls = server_context(cluster.folder / "server.pem") if scheme == "https" else None
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    with relay_to(cluster.url, as_proxy=True, tls=tls) as gate:
        use(changes={"proxy-url": f"{scheme}://ann:p%40ss@127.0.0.1:{gate.port}"})
        for ask in (kubectls_user, our_user):
            assert ask()["username"] == "admin"
            assert "Basic YW5uOnBAc3M=" in gate.connections.pop()
            gate.connections.clear()


def test_the_environments_proxy_is_never_used_for_loopback(cluster, monkeypatch):
    with relay_to(cluster.url, as_proxy=True) as gate:
        for name in ("HTTPS_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{gate.port}")
        assert our_user() == kubectls_user()
    assert gate.connections == []


def test_the_environments_proxy_is_used_for_any_other_server(cluster, use, monkeypatch):
    use(changes={"server": "https://api.cluster.invalid", "tls-server-name": "127.0.0.1"})
    with relay_to(cluster.url, as_proxy=True) as gate:
        monkeypatch.setenv("HTTPS_PROXY", f"127.0.0.1:{gate.port}")
        assert our_user() == kubectls_user()
    assert {request.split()[1] for request in gate.connections} == {"api.cluster.invalid:443"}


def test_a_plain_http_server_behind_a_proxy_keeps_its_path(use):
    with serving(lambda call: Reply(200, b"{}")) as gate, serving(lambda call: Reply(200, b"{}")) as plain:
        use(changes={"server": f"{plain.url}/k8s/prod/", "proxy-url": gate.url})
        with closing(Transport({})) as transport:
            transport.exchange("GET", "/api?a=b", {}, None)
        with closing(Transport({"no_proxy": "127.0.0.0/8"})) as transport:
            transport.exchange("GET", "/api?a=b", {}, None)
    assert [call.target for call in gate.calls] == [f"{plain.url}/k8s/prod/api?a=b"]
    assert [call.target for call in plain.calls] == ["/k8s/prod/api?a=b"]
