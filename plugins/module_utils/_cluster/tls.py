"""Whom to trust, and which certificate to show."""

from __future__ import annotations

import base64
import os
import socket
import ssl
import tempfile
from collections.abc import Mapping
from typing import Any

from .._common.errors import ClusterUnavailable
from .._common.prose import shortened
from . import connect


def pem(entry: Mapping[str, Any], key: str) -> bytes | None:
    """What a cluster or a user holds under this key, as a path or as data."""
    if f"{key}-data" in entry:
        try:
            return base64.b64decode("".join(entry[f"{key}-data"].split()), validate=True)
        except ValueError:
            raise ClusterUnavailable(f"The kubeconfig's {key}-data is not base64. Check it with kubectl.") from None
    if key not in entry:
        return None
    try:
        with open(entry[key], "rb") as file:
            return file.read()
    except (OSError, ValueError):
        where = "" if connect.is_inline(entry[key]) else f" at {shortened(entry[key], 300)}"
        raise ClusterUnavailable(f"The kubeconfig's {key} cannot be read{where}. Check the path.") from None


def server_context(cluster: Mapping[str, Any], certificate_and_key: bytes | None) -> ssl.SSLContext:
    # Python's default context, from 3.13 on, refuses the CA of many older clusters for lacking key identifiers.
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # This makes urllib3 check the name. Version 1 does not tell ssl a name that is an IP address.
    tls.check_hostname = False
    _configure(tls, cluster)
    if certificate_and_key is not None:
        _show(tls, certificate_and_key)
    return tls


def proxy_context(cluster: Mapping[str, Any]) -> ssl.SSLContext:
    """As in kubectl, an https:// proxy is checked against the cluster's CA."""
    tls = _ProxyContext(ssl.PROTOCOL_TLS_CLIENT)
    _configure(tls, cluster)
    return tls


class _ProxyContext(ssl.SSLContext):
    """urllib3 1 leaves the check of a proxy's name to ssl, and yet does not tell it an IP address."""

    def wrap_socket(self, sock: socket.socket, *args: Any, **kwargs: Any) -> ssl.SSLSocket:
        kwargs["server_hostname"] = kwargs.get("server_hostname") or sock.getpeername()[0]
        return super().wrap_socket(sock, *args, **kwargs)


def _configure(tls: ssl.SSLContext, cluster: Mapping[str, Any]) -> None:
    # As in kubectl, an intermediate CA can be trusted without its root.
    tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    tls.hostname_checks_common_name = False
    if cluster.get("insecure-skip-tls-verify"):
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
    else:
        _trust(tls, pem(cluster, "certificate-authority"))


def _trust(tls: ssl.SSLContext, authority: bytes | None) -> None:
    if authority is None:
        tls.load_default_certs()
        return
    try:
        # A bundle's comments may hold any character.
        tls.load_verify_locations(cadata=authority.decode("ascii", "ignore"))
    except (ssl.SSLError, ValueError):
        raise ClusterUnavailable(
            "The TLS certificate check cannot be made: ca_cert, or the kubeconfig's certificate-authority, holds no "
            "PEM certificate. Give the cluster's CA certificate."
        ) from None


def _show(tls: ssl.SSLContext, certificate_and_key: bytes) -> None:
    # ssl reads a key only from a path. The file is gone before the first request, so a killed task leaves none.
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "client.pem")
            with open(path, "wb") as file:
                file.write(certificate_and_key)
            # With no password, OpenSSL would prompt for one.
            tls.load_cert_chain(path, password="")
    except ssl.SSLError:
        raise ClusterUnavailable(
            "The client certificate cannot be used. Check that it has its key, that both are PEM, and that the key "
            "has no passphrase."
        ) from None
    except OSError as error:
        raise ClusterUnavailable(f"The client certificate needs a temporary file: {error}. Set TMPDIR.") from None
