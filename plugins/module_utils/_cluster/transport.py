"""One HTTP exchange with the API server: kept-alive connections, credentials and timeouts."""

from __future__ import annotations

import json
import os
import ssl
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from .._common import parsing
from .._common.errors import ClusterUnavailable, Failure
from . import credentials, target
from .pool import open_pool

_CREDENTIALS_KEPT_FOR = 10
_DEFAULT_CONCURRENCY = 8
_DEFAULT_TIMEOUT = "30s"
MOST_CONCURRENCY = 64


class Transient(Exception):
    """A try that is worth repeating. The status is 0 if no usable reply came."""

    def __init__(self, cause: str, status: int = 0, *, retry_after: float = 0, timed_out: bool = False) -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = retry_after
        self.timed_out = timed_out


class Transport:
    """Sends through the client's own connection pool, past its models, which cost ten times the request."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        import urllib3

        concurrency, timeout = params.get("concurrency"), params.get("request_timeout")
        if concurrency is None:
            concurrency = _DEFAULT_CONCURRENCY
        if timeout is None:
            timeout = _DEFAULT_TIMEOUT
        self.concurrency = parsing.bounded("concurrency", concurrency, 1, MOST_CONCURRENCY)
        self._seconds = parsing.duration("request_timeout", timeout).total_seconds()
        self._timeout = urllib3.Timeout(total=self._seconds)

        self._target = target.choose(params)
        self.server = self._target.server
        self.context = self._target.context
        self._prefix = _request_prefix(self._target)
        self._impersonation = credentials.impersonation(self._target.user)

        self._lock = threading.Lock()
        self._environment = dict(os.environ)
        self._credential = credentials.obtain(self._target, self._environment, self._seconds)
        self._obtained_at = time.monotonic()
        self._renewal_failure = ""
        self._pools = [open_pool(self._target, self._credential.certificate_and_key, self.concurrency)]

    def close(self) -> None:
        for pool in self._pools:
            pool.close()

    @property
    def has_credentials(self) -> bool:
        return bool(self._credential.authorization or self._credential.certificate_and_key)

    def exchange(self, method: str, path: str, headers: Mapping[str, str], body: Any) -> Any:
        """One try. The reply has `status`, `reason`, `headers` and `data`, the whole decoded body."""
        from urllib3.exceptions import HTTPError

        with self._lock:
            self._renew_if_due()
            pool, authorization = self._pools[-1], self._credential.authorization
        try:
            return pool.urlopen(
                method,
                self._prefix + path,
                body=None if body is None else json.dumps(body).encode(),
                headers=self._headers(method, headers, authorization),
                timeout=self._timeout,
                retries=False,
                redirect=False,
                assert_same_host=False,
            )
        except HTTPError as error:
            raise self._explained(error) from None

    def _headers(self, method: str, given: Mapping[str, str], authorization: str) -> Any:
        headers = dict(given)
        if authorization:
            headers["Authorization"] = authorization
        if method == "GET" and not self._target.cluster.get("disable-compression"):
            headers["Accept-Encoding"] = "gzip"
        if not self._impersonation:
            return headers

        # urllib3 exports this class only from version 2 on.
        from urllib3._collections import HTTPHeaderDict

        return HTTPHeaderDict([*headers.items(), *self._impersonation])

    def _renew_if_due(self) -> None:
        # Each waiting thread would otherwise run a plugin that hangs for a whole timeout of its own.
        if self._renewal_failure:
            raise ClusterUnavailable(self._renewal_failure)
        if time.time() < self._credential.renew_at or time.monotonic() - self._obtained_at < _CREDENTIALS_KEPT_FOR:
            return
        try:
            renewed = credentials.obtain(self._target, self._environment, self._seconds)
            if renewed.certificate_and_key != self._credential.certificate_and_key:
                # A connection keeps the certificate that it was opened with.
                self._pools.append(open_pool(self._target, renewed.certificate_and_key, self.concurrency))
        except Failure as failure:
            self._renewal_failure = str(failure)
            raise
        self._credential, self._obtained_at = renewed, time.monotonic()

    def _explained(self, error: Exception) -> Exception:
        from urllib3 import exceptions

        if isinstance(error, exceptions.NewConnectionError):
            return Transient(f"no connection ({error.__cause__ or error.__context__})")
        if isinstance(error, exceptions.TimeoutError):
            return Transient(f"no answer within request_timeout ({self._seconds:g}s)", timed_out=True)
        if isinstance(error, exceptions.ProxyError) and self._target.proxy:
            if isinstance(error.args[-1], exceptions.SSLError):
                return self._explained(error.args[-1])
            return Transient(f"the proxy (set by {self._target.proxy.source}) cannot be reached, or refused us")
        dropped = (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError)
        if isinstance(error, exceptions.SSLError) and not isinstance(error.args[0], dropped):
            return ClusterUnavailable(
                f"The TLS certificate check with {self.server} failed: {error}. Set ca_cert to the cluster's CA "
                "certificate, and check the host name and any client certificate."
            )
        return Transient("the connection was dropped")


def _request_prefix(chosen: target.Target) -> str:
    """A proxy that forwards plain HTTP needs the whole URL. Everything else gets the path."""
    url = urlsplit(chosen.server)
    if url.scheme == "http" and chosen.proxy and chosen.proxy.url.startswith("http"):
        return chosen.server
    return url.path
