"""The URLs of servers and proxies. Any of them may hold a password."""

from __future__ import annotations

from urllib.parse import SplitResult, urlsplit


def with_scheme(address: str, scheme: str) -> str:
    return address if "://" in address else f"{scheme}://{address}"


def parse(address: str) -> SplitResult | None:
    """None unless the address is a URL with a host."""
    try:
        url = urlsplit(address)
        if not url.hostname or url.port == 0 or len(address.split()) > 1:
            return None
        url.hostname.encode("idna")
    except ValueError:
        return None
    # A slash in a password ends the host early, and the user name would be taken for it.
    return None if "@" in url.path + url.query + url.fragment else url


def without_login(url: SplitResult) -> str:
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
