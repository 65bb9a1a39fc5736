"""From connection options to a configuration of the kubernetes client."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from ansible.module_utils.parsing.convert_bool import boolean

from .._common.errors import Failure, InvalidOption
from .._common.prose import shortened, some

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
}
OPTIONS = (*ALIASES, "request_timeout", "concurrency")
FILES = ("ca_cert", "client_cert", "client_key")


def configure(params: Mapping[str, Any]) -> tuple[Any, str | None]:
    """The client's configuration, and the token that overrides its credentials, if one was given."""
    from kubernetes.client import Configuration

    given = _with_environment(params)
    configuration = Configuration()
    # The client's default is localhost, which must never be reached by accident.
    configuration.host = ""
    if "kubeconfig" in given or "context" in given:
        _load_kubeconfig(configuration, given.get("kubeconfig") or _default_kubeconfig(), given.get("context"))
    elif "host" not in given:
        # A host whose token was left blank must not be sent the default cluster's.
        _load_defaults(configuration)
    _override(configuration, given)
    return configuration, _token(given)


def _with_environment(params: Mapping[str, Any]) -> dict[str, Any]:
    given = {option: value for option in ALIASES if (value := _cleaned(params.get(option))) is not None}
    if _environment_is_another_clusters(given):
        return given
    for option, aliases in ALIASES.items():
        for name in (option, *aliases):
            if (value := _cleaned(os.environ.get(f"K8S_AUTH_{name.upper()}"))) is not None:
                given.setdefault(option, value)
    return given


def _environment_is_another_clusters(given: Mapping[str, Any]) -> bool:
    """Mixing the two would send the task to the wrong server, or the environment's token to the task's."""
    host = _cleaned(os.environ.get("K8S_AUTH_HOST"))
    if host is None:
        return False
    return bool(given.keys() & {"kubeconfig", "context"}) or _as_url(given.get("host", host)) != _as_url(host)


def _as_url(host: str) -> str:
    return (host if "://" in host else f"https://{host}").rstrip("/")


def _cleaned(value: Any) -> Any:
    return (value.strip() or None) if isinstance(value, str) else value


def is_inline(kubeconfig: object) -> bool:
    """Whether this is a kubeconfig's content, and so a secret, and not a path."""
    return not isinstance(kubeconfig, str) or "\n" in kubeconfig.strip() or kubeconfig.lstrip().startswith("{")


def _default_kubeconfig() -> str:
    return os.environ.get("KUBECONFIG") or "~/.kube/config"


def absolute_paths(kubeconfig: str) -> list[str]:
    return [os.path.abspath(os.path.expanduser(path)) for path in kubeconfig.split(os.pathsep) if path]


def _load_defaults(configuration: Any) -> None:
    from kubernetes import config

    paths = absolute_paths(_default_kubeconfig())
    if any(map(os.path.exists, paths)):
        _load_kubeconfig(configuration, _default_kubeconfig(), None)
        return
    try:
        config.load_incluster_config(client_configuration=configuration)
    except config.ConfigException:
        raise Failure(
            f"Found no Kubernetes credentials: there is no kubeconfig at {some(paths)}, and no service account. "
            "Set KUBECONFIG, or K8S_AUTH_HOST and K8S_AUTH_API_KEY, or the option kubeconfig (in the playbooks, "
            "karpenter_kubeconfig)."
        ) from None


def _load_kubeconfig(configuration: Any, kubeconfig: Any, context: str | None) -> None:
    import yaml
    from kubernetes.config import ConfigException, kube_config
    from urllib3.exceptions import HTTPError

    inline = is_inline(kubeconfig)
    if not inline and not any(map(os.path.exists, absolute_paths(kubeconfig))):
        raise Failure(f"There is no kubeconfig at {shortened(some(absolute_paths(kubeconfig)), 300)}. Check the path.")
    where = "The inline kubeconfig" if inline else f"The kubeconfig {kubeconfig}"
    try:
        if inline:
            content = kube_config.ConfigNode(
                "", yaml.safe_load(kubeconfig) if isinstance(kubeconfig, str) else kubeconfig
            )
        else:
            content = kube_config.KubeConfigMerger(kubeconfig).config
        _check_context(where, content, context)
        with _credential_errors_raised():
            kube_config.KubeConfigLoader(content, active_context=context, config_base_path=None).load_and_set(
                configuration
            )
    except (ConfigException, OSError) as error:
        # The client quotes whole kubeconfig entries, credentials included, from the first brace on.
        raise Failure(f"{where} cannot be used: {str(error).partition('{')[0]}. Check it with kubectl.") from None
    except HTTPError:
        raise Failure(f"{where} names an identity provider that cannot be reached. Check the network.") from None
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError):
        raise Failure(f"{where} is not a valid kubeconfig. Check it with 'kubectl config view'.") from None


def _check_context(where: str, content: Any, context: str | None) -> None:
    names = sorted(str(entry["name"]) for entry in content.value.get("contexts") or ())
    wanted = context or content.value.get("current-context")
    if wanted not in names:
        problem = f"has no context '{wanted}'" if wanted else "has no current context"
        raise Failure(f"{where} {problem}. Set context to one of: {some(names, 20) or '(it has none)'}.")


@contextmanager
def _credential_errors_raised() -> Iterator[None]:
    """When an exec plugin fails, the client only logs it, and goes on as an anonymous user."""
    messages: list[str] = []

    def swallow(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            messages.append(record.getMessage())
        return False

    logging.getLogger().addFilter(swallow)
    try:
        yield
    finally:
        logging.getLogger().removeFilter(swallow)
    if messages:
        cause = shortened(messages[0].partition("{")[0], 300)
        raise Failure(f"The kubeconfig's credential plugin failed: {cause}. Install it, or log in again.")


def _override(configuration: Any, given: Mapping[str, Any]) -> None:
    if "host" in given:
        configuration.host = _as_url(given["host"])
    if "validate_certs" in given:
        try:
            configuration.verify_ssl = boolean(given["validate_certs"])
        except TypeError:
            raise InvalidOption("validate_certs", "K8S_AUTH_VERIFY_SSL must be true or false.") from None
    for option in FILES:
        if option in given:
            path = os.path.expanduser(given[option])
            if not os.access(path, os.R_OK):
                # The value is not shown, in case it is the key itself.
                raise InvalidOption(option, "it must be the path of a PEM file, and none can be read there.")
            setattr(configuration, ALIASES[option][0], path)
    if "no_proxy" in given:
        configuration.no_proxy = given["no_proxy"]
    if proxy := given.get("proxy") or configuration.proxy:
        _set_proxy(configuration, proxy)


def _set_proxy(configuration: Any, proxy: str) -> None:
    import urllib3

    configuration.proxy = proxy
    try:
        url = urlsplit(proxy)
    except ValueError:
        raise InvalidOption("proxy", "it must be a URL, such as http://proxy.example.com:3128.") from None
    if url.username:
        login = unquote(f"{url.username}:{url.password or ''}")
        configuration.proxy_headers = urllib3.make_headers(proxy_basic_auth=login)


def _token(given: Mapping[str, Any]) -> str | None:
    token = given.get("api_key")
    if token is None:
        return None
    scheme, _space, rest = token.partition(" ")
    return f"Bearer {rest.strip() if scheme.lower() == 'bearer' else token}"
