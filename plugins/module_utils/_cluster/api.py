"""Requests to the API server: kept-alive connections, timeouts, retries, and errors that name the remedy."""

from __future__ import annotations

import json
import random
import ssl
import threading
import time
from collections.abc import Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from .. import _parsing
from .._errors import ClusterUnavailable, Failure, Forbidden, InvalidOption, RequestFailed
from .._model.objects import Object
from .._model.prose import shortened
from . import connect

TRIES = 6
_TRIES_ON_TIMEOUT = 2
_FIRST_DELAY = 0.1
_LONGEST_RETRY_AFTER = 30
_CREDENTIALS_KEPT_FOR = 10
MOST_CONCURRENCY = 64


class Request(NamedTuple):
    """A call in the terms of RBAC, so that an error can say which permission it needs."""

    verb: str
    api_version: str
    plural: str = ""
    name: str = ""
    subresource: str = ""
    namespace: str = ""
    query: Mapping[str, Any] = {}
    body: Any = None
    metadata_only: bool = False

    @property
    def method(self) -> str:
        return {"list": "GET", "create": "POST"}.get(self.verb, self.verb.upper())

    @property
    def path(self) -> str:
        root = f"/apis/{self.api_version}" if "/" in self.api_version else f"/api/{self.api_version}"
        scope = ("namespaces", self.namespace) if self.namespace else ()
        parts = (quote(part, safe="") for part in (*scope, self.plural, self.name, self.subresource) if part)
        return "/".join([root, *parts]) + (f"?{urlencode(self.query)}" if self.query else "")

    @property
    def resource(self) -> str:
        if not self.plural:
            return self.path
        return self.plural + (f"/{self.subresource}" if self.subresource else "")

    @property
    def permission(self) -> str:
        group = self.api_version.rpartition("/")[0] if self.plural else ""
        return f"the verb '{self.verb}' on '{self.resource}'" + (f" in the API group '{group}'" if group else "")

    @property
    def headers(self) -> dict[str, str]:
        accept = "application/json"
        if self.metadata_only:
            kind = "PartialObjectMetadataList" if self.verb == "list" else "PartialObjectMetadata"
            accept = f"application/json;as={kind};g=meta.k8s.io;v=v1,{accept}"
        content_type = "application/json-patch+json" if self.verb == "patch" else "application/json"
        return {"Accept": accept, "Content-Type": content_type, "User-Agent": "nodeops.karpenter"}


class _Transient(Exception):
    """A try that is worth repeating. The status is 0 if no usable reply came."""

    def __init__(self, cause: str, status: int = 0, *, retry_after: float = 0, timed_out: bool = False) -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = retry_after
        self.timed_out = timed_out


class Api:
    """Sends through the client's own connection pool, past its models, which cost ten times the request."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        import urllib3
        from kubernetes.client.rest import RESTClientObject

        self.concurrency = _parsing.bounded("concurrency", params["concurrency"], 1, MOST_CONCURRENCY)
        self._timeout = _parsing.duration("request_timeout", params["request_timeout"]).total_seconds()
        self._configuration, self._token = connect.configure(params)
        self.server = _server_url(self._configuration.host)
        self._configuration.connection_pool_maxsize = self.concurrency
        try:
            self._pool = RESTClientObject(self._configuration).pool_manager
        except (urllib3.exceptions.HTTPError, ValueError, ImportError):
            raise InvalidOption("proxy", "it must be an http:// or https:// URL.") from None
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        self._lock = threading.Lock()
        self._credentials: tuple[float, dict[str, str]] | None = None
        self._date = ""

    def close(self) -> None:
        self._pool.clear()

    @property
    def now(self) -> datetime:
        """The server's clock at its latest reply. The runner's own may be wrong."""
        try:
            return parsedate_to_datetime(self._date)
        except ValueError:
            raise Failure(f"{self.server} sent no valid Date header. Check the proxy in front of it.") from None

    def send(self, request: Request, tries: int = TRIES) -> Object:
        may_have_landed = False
        timeouts = 0
        for attempt in range(1, tries + 1):
            try:
                return self._try(request, may_have_landed=may_have_landed)
            except _Transient as trouble:
                may_have_landed |= trouble.status != 429
                timeouts += trouble.timed_out
                if attempt == tries or timeouts == _TRIES_ON_TIMEOUT:
                    message = (
                        f"Cannot {request.verb} {request.resource} at {self.server} after {attempt} tries: {trouble}. "
                        "Check the address, the network and the server's health."
                    )
                    raise RequestFailed(message, trouble.status, may_have_landed=may_have_landed) from None
                time.sleep(max(trouble.retry_after, _FIRST_DELAY * 2 ** (attempt - 1) * random.uniform(0.5, 1)))
        raise AssertionError("unreachable")

    def _try(self, request: Request, *, may_have_landed: bool) -> Object:
        response = self._exchange(request)
        if response.status < 300:
            self._date = response.headers.get("Date", "")
            # Nothing needs the reply to a write, and there are thousands of them.
            reply = _json_object(response.data) if request.method == "GET" else {}
            if reply is None:
                raise _Transient("the reply was cut short, or is not from a Kubernetes API server")
            return reply
        said = shortened(str((_json_object(response.data) or {}).get("message") or response.reason), 400)
        if response.status == 429 or response.status >= 500:
            retry_after = response.headers.get("Retry-After", "")
            wait = min(int(retry_after), _LONGEST_RETRY_AFTER) if retry_after.isdecimal() else 0
            raise _Transient(f"it answered {response.status} ({said})", response.status, retry_after=wait)
        raise self._refusal(request, response.status, said, may_have_landed=may_have_landed)

    def _exchange(self, request: Request) -> Any:
        from urllib3 import exceptions

        try:
            return self._pool.request(
                request.method,
                self.server + request.path,
                body=None if request.body is None else json.dumps(request.body).encode(),
                headers={**request.headers, **self._authorization()},
                timeout=self._timeout,
                retries=False,
                redirect=False,
            )
        except exceptions.NewConnectionError as error:
            raise _Transient(f"no connection ({error.__cause__ or error.__context__})") from None
        except exceptions.TimeoutError:
            raise _Transient(f"no answer within request_timeout ({self._timeout:g}s)", timed_out=True) from None
        except exceptions.SSLError as error:
            if isinstance(error.args[0], (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError)):
                raise _Transient("the connection was dropped") from None
            raise ClusterUnavailable(
                f"The TLS certificate check with {self.server} failed: {error}. Set ca_cert to the cluster's CA "
                "certificate, and check the host name and any client certificate."
            ) from None
        except exceptions.ProxyError:
            raise _Transient("the proxy cannot be reached, or refused the connection") from None
        except exceptions.HTTPError:
            raise _Transient("the connection was dropped") from None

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

    def _refusal(self, request: Request, status: int, said: str, *, may_have_landed: bool) -> Failure:
        action = f"{request.verb} {request.resource}"
        if status == 401 or (status == 403 and "system:anonymous" in said):
            remedy = (
                "They are wrong or expired: renew the token, or check the kubeconfig's user."
                if self._authorization() or self._configuration.cert_file
                else "There were none: give host its own api_key or client_cert, or name a kubeconfig that has a user."
            )
            return ClusterUnavailable(f"{self.server} did not accept the credentials ({status} Unauthorized). {remedy}")
        if status == 403:
            remedy = f" Grant {request.permission}." if " cannot " in said else ""
            return Forbidden(f"May not {action} (403): {said}.{remedy}", status)
        return RequestFailed(f"Cannot {action} ({status}): {said}.", status, may_have_landed=may_have_landed)


def _json_object(data: bytes) -> Object | None:
    try:
        parsed = json.loads(data)
    except ValueError:
        return None
    return parsed if isinstance(parsed, dict) else None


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
