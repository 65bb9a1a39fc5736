"""Asking for a list's next page before the last one is decoded, so that the server and we work at the same time."""

from __future__ import annotations

import re
import time
from concurrent.futures import Executor, Future
from typing import Any

from .._kubernetes.objects import Object
from .api import Api, Request

# A list's own metadata comes before its items, or for a custom resource after them.
_TOKEN = re.compile(rb'"metadata":\{(?:"resourceVersion":"\d+",)?"continue":"([\w-]+)"')
_ENDS = 2000
_SECONDS_TO_SEND = 0.003


class ReadAhead:
    """The decoded page decides what is read next. A token that we misread or overlook only costs time."""

    def __init__(self, api: Api, worker: Executor) -> None:
        self._api = api
        self._worker = worker
        self._asked: dict[str, Future[Any]] = {}

    def send(self, request: Request) -> Object:
        return self._api.send(request, exchange=self._exchange)

    def _exchange(self, request: Request) -> Any:
        asked = self._asked.pop(request.path, None)
        response = asked.result() if asked else self._api.exchange(request)
        if response.status == 200 and (found := _TOKEN.search(response.data[:_ENDS] + response.data[-_ENDS:])):
            following = request._replace(query={**request.query, "continue": found[1].decode()})
            self._asked = {following.path: self._worker.submit(self._api.exchange, following)}
            # Decoding holds the interpreter's lock throughout, so the worker could not send until it is over.
            time.sleep(_SECONDS_TO_SEND)
        return response
