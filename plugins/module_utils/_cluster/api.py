"""Requests to the API server: kept-alive connections, timeouts, retries, and errors that name the remedy."""

from __future__ import annotations

import json
import random
import re
import time
from collections.abc import Callable, Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from .._common.errors import ClusterUnavailable, Declined, Failure, Forbidden, RequestFailed, ServerTrouble
from .._common.prose import shortened
from .._karpenter import permissions
from .._kubernetes.objects import Object
from .transport import Transient, Transport

TRIES = 6
_TRIES_ON_TIMEOUT = 2
_FIRST_DELAY = 0.1
_LONGEST_RETRY_AFTER = 30
_LACKS_PERMISSION = re.compile(r"User .* cannot \w+ resource")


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
    is_apply: bool = False

    @property
    def is_eviction(self) -> bool:
        return self.subresource == "eviction"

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
    def remedy(self) -> str:
        """What to do if RBAC refuses it."""
        text = f"Grant the verb '{self.verb}' on '{self.resource}'"
        if self.plural and "/" in self.api_version:
            text += f" in the API group '{self.api_version.partition('/')[0]}'"
        if manifests := permissions.manifests_for(self.verb, self.resource, self.namespace):
            text += f", as {' or '.join(manifests)} does"
        return f"{text}."

    @property
    def headers(self) -> dict[str, str]:
        accept = "application/json"
        if self.metadata_only:
            accept = f"application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,{accept}"
        content_type = "application/json"
        if self.verb == "patch":
            content_type = "application/apply-patch+yaml" if self.is_apply else "application/merge-patch+json"
        return {"Accept": accept, "Content-Type": content_type, "User-Agent": "nodeops.karpenter"}


class Api:
    def __init__(self, params: Mapping[str, Any]) -> None:
        self._transport = Transport(params)
        self.server = self._transport.server
        self.context = self._transport.context
        self.concurrency = self._transport.concurrency
        self._date = ""

    def close(self) -> None:
        self._transport.close()

    @property
    def has_replied(self) -> bool:
        return bool(self._date)

    @property
    def now(self) -> datetime:
        """The server's clock at its latest reply. The runner's own may be wrong."""
        try:
            return parsedate_to_datetime(self._date)
        except ValueError:
            raise Failure(f"{self.server} sent no valid Date header. Check the proxy in front of it.") from None

    def exchange(self, request: Request) -> Any:
        """One try, with the reply as it came."""
        return self._transport.exchange(request.method, request.path, request.headers, request.body)

    def send(self, request: Request, tries: int = TRIES, exchange: Callable[[Request], Any] | None = None) -> Object:
        may_have_landed = False
        timeouts = 0
        for attempt in range(1, tries + 1):
            try:
                response = (exchange or self.exchange)(request)
                return self._decoded(request, response, may_have_landed=may_have_landed)
            except Transient as trouble:
                if trouble.status != 429:
                    may_have_landed = True
                if trouble.timed_out:
                    timeouts += 1
                if attempt == tries or timeouts == _TRIES_ON_TIMEOUT:
                    message = (
                        f"Cannot {request.verb} {request.resource} at {self.server} after {attempt} tries: {trouble}. "
                        "Check the address, the network and the server's health."
                    )
                    raise ServerTrouble(message, trouble.status, may_have_landed=may_have_landed) from None
                time.sleep(max(trouble.retry_after, _FIRST_DELAY * 2 ** (attempt - 1) * random.uniform(0.5, 1)))
        raise AssertionError("unreachable")

    def _decoded(self, request: Request, response: Any, *, may_have_landed: bool) -> Object:
        if response.status < 300:
            self._date = response.headers.get("Date", "")
            reply = _json_object(response.data)
            if reply is None:
                raise Transient("the reply was cut short, or is not from a Kubernetes API server")
            return reply
        said = shortened(str((_json_object(response.data) or {}).get("message") or response.reason), 400)
        if _is_worth_retrying(request, response.status, said):
            retry_after = response.headers.get("Retry-After", "")
            wait = min(int(retry_after), _LONGEST_RETRY_AFTER) if retry_after.isdecimal() else 0
            raise Transient(f"it answered {response.status} ({said})", response.status, retry_after=wait)
        raise self._refusal(request, response.status, said, may_have_landed=may_have_landed)

    def _refusal(self, request: Request, status: int, said: str, *, may_have_landed: bool) -> Failure:
        action = f"{request.verb} {request.resource}"
        if status == 401 or (status == 403 and "system:anonymous" in said):
            remedy = (
                "They are wrong or expired: renew the token, or check the kubeconfig's user."
                if self._transport.has_credentials
                else "There were none: give host its own api_key or client_cert, or name a kubeconfig that has a user."
            )
            return ClusterUnavailable(f"{self.server} did not accept the credentials ({status}). {remedy}")
        if _is_declined_removal(request, status, said):
            return Declined(said, status, may_have_landed=may_have_landed)
        if status == 403:
            remedy = f" {request.remedy}" if " cannot " in said else ""
            return Forbidden(f"May not {action} (403): {said}.{remedy}", status)
        return RequestFailed(f"Cannot {action} ({status}): {said}.", status, may_have_landed=may_have_landed)


def _is_declined_removal(request: Request, status: int, said: str) -> bool:
    """Whether the server says "not now" of one pod. PDBs and webhooks do so with almost any status."""
    if request.plural != "pods" or request.method == "GET" or _LACKS_PERMISSION.search(said):
        return False
    if status >= 500:
        return "webhook" in said or "poddisruptionbudget" in said.lower()
    is_throttled = status == 429 and not request.is_eviction
    return "webhook" in said or not (is_throttled or status in (401, 404, 409))


def _is_worth_retrying(request: Request, status: int, said: str) -> bool:
    # What a webhook says, or fails to say, is the trouble of the objects that it covers.
    if "failed calling webhook" in said or "denied the request" in said or _is_declined_removal(request, status, said):
        return False
    return status == 429 or status >= 500


def _json_object(data: bytes) -> Object | None:
    try:
        parsed = json.loads(data)
    except ValueError:
        return None
    return parsed if isinstance(parsed, dict) else None
