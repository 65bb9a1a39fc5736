"""A real etcd and kube-apiserver on loopback, with no kubelet and no controller manager."""

import json
import secrets
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import trustme
import urllib3
import yaml

from . import binaries
from .cluster import Cluster

OWN_CRDS = Path(__file__).parent / "crds"


@contextmanager
def running_cluster(crds=OWN_CRDS):
    """Yields a Cluster, and stops both servers on the way out, whatever happens."""
    etcd, apiserver = binaries.find("etcd"), binaries.find("kube-apiserver")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="karpenter-sandbox-")))
        token = secrets.token_hex(16)
        _write_credentials(folder, token)
        client_port, peer_port, port = _free_ports(3)
        etcd_url, peer_url = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
        etcd_flags = {
            "data-dir": folder / "etcd",
            "listen-client-urls": etcd_url,
            "advertise-client-urls": etcd_url,
            "listen-peer-urls": peer_url,
            "initial-advertise-peer-urls": peer_url,
            "initial-cluster": f"default={peer_url}",
            "unsafe-no-fsync": "true",
        }
        apiserver_flags = {
            "etcd-servers": etcd_url,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "tls-cert-file": folder / "server.pem",
            "tls-private-key-file": folder / "server.pem",
            "client-ca-file": folder / "ca.pem",
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://127.0.0.1",
            "service-account-key-file": folder / "signing.key",
            "service-account-signing-key-file": folder / "signing.key",
            "service-cluster-ip-range": "10.0.0.0/24",
            "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
        }
        processes = [
            stack.enter_context(_process(etcd, etcd_flags, folder)),
            stack.enter_context(_process(apiserver, apiserver_flags, folder)),
        ]
        cluster = Cluster(f"https://127.0.0.1:{port}", token, folder, etcd_url)
        stack.callback(cluster.close)
        cluster.kubeconfig.write_text(json.dumps(cluster.kubeconfig_for()))
        _wait_for(cluster, ["/readyz", "/api/v1/namespaces/default"], processes)
        definitions = (
            [d for path in sorted(Path(crds).glob("*.yaml")) for d in yaml.safe_load_all(path.read_text()) if d]
            if crds
            else []
        )
        cluster.create(*definitions)
        cluster.has_pools = any(crd["spec"]["names"]["kind"] == "NodePool" for crd in definitions)
        plurals = [crd["spec"]["names"]["plural"] for crd in definitions]
        _wait_for(cluster, [f"/apis/karpenter.sh/v1/{plural}" for plural in plurals], processes)
        yield cluster


def _write_credentials(folder, token):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    admin = authority.issue_cert("admin", common_name="admin", organization_name="system:masters")
    admin.cert_chain_pems[0].write_to_path(folder / "admin.crt")
    admin.private_key_pem.write_to_path(folder / "admin.key")
    trustme.CA().private_key_pem.write_to_path(folder / "signing.key")
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def _process(program, flags, folder):
    with (folder / f"{program.name}.log").open("wb") as log:
        command = [program, *(f"--{flag}={value}" for flag, value in flags.items())]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            yield process
        finally:
            # Nothing in it is worth a graceful shutdown.
            process.kill()
            process.wait()


def _wait_for(cluster, paths, processes):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline and all(process.poll() is None for process in processes):
        try:
            if all(cluster.raw("GET", path).status == 200 for path in paths):
                return
        except urllib3.exceptions.HTTPError:
            pass
        time.sleep(0.1)
    logs = "\n".join(f"{log.name}:\n{log.read_text()[-2000:]}" for log in cluster.folder.glob("*.log"))
    raise RuntimeError(f"The sandbox did not start.\n{logs}")
