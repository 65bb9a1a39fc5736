"""Another loopback address for a server. It passes bytes on unread, so TLS ends at the server itself."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


@dataclass
class Relay:
    port: int = 0
    # For each connection, its CONNECT request, or "".
    connections: list = field(default_factory=list)


@contextmanager
def relay_to(url, *, as_proxy=False, tls=None):
    """As a proxy it answers CONNECT, and still leads only to `url`, whatever was asked for."""
    relay, server_address = Relay(), ("127.0.0.1", urlsplit(url).port)

    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), tls.wrap_socket(self.request, server_side=True) if tls else self.request as client:
                relay.connections.append(client.recv(65536).decode() if as_proxy else "")
                if as_proxy:
                    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                with socket.create_connection(server_address) as server:
                    _pass_on({client: server, server: client})

    class Server(ThreadingTCPServer):
        daemon_threads = True

    with Server(("127.0.0.1", 0), Handler) as listener:
        relay.port = listener.server_address[1]
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            listener.shutdown()


def _pass_on(other_end):
    while True:
        for sender in select.select(list(other_end), [], [])[0]:
            data = sender.recv(65536)
            if not data:
                return
            other_end[sender].sendall(data)
