"""The connection options: their names, which of their values are paths, and which may be shown."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from . import addresses

# Each option of kubernetes.core that we share, with its aliases.
ALIASES = {
    "kubeconfig": [],
    "context": [],
    "host": [],
    "api_key": [],
    "validate_certs": ["verify_ssl"],
    "ca_cert": ["ssl_ca_cert"],
    "client_cert": ["cert_file"],
    "client_key": ["key_file"],
    "proxy": [],
    "no_proxy": [],
    "impersonate_user": [],
    "impersonate_groups": [],
}
OPTIONS = (*ALIASES, "request_timeout", "concurrency")
FILES = ("ca_cert", "client_cert", "client_key")

_HIDDEN = "(hidden)"
_PATHS = {name for option in ("kubeconfig", *FILES) for name in (option, *ALIASES[option])}
# The last two are not ours, but a task that was written for kubernetes.core may hold them.
_SECRETS = ("api_key", "password", "proxy_headers")
_YAML_JSON_OR_PEM = re.compile(r"""[\r\n]|\\n|^\{|:\s|["']:|-----BEGIN""")
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{40,}")


def is_inline(value: object) -> bool:
    """Whether this may be the content of a kubeconfig or a key, and so a secret, and not a path."""
    if not isinstance(value, str):
        return True
    text = value.strip()
    # Base64 mixes the letter cases. A hash in a path does not.
    encoded = any(word not in (word.lower(), word.upper()) for word in _LONG_WORD.findall(text))
    if not encoded and not _YAML_JSON_OR_PEM.search(text):
        return False
    return not all(os.path.exists(os.path.expanduser(path)) for path in text.split(os.pathsep))


def absolute_paths(kubeconfig: str) -> list[str]:
    return [os.path.abspath(os.path.expanduser(path)) for path in kubeconfig.split(os.pathsep) if path]


def displayable(params: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a task's arguments that holds no credential."""
    return {name: _displayable(name, value) for name, value in params.items()}


def _displayable(name: str, value: Any) -> Any:
    if value is None or value == "":
        return value
    if name in _SECRETS or (name in _PATHS and is_inline(value)):
        return _HIDDEN
    if name in ("host", "proxy"):
        if is_inline(value) or addresses.parse(addresses.with_scheme(value.strip(), "https")) is None:
            return _HIDDEN
        return re.sub(r"[^/]*@", f"{_HIDDEN}@", value)
    return value
