"""The client's pool of kept-alive connections, with our TLS settings and a deadline on each whole reply."""

from __future__ import annotations

import http.client
import io
import socket
import time
from typing import Any

from .._common.errors import InvalidOption
from . import tls
from .target import Target


def open_pool(target: Target, certificate_and_key: bytes | None, size: int) -> Any:
    import urllib3

    manager = _manager(target, size)
    if target.server.startswith("https:"):
        context = tls.server_context(target.cluster, certificate_and_key)
        manager.connection_pool_kw.update(ssl_context=context, ca_certs=None)
        if target.proxy and target.proxy.url.startswith("https:"):
            # Client 31 has no setting for this.
            settings = manager.proxy_config._replace(ssl_context=tls.proxy_context(target.cluster))
            manager.connection_pool_kw["_proxy_config"] = settings
    if target.cluster.get("insecure-skip-tls-verify"):
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    try:
        pool = manager.connection_from_url(target.server)
    except urllib3.exceptions.LocationValueError:
        raise InvalidOption("host", "the server's address holds a character that a URL cannot.") from None
    pool.ConnectionCls = type("Connection", (pool.ConnectionCls,), {"response_class": _BoundedResponse})
    return pool


def _manager(target: Target, size: int) -> Any:
    import urllib3
    from kubernetes.client import Configuration
    from kubernetes.client.rest import RESTClientObject

    configuration = Configuration()
    configuration.host = target.server
    configuration.verify_ssl = not target.cluster.get("insecure-skip-tls-verify")
    configuration.tls_server_name = target.cluster.get("tls-server-name")
    configuration.connection_pool_maxsize = size
    # The choice of proxy is already made, so the client's own reading of the environment is overwritten.
    configuration.no_proxy = ""
    configuration.proxy = None
    if target.proxy is None:
        return RESTClientObject(configuration).pool_manager

    configuration.proxy = target.proxy.url
    try:
        if target.proxy.login:
            configuration.proxy_headers = urllib3.make_headers(proxy_basic_auth=target.proxy.login)
        return RESTClientObject(configuration).pool_manager
    except (urllib3.exceptions.HTTPError, ValueError, ImportError):
        problem = "it must be an http:// or https:// URL. SOCKS needs PySocks and a recent kubernetes library."
        raise InvalidOption(target.proxy.source, problem) from None


class _BoundedResponse(http.client.HTTPResponse):
    """A socket's timeout starts again with every byte. Here it covers the status, the headers and the body."""

    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(_BoundedReader(sock, self.fp.detach()))


class _BoundedReader(io.RawIOBase):
    def __init__(self, sock: socket.socket, stream: Any) -> None:
        self._socket = sock
        self._stream = stream
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> Any:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError("timed out")
        self._socket.settimeout(left)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()
