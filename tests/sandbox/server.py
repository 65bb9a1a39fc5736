"""A real etcd and kube-apiserver on loopback, and on request the controllers too."""

import json
import secrets
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import trustme
import yaml

from . import binaries, processes
from .cluster import Cluster
from .controllers import running_controllers

OWN_CRDS = Path(__file__).parent / "crds"


@contextmanager
def running_cluster(crds=OWN_CRDS, controllers=False):
    """Yields a Cluster, and stops every program on the way out, whatever happens."""
    etcd, apiserver = binaries.find("etcd"), binaries.find("kube-apiserver")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="karpenter-sandbox-")))
        token = secrets.token_hex(16)
        _write_credentials(folder, token)
        client_port, peer_port, port = processes.reserved_ports(3)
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
            "delete-collection-workers": 8,
            "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
        }
        servers = [
            stack.enter_context(processes.running(etcd, etcd_flags, folder)),
            stack.enter_context(processes.running(apiserver, apiserver_flags, folder)),
        ]
        cluster = Cluster(f"https://127.0.0.1:{port}", token, folder, etcd_url)
        stack.callback(cluster.close)
        cluster.kubeconfig.write_text(json.dumps(cluster.kubeconfig_for()))
        _wait_for(cluster, ["/readyz", "/api/v1/namespaces/default"], servers)
        if crds:
            install_crds(cluster, crds)
        if controllers:
            cluster.kubelets = stack.enter_context(running_controllers(cluster))
        yield cluster


def install_crds(cluster, folder):
    definitions = [d for path in sorted(Path(folder).glob("*.yaml")) for d in yaml.safe_load_all(path.read_text()) if d]
    cluster.create(definitions)
    specs = [crd["spec"] for crd in definitions]
    if any(spec["names"]["kind"] == "NodePool" for spec in specs):
        cluster.has_pools = True
    paths = [
        f"/apis/{spec['group']}/{version['name']}/{spec['names']['plural']}"
        for spec in specs
        for version in spec["versions"]
        if version["storage"]
    ]
    _wait_for(cluster, paths, servers=[])


def _write_credentials(folder, token):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    admin = authority.issue_cert("admin", common_name="admin", organization_name="system:masters")
    admin.cert_chain_pems[0].write_to_path(folder / "admin.crt")
    admin.private_key_pem.write_to_path(folder / "admin.key")
    trustme.CA().private_key_pem.write_to_path(folder / "signing.key")
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")


def _wait_for(cluster, paths, servers):
    processes.wait_until(lambda: all(cluster.raw("GET", path).status == 200 for path in paths), servers, cluster.folder)
