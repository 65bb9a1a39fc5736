"""One exchange ends in bounded time, verifies its server, and leaves nothing behind."""

import base64
import gzip
import json
import os
import socket
import ssl
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta, timezone
from ipaddress import ip_address

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster import transport as transport_module
from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.transport import Transient, Transport
from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure

from ..sandbox.proxy import Reply, serving
from ..sandbox.relay import relay_to
from .identities import exec_credential, new_administrator, plugin, refusal_of, shell_plugin, user_of

SECRET = "s3cr3t-t0ken"
EXPIRED = "2001-01-01T00:00:00Z"


def get(**options):
    with closing(Transport(options)) as transport:
        return transport.exchange("GET", "/api", {}, None)


@pytest.fixture
def renewing_at_once(monkeypatch):
    monkeypatch.setattr(transport_module, "_CREDENTIALS_KEPT_FOR", 0)


@contextmanager
def trickling(start):
    """A server that sends this, and then a byte at a time until the client hangs up."""

    def serve():
        with suppress(OSError), listener.accept()[0] as client:
            client.recv(65536)
            client.sendall(start)
            for _ in range(1000):
                client.sendall(b"0")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize(
    "rest", [b"X-Header: ", b"Content-Length: 900\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n", b"\r\n"]
)
def test_a_reply_that_trickles_times_out(rest):
    with trickling(b"HTTP/1.1 200 OK\r\n" + rest) as url, pytest.raises(Transient, match="request_timeout") as raised:
        get(host=url, request_timeout="300ms")
    assert raised.value.timed_out


def test_each_request_on_a_kept_connection_gets_the_whole_timeout():
    def slowly(call):
        time.sleep(0.3)
        return Reply(200, b"{}")

    with serving(slowly) as slow, closing(Transport({"host": slow.url, "request_timeout": "1s"})) as transport:
        assert [transport.exchange("GET", "/api", {}, None).status for _ in range(5)] == [200] * 5


def test_only_reads_ask_for_gzip():
    reply = Reply(200, gzip.compress(b'{"items": []}'), {"Content-Encoding": "gzip"})
    with serving(lambda call: reply) as mock, closing(Transport({"host": mock.url})) as transport:
        assert transport.exchange("GET", "/api", {}, None).data == b'{"items": []}'
        transport.exchange("PATCH", "/api", {}, [])
    assert [call.headers["Accept-Encoding"] for call in mock.calls] == ["gzip", "identity"]


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_plugin_that_hangs_is_ended_with_its_children_and_quoted(cluster, tmp_path):
    user = shell_plugin(f"echo 'Open the login page' >&2; sleep 60 & echo $! > {tmp_path}/child; wait")
    message = refusal_of(kubeconfig=cluster.kubeconfig_for(user), request_timeout="1s")
    assert 'did not finish within request_timeout (1s), and said "Open the login page"' in message
    child = int((tmp_path / "child").read_text())
    for _ in range(100):
        if not is_running(child):
            break
        time.sleep(0.05)
    assert not is_running(child)


@pytest.mark.parametrize("source", ["", "< /dev/tty"])
def test_a_plugin_that_prompts_fails_and_its_prompt_is_shown(cluster, source):
    user = shell_plugin(f"printf 'MFA code: ' >&2; read code {source}")
    message = refusal_of(kubeconfig=cluster.kubeconfig_for(user))
    assert "MFA code:" in message
    assert "It cannot prompt in a task" in message


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        (SECRET, "not an ExecCredential"),
        (exec_credential(other=SECRET), "neither a token nor a client certificate"),
        (exec_credential(token=SECRET).replace("/v1", "/v1beta1"), "apiVersion"),
        (exec_credential(token=SECRET, expirationTimestamp="soon"), "expirationTimestamp"),
        (exec_credential(clientCertificateData=SECRET), "client certificate cannot be used"),
    ],
)
def test_a_plugins_bad_reply_is_named_and_not_repeated(cluster, printed, cause):
    message = refusal_of(kubeconfig=cluster.kubeconfig_for(plugin("echo", printed)))
    assert cause in message
    assert SECRET not in message


def test_a_plugin_runs_once_while_its_token_lasts(cluster, tmp_path, renewing_at_once):
    reply = exec_credential(token=cluster.token, expirationTimestamp="2999-01-01T00:00:00Z")
    user = shell_plugin(f"echo ran >> {tmp_path}/runs; echo '{reply}'")
    with closing(Transport({"kubeconfig": cluster.kubeconfig_for(user)})) as transport, ThreadPoolExecutor(8) as pool:
        assert {user["username"] for user in pool.map(user_of, [transport] * 32)} == {"admin"}
    assert (tmp_path / "runs").read_text() == "ran\n"


def test_a_renewed_certificate_is_used_and_a_failed_renewal_is_not_repeated(cluster, tmp_path, renewing_at_once):
    name, token = new_administrator(cluster)
    certificate, key = ((cluster.folder / file).read_text() for file in ("admin.crt", "admin.key"))
    reply = tmp_path / "reply"
    reply.write_text(exec_credential(token=token, expirationTimestamp=EXPIRED))
    with closing(Transport({"kubeconfig": cluster.kubeconfig_for(plugin("cat", str(reply)))})) as transport:
        assert user_of(transport)["username"] == name
        renewed = exec_credential(clientCertificateData=certificate, clientKeyData=key, expirationTimestamp=EXPIRED)
        reply.write_text(renewed)
        assert user_of(transport)["username"] == "admin"
        for text in ("", renewed):
            reply.write_text(text)
            with pytest.raises(Failure, match="not an ExecCredential"):
                user_of(transport)


def test_a_rotated_token_file_is_read_again(cluster, tmp_path, renewing_at_once):
    name, token = new_administrator(cluster)
    (tmp_path / "token").write_text(cluster.token)
    with closing(Transport({"kubeconfig": cluster.kubeconfig_for({"tokenFile": f"{tmp_path}/token"})})) as transport:
        assert user_of(transport)["username"] == "admin"
        (tmp_path / "token").write_text(token)
        assert user_of(transport)["username"] == name


def test_no_key_stays_on_disk_and_the_environment_is_unchanged(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    files = {"client-certificate-data": "admin.crt", "client-key-data": "admin.key"}
    user = {key: base64.b64encode((cluster.folder / name).read_bytes()).decode() for key, name in files.items()}
    content = cluster.kubeconfig_for(user)
    before = dict(os.environ), json.dumps(content)
    with closing(Transport({"kubeconfig": content, "impersonate_user": "ann"})) as transport:
        assert user_of(transport)["username"] == "ann"
        assert list(tmp_path.iterdir()) == []
    assert (dict(os.environ), json.dumps(content)) == before


def test_a_key_with_a_passphrase_is_refused_without_a_prompt(cluster, tmp_path):
    key = serialization.load_pem_private_key((cluster.folder / "admin.key").read_bytes(), None)
    (tmp_path / "key").write_bytes(private_pem(key, serialization.BestAvailableEncryption(b"passphrase")))
    assert "no passphrase" in refusal_of(client_cert=f"{cluster.folder}/admin.crt", client_key=f"{tmp_path}/key")


def private_pem(key, encryption):
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)


def write_certificates_without_key_identifiers(folder, address):
    authority_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    now = datetime.now(timezone.utc)

    def signed(name, public_key, extension):
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=kubernetes"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=public_key,
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(days=1),
            not_valid_after=now + timedelta(days=1),
        )
        certificate = builder.add_extension(extension, critical=True).sign(authority_key, hashes.SHA256())
        return certificate.public_bytes(serialization.Encoding.PEM)

    authority = signed("kubernetes", authority_key.public_key(), x509.BasicConstraints(ca=True, path_length=None))
    server = signed("server", key.public_key(), x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]))
    (folder / "ca.pem").write_bytes(authority)
    (folder / "server.pem").write_bytes(server + private_pem(key, serialization.NoEncryption()))


@contextmanager
def older_cluster(folder, address):
    write_certificates_without_key_identifiers(folder, address)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    with serving(lambda call: Reply(200, b"{}")) as mock, relay_to(mock.url, tls=context) as front:
        yield front.port


def test_a_ca_with_no_key_identifiers_is_trusted(tmp_path):
    with older_cluster(tmp_path, "127.0.0.1") as port:
        assert get(host=f"127.0.0.1:{port}", ca_cert=f"{tmp_path}/ca.pem").status == 200

        # This is the default from Python 3.13 on.
        strict = ssl.create_default_context(cafile=tmp_path / "ca.pem")
        strict.verify_flags |= ssl.VERIFY_X509_STRICT
        with socket.create_connection(("127.0.0.1", port)) as plain, pytest.raises(ssl.SSLError, match="Identifier"):
            strict.wrap_socket(plain, server_hostname="127.0.0.1")


def test_the_chain_and_the_name_are_still_verified(tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    with older_cluster(tmp_path, "127.0.0.1") as port:
        for trust in ({"ca_cert": f"{tmp_path}/other.pem"}, {}):
            with pytest.raises(Failure, match="unable to get local issuer"):
                get(host=f"127.0.0.1:{port}", **trust)
    with older_cluster(tmp_path, "127.0.0.2") as port, pytest.raises(Failure, match="doesn't match"):
        get(host=f"127.0.0.1:{port}", ca_cert=f"{tmp_path}/ca.pem")


@pytest.mark.parametrize(("proxy_name", "server_name"), [("127.0.0.2", "127.0.0.1"), ("127.0.0.1", "127.0.0.2")])
def test_both_names_are_verified_through_an_https_proxy(tmp_path, proxy_name, server_name):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def named(name):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        return context

    with (
        serving(lambda call: Reply(200, b"{}")) as mock,
        relay_to(mock.url, tls=named(server_name)) as front,
        relay_to(f"https://127.0.0.1:{front.port}", as_proxy=True, tls=named(proxy_name)) as gate,
        pytest.raises(Failure, match=r"mismatch|doesn't match"),
    ):
        get(host=f"127.0.0.1:{front.port}", proxy=f"https://127.0.0.1:{gate.port}", ca_cert=f"{tmp_path}/ca.pem")
    assert mock.calls == []
