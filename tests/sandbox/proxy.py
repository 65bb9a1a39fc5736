"""A proxy on loopback in front of the real server, to watch requests and to inject races and faults."""

import json
import select
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

RELAYED_HEADERS = ("Date", "Content-Type", "Retry-After", "Warning")


@dataclass
class Call:
    method: str
    target: str
    headers: dict
    body: bytes
    connection: socket.socket = None

    def caller_hangs_up(self, timeout):
        """Whether the caller goes away in this time, while it waits for the reply."""
        return bool(select.select([self.connection], [], [], timeout)[0])

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def is_write(self):
        return self.method != "GET"

    def lists(self, plural):
        return self.method == "GET" and self.path.endswith(f"/{plural}")

    def writes_to(self, plural):
        return self.is_write and f"/{plural}" in self.path

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    status: int
    body: bytes
    headers: dict = field(default_factory=dict)
    # Promise this many bytes more than are sent, and hang up.
    missing: int = 0


def refusal(status, message="injected", **headers):
    return Reply(status, json.dumps({"kind": "Status", "code": status, "message": message}).encode(), headers)


class Proxy:
    """`handle(call)` returns the Reply, or None to drop the connection. Tests replace it."""

    def __init__(self, forward):
        self.url = ""
        self.calls = []
        self.forward = self.handle = forward

    @property
    def writes(self):
        return [call for call in self.calls if call.is_write]

    def before(self, matches, act, times=1):
        """Let another writer act just ahead of the first calls that match."""
        lock, following, left = threading.Lock(), self.handle, [times]

        def handle(call):
            with lock:
                if left[0] and matches(call):
                    left[0] -= 1
                    act()
            return following(call)

        self.handle = handle

    def answer(self, matches, reply):
        """Answer every call that matches with this, and keep it from the server."""
        following = self.handle
        self.handle = lambda call: reply if matches(call) else following(call)


def proxy_to(cluster):
    def forward(call):
        headers = {name: value for name, value in call.headers.items() if name.lower() != "host"}
        # The body is unpacked here and Content-Encoding stays behind, so that a test can read or change any reply.
        response = cluster.raw(call.method, call.target, call.body or None, headers)
        kept = {name: response.headers[name] for name in RELAYED_HEADERS if name in response.headers}
        return Reply(response.status, response.data, kept)

    return serving(forward)


@contextmanager
def serving(handle, tls=None):
    """Any small HTTP server on loopback. With a TLS context, it speaks HTTPS."""
    proxy = Proxy(handle)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay(self):
            call = Call(
                self.command, self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"] or 0))
            )
            call.connection = self.connection
            proxy.calls.append(call)
            reply = proxy.handle(call)
            self.close_connection = reply is None or bool(reply.missing) or self.close_connection
            if reply is not None:
                self.send_response_only(reply.status)
                for name, value in {**reply.headers, "Content-Length": len(reply.body) + reply.missing}.items():
                    self.send_header(name.replace("_", "-"), str(value))
                self.end_headers()
                self.wfile.write(reply.body)

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

        do_GET = do_PATCH = do_POST = do_PUT = do_DELETE = do_CONNECT = relay

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        proxy.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            server.shutdown()
