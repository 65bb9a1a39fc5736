"""The server to reach and the user to be: a kubeconfig's context or the pod's account, with the options on top."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._common.errors import Failure, InvalidOption
from .._common.parsing import shown
from .._common.prose import some
from . import addresses, kubeconfig, option_sources, proxies
from .kubeconfig import Entry, Kubeconfig
from .option_sources import Options

_IMPERSONATION = ("as", "as-uid", "as-groups", "as-user-extra")
_CREDENTIALS = {
    "token",
    "tokenFile",
    "username",
    "client-certificate",
    "client-certificate-data",
    "auth-provider",
    "exec",
}
_INSECURE = "insecure-skip-tls-verify"


@dataclass(frozen=True, repr=False)
class Target:
    """`cluster` and `user` have the fields that they have in a kubeconfig, wherever they came from."""

    server: str
    context: str
    cluster: Entry
    user: Entry
    proxy: proxies.Proxy | None


def choose(params: Mapping[str, Any]) -> Target:
    options = option_sources.options_in_force(params)
    context, cluster, user = _starting_point(options)
    _override_cluster(cluster, options)
    _override_user(user, options)
    url = addresses.parse(cluster["server"])
    if url is None or url.scheme not in ("http", "https"):
        raise InvalidOption("host", "the server's address must be a URL, such as https://api.example.com:6443.")
    return Target(addresses.without_login(url), context, cluster, user, proxies.choose(url, cluster, options))


def _starting_point(options: Options) -> tuple[str, Entry, Entry]:
    if "kubeconfig" in options:
        return _from_context(kubeconfig.named(options["kubeconfig"]), options)
    if "context" in options:
        return _from_context(kubeconfig.named(os.pathsep.join(kubeconfig.default_paths())), options)
    if "host" in options:
        # A host whose token was left blank must not be sent the default cluster's.
        return "", {}, {}
    default = kubeconfig.default()
    return _from_pod() if default.is_empty else _from_context(default, options)


def _from_context(config: Kubeconfig, options: Options) -> tuple[str, Entry, Entry]:
    name = str(options.get("context", config.current_context))
    context = config.context(name)
    cluster_name, user_name = str(context.get("cluster", "")), str(context.get("user", ""))
    cluster = config.entry("cluster", cluster_name) or {}
    user = config.entry("user", user_name)

    has_authority = cluster.keys() & {"certificate-authority", "certificate-authority-data"}
    if cluster.get(_INSECURE) and has_authority and not options.keys() & {"validate_certs", "ca_cert"}:
        raise config.unusable(f"the cluster {shown(cluster_name)} has both a certificate authority and {_INSECURE}")
    if "host" not in options and _scheme(config, cluster_name, cluster) == "http":
        # kubectl sends none of a kubeconfig's credentials over plain HTTP.
        return name, cluster, {key: value for key, value in (user or {}).items() if key in _IMPERSONATION}
    is_plain_http = str(options.get("host")).startswith("http://")
    if not is_plain_http and not options.keys() & option_sources.CREDENTIALS and not (user or {}).keys() & _CREDENTIALS:
        # kubectl would prompt for a user name.
        problem = "which has no credentials" if user is not None else "and there is none"
        raise config.unusable(f"the context {shown(name)} names the user {shown(user_name)}, {problem}")
    return name, cluster, user or {}


def _scheme(config: Kubeconfig, name: str, cluster: Entry) -> str:
    if "server" not in cluster:
        raise config.unusable(f"the context names the cluster {shown(name)}, and there is no server for it")
    url = addresses.parse(cluster["server"])
    if url is None or url.scheme not in ("http", "https"):
        raise config.unusable(f"the server of the cluster {shown(name)} is not an https:// or http:// URL")
    if url.username is not None:
        # kubectl would send that login in place of the user's token.
        raise config.unusable(f"the server of the cluster {shown(name)} has a login in its URL")
    return url.scheme


def _from_pod() -> tuple[str, Entry, Entry]:
    from kubernetes.client import Configuration
    from kubernetes.config import ConfigException, incluster_config

    pod = Configuration()
    try:
        incluster_config.load_incluster_config(client_configuration=pod)
    except (ConfigException, OSError):
        raise Failure(
            f"Found no Kubernetes credentials: there is no kubeconfig at {some(kubeconfig.default_paths())}, or it is "
            "empty, and there is no service account. Set KUBECONFIG, or K8S_AUTH_HOST and K8S_AUTH_API_KEY, or the "
            "option kubeconfig (in the playbooks, karpenter_kubeconfig)."
        ) from None
    cluster = {"server": pod.host, "certificate-authority": pod.ssl_ca_cert}
    return "", cluster, {"tokenFile": incluster_config.SERVICE_TOKEN_FILENAME}


def _override_cluster(cluster: Entry, options: Options) -> None:
    if "host" in options:
        cluster["server"] = addresses.with_scheme(str(options["host"]), "https")
    if "ca_cert" in options:
        _override_file(cluster, "certificate-authority", "ca_cert", options)
        cluster.pop(_INSECURE, None)
    if "validate_certs" in options:
        cluster[_INSECURE] = not options["validate_certs"]


def _override_user(user: Entry, options: Options) -> None:
    if "api_key" in options:
        for replaced in ("tokenFile", "username", "password", "auth-provider", "exec"):
            user.pop(replaced, None)
        token = str(options["api_key"])
        scheme, _space, rest = token.partition(" ")
        user["token"] = rest.strip() if scheme.lower() == "bearer" else token
    if "client_cert" in options:
        _override_file(user, "client-certificate", "client_cert", options)
    if "client_key" in options:
        _override_file(user, "client-key", "client_key", options)
    if "impersonate_user" in options:
        user["as"] = str(options["impersonate_user"])
    if "impersonate_groups" in options:
        user["as-groups"] = options["impersonate_groups"]


def _override_file(entry: Entry, key: str, option: str, options: Options) -> None:
    path = os.path.expanduser(str(options[option]))
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        # The value is not shown, in case it is the key itself.
        raise InvalidOption(option, "it must be the path of a PEM file, and none can be read there.")
    entry.pop(f"{key}-data", None)
    entry[key] = path
