"""One HTTP exchange with the API server: kept-alive connections, credentials and timeouts."""

from __future__ import annotations

import json
import ssl
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from .._common import parsing
from .._common.errors import ClusterUnavailable, InvalidOption
from . import connect

_CREDENTIALS_KEPT_FOR = 10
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
        from kubernetes.client.rest import RESTClientObject

        self.concurrency = parsing.bounded("concurrency", params["concurrency"], 1, MOST_CONCURRENCY)
        self._timeout = parsing.duration("request_timeout", params["request_timeout"]).total_seconds()
        self._configuration, self._token = connect.configure(params)
        self.server = _server_url(self._configuration.host)
        self.context = ""
        self._configuration.connection_pool_maxsize = self.concurrency
        try:
            self._pool = RESTClientObject(self._configuration).pool_manager
        except (urllib3.exceptions.HTTPError, ValueError, ImportError):
            raise InvalidOption("proxy", "it must be an http:// or https:// URL.") from None
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        self._lock = threading.Lock()
        self._credentials: tuple[float, dict[str, str]] | None = None

    def close(self) -> None:
        self._pool.clear()

    @property
    def has_credentials(self) -> bool:
        return bool(self._authorization() or self._configuration.cert_file)

    def exchange(self, method: str, path: str, headers: Mapping[str, str], body: Any) -> Any:
        """One try. The reply has `status`, `reason`, `headers` and `data`, the whole decoded body."""
        from urllib3 import exceptions

        try:
            return self._pool.request(
                method,
                self.server + path,
                body=None if body is None else json.dumps(body).encode(),
                headers={**headers, **self._authorization()},
                timeout=self._timeout,
                retries=False,
                redirect=False,
            )
        except exceptions.NewConnectionError as error:
            raise Transient(f"no connection ({error.__cause__ or error.__context__})") from None
        except exceptions.TimeoutError:
            raise Transient(f"no answer within request_timeout ({self._timeout:g}s)", timed_out=True) from None
        except exceptions.SSLError as error:
            if isinstance(error.args[0], (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError)):
                raise Transient("the connection was dropped") from None
            raise ClusterUnavailable(
                f"The TLS certificate check with {self.server} failed: {error}. Set ca_cert to the cluster's CA "
                "certificate, and check the host name and any client certificate."
            ) from None
        except exceptions.ProxyError:
            raise Transient("the proxy cannot be reached, or refused the connection") from None
        except exceptions.HTTPError:
            raise Transient("the connection was dropped") from None

    def _authorization(self) -> dict[str, str]:
        # Asking the client lets it refresh an expiring token. It may run a program to do so, so not every time.
        with self._lock:
            if self._credentials is None or time.monotonic() - self._credentials[0] > _CREDENTIALS_KEPT_FOR:
                value = self._token or self._configuration.auth_settings().get("BearerToken", {}).get("value") or ""
                value = value.strip()
                if not (value.isascii() and value.isprintable()):
                    raise ClusterUnavailable("The token holds a line break or another stray character. Paste it again.")
                self._credentials = time.monotonic(), {"Authorization": value} if value else {}
            return self._credentials[1]


def _server_url(host: str) -> str:
    """The address without any user name or password, since it appears in messages."""
    try:
        url = urlsplit(host)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and len(host.split()) == 1
    except ValueError:
        valid = False
    if not valid:
        raise InvalidOption("host", "the server's address must be a URL, such as https://api.example.com:6443.")
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
