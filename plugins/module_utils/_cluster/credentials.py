"""What a kubeconfig's user sends to say who it is, with kubectl's order of precedence."""

from __future__ import annotations

import base64
import json
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from .._common.errors import ClusterUnavailable, Failure
from .._common.parsing import shown
from . import exec_plugin, tls
from .target import Target

# A request must not arrive with a credential that expired on the way.
_RENEWED_EARLY_BY = 60


@dataclass(frozen=True, repr=False)
class Credential:
    authorization: str
    certificate_and_key: bytes | None
    renew_at: float = math.inf


def obtain(target: Target, environment: Mapping[str, str], timeout: float) -> Credential:
    user = target.user
    if "auth-provider" in user and "exec" in user:
        raise _ambiguous("an auth-provider and an exec plugin")
    if "username" in user and user.keys() & {"token", "tokenFile"}:
        raise _ambiguous("a token and a username")

    certificate = _certificate_and_key(user) if target.server.startswith("https:") else None
    if "tokenFile" in user:
        # The file may be rotated at any time, as a pod's is.
        return Credential(_from_token_file(user), certificate, renew_at=0)
    if "token" in user:
        return Credential(_authorization({"token": user["token"]}), certificate)
    if "username" in user:
        login = {"username": user["username"], "password": user.get("password", "")}
        return Credential(_authorization(login), certificate)
    if "auth-provider" in user:
        return Credential(_authorization({"token": _id_token(user["auth-provider"])}), certificate)
    if "exec" in user and certificate is None:
        return _from_plugin(exec_plugin.run(user["exec"], target.cluster, environment, timeout))
    return Credential("", certificate)


def impersonation(user: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Headers, of which some repeat."""
    headers = [("Impersonate-Group", group) for group in user.get("as-groups", ())]
    for key, values in user.get("as-user-extra", {}).items():
        if not isinstance(values, list):
            raise Failure("Each value of the kubeconfig's as-user-extra must be a list. Check it with kubectl.")
        headers += [(f"Impersonate-Extra-{quote(str(key), safe='')}", value) for value in values]
    if "as-uid" in user:
        headers.append(("Impersonate-Uid", user["as-uid"]))
    if "as" in user:
        headers.append(("Impersonate-User", user["as"]))
    elif headers:
        raise Failure("Groups, a uid or extras can be impersonated only with a user. Set impersonate_user, or 'as'.")
    for _name, value in headers:
        if not isinstance(value, str) or not value.isprintable() or not value.strip():
            raise Failure(f"Cannot impersonate {shown(value)}: it must be one line of text.")
    # The server reads UTF-8, and http.client writes Latin-1.
    return [(name, value.strip().encode().decode("latin-1")) for name, value in headers]


def _authorization(user: Mapping[str, str]) -> str:
    """The header that the client makes for a user with one kind of credential."""
    from kubernetes.client import Configuration
    from kubernetes.config.kube_config import KubeConfigLoader

    config = {
        "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
        "clusters": [{"name": "only", "cluster": {}}],
        "users": [{"name": "only", "user": user}],
    }
    configuration = Configuration()
    KubeConfigLoader(config, active_context="only").load_and_set(configuration)
    header = str(configuration.auth_settings().get("BearerToken", {}).get("value") or "")
    scheme, _space, secret = header.partition(" ")
    secret = secret.strip()
    if not secret:
        raise ClusterUnavailable("The token is empty. Check the kubeconfig's user, and any tokenFile that it names.")
    if not (secret.isascii() and secret.isprintable()):
        raise ClusterUnavailable("The token holds a line break or another stray character. Paste it again.")
    return f"{scheme} {secret}"


def _from_token_file(user: Mapping[str, Any]) -> str:
    try:
        return _authorization({"tokenFile": user["tokenFile"]})
    except (OSError, ValueError):
        if "token" in user:
            return _authorization({"token": user["token"]})
        # The path is not shown, in case it is the token itself.
        raise ClusterUnavailable("The user's tokenFile cannot be read. Check its path in the kubeconfig.") from None


def _certificate_and_key(user: Mapping[str, Any]) -> bytes | None:
    certificate = tls.pem(user, "client-certificate")
    if certificate is None:
        return None
    return certificate + b"\n" + (tls.pem(user, "client-key") or b"")


def _from_plugin(status: Mapping[str, str]) -> Credential:
    from kubernetes.config.dateutil import parse_rfc3339

    authorization = _authorization({"token": status["token"]}) if "token" in status else ""
    certificate = None
    if "clientCertificateData" in status:
        certificate = f"{status['clientCertificateData']}\n{status.get('clientKeyData', '')}".encode()
    if "expirationTimestamp" not in status:
        return Credential(authorization, certificate)
    try:
        expiry = parse_rfc3339(status["expirationTimestamp"]).timestamp()
    except (ValueError, AttributeError, OverflowError):
        raise ClusterUnavailable("The kubeconfig's credential plugin gave an invalid expirationTimestamp.") from None
    return Credential(authorization, certificate, expiry - _RENEWED_EARLY_BY)


def _id_token(provider: Mapping[str, Any]) -> str:
    """It is never refreshed here. That can spend the refresh token, and we do not write the new one back."""
    if provider.get("name") != "oidc":
        raise ClusterUnavailable(
            f"The kubeconfig uses the auth-provider {shown(provider.get('name'))}, which kubectl does not have. "
            "Use an exec plugin, such as gke-gcloud-auth-plugin or kubelogin."
        )
    try:
        token: str = provider["config"]["id-token"]
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        if claims["exp"] > time.time():
            return token
    except (KeyError, IndexError, TypeError, ValueError, AttributeError):
        pass
    raise ClusterUnavailable(
        "The kubeconfig's OIDC id-token is missing or has expired, and refreshing it here could end your login. "
        "Run any kubectl command to refresh it, or use an exec plugin such as kubelogin."
    )


def _ambiguous(methods: str) -> Failure:
    return ClusterUnavailable(f"The kubeconfig's user has both {methods}, which kubectl refuses. Remove one.")
