"""Which proxy to go through, by kubectl's rules. The client's rules differ from one version to the next."""

from __future__ import annotations

import ipaddress
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import SplitResult, unquote

from .._common.errors import InvalidOption
from . import addresses

_SCHEMES = ("http", "https", "socks5", "socks5h", "socks4", "socks4a")


@dataclass(frozen=True)
class Proxy:
    url: str = field(repr=False)
    login: str = field(repr=False)
    source: str


def choose(server: SplitResult, cluster: Mapping[str, Any], options: Mapping[str, Any]) -> Proxy | None:
    if _is_listed(server, str(options.get("no_proxy", ""))):
        return None
    if "proxy" in options:
        return _proxy("proxy", str(options["proxy"]))
    if "proxy-url" in cluster:
        return _proxy("proxy-url in the kubeconfig", cluster["proxy-url"])
    name = f"{server.scheme.upper()}_PROXY"
    address = _variable(name)
    if not address or _is_loopback(server) or _is_listed(server, _variable("NO_PROXY")):
        return None
    return _proxy(name, addresses.with_scheme(address, "http"))


def _variable(name: str) -> str:
    return (os.environ.get(name) or os.environ.get(name.lower(), "")).strip()


def _proxy(source: str, address: str) -> Proxy:
    url = addresses.parse(address)
    if url is None or url.scheme not in _SCHEMES:
        raise InvalidOption(source, "it must be a URL, such as http://proxy.example.com:3128.")
    if url.scheme == "socks5":
        # kubectl lets the proxy resolve the server's name.
        url = url._replace(scheme="socks5h")
    login = unquote(f"{url.username}:{url.password or ''}") if url.username else ""
    return Proxy(url.geturl(), login, source)


def _ip_address(server: SplitResult) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(server.hostname or "")
    except ValueError:
        return None


def _is_loopback(server: SplitResult) -> bool:
    address = _ip_address(server)
    return server.hostname == "localhost" if address is None else address.is_loopback


def _is_listed(server: SplitResult, no_proxy: str) -> bool:
    return any(_matches(server, entry.strip().lower()) for entry in no_proxy.split(","))


def _matches(server: SplitResult, entry: str) -> bool:
    if entry == "*":
        return True
    address = _ip_address(server)
    try:
        network = ipaddress.ip_network(entry, strict=False)
    except ValueError:
        pass
    else:
        return address is not None and address in network

    port = server.port or {"http": 80, "https": 443}[server.scheme]
    name, host = entry.removesuffix(f":{port}"), server.hostname or ""
    if address is not None:
        return name.strip("[]") == host
    if name.startswith((".", "*.")):
        return host.endswith(name.removeprefix("*"))
    return bool(name) and (host == name or host.endswith(f".{name}"))
