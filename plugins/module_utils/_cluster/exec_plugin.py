"""A kubeconfig's credential plugin. The client runs one with no time limit, and goes on anonymously if it fails."""

from __future__ import annotations

import base64
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

from .._common.errors import ClusterUnavailable
from .._common.parsing import shown
from .._common.prose import shortened
from . import tls

_CLUSTER_FIELDS = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
_EXTENSION = "client.authentication.k8s.io/exec"


def run(
    plugin: Mapping[str, Any], cluster: Mapping[str, Any], environment: Mapping[str, str], timeout: float
) -> dict[str, str]:
    """The status of the ExecCredential that the plugin prints."""
    if plugin.get("interactiveMode") == "Always":
        raise _failed("it has interactiveMode: Always, and a task has no terminal", "Use one that does not prompt.")
    try:
        command = [_program(plugin, environment.get("PATH")), *(plugin.get("args") or ())]
        variables = {variable["name"]: variable.get("value") or "" for variable in plugin.get("env") or ()}
        variables["KUBERNETES_EXEC_INFO"] = json.dumps(_request(plugin, cluster), default=str)
        printed = _output(command, {**environment, **variables}, timeout)
    except (KeyError, TypeError, ValueError, AttributeError):
        problem = "it needs a command and an apiVersion, and its args and env must be text"
        raise _failed(problem, "Check the kubeconfig with kubectl.") from None
    except OSError as error:
        raise _failed(f"{shown(plugin['command'])} cannot be run ({error.strerror})", "Install it again.") from None
    return _status(printed, plugin["apiVersion"])


def _program(plugin: Mapping[str, Any], path: str | None) -> str:
    # As in kubectl, a PATH in the plugin's own env plays no part in finding it.
    program: str | None = shutil.which(plugin["command"], path=path)
    if program is None:
        remedy = shortened(str(plugin.get("installHint") or "Install it."), 300)
        raise _failed(f"there is no program '{shortened(plugin['command'], 300)}'", remedy)
    return program


def _request(plugin: Mapping[str, Any], cluster: Mapping[str, Any]) -> dict[str, Any]:
    spec: dict[str, Any] = {"interactive": False}
    if plugin.get("provideClusterInfo"):
        spec["cluster"] = {key: cluster[key] for key in _CLUSTER_FIELDS if cluster.get(key)}
        if authority := tls.pem(cluster, "certificate-authority"):
            spec["cluster"]["certificate-authority-data"] = base64.b64encode(authority).decode()
        extensions = {extension["name"]: extension["extension"] for extension in cluster.get("extensions") or ()}
        spec["cluster"]["config"] = extensions.get(_EXTENSION)
    return {"apiVersion": plugin["apiVersion"], "kind": "ExecCredential", "spec": spec}


def _output(command: list[str], environment: Mapping[str, str], timeout: float) -> bytes:
    # A session of its own keeps it from prompting on the terminal, and lets us end its children with it.
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        ) as process,
    ):
        try:
            printed = process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            problem = f"it did not finish within request_timeout ({timeout:g}s){_said(errors)}"
            raise _failed(problem, "If it waits for a login, log in with kubectl first.") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            problem = f"it exited with status {process.returncode}{_said(errors)}"
            raise _failed(problem, "It cannot prompt in a task, so log in with kubectl first.")
    return printed


def _said(errors: IO[bytes]) -> str:
    errors.seek(0)
    # JSON may be the credential itself.
    text = shortened(errors.read(10_000).decode(errors="replace").partition("{")[0], 300)
    return f', and said "{text}"' if text else ""


def _status(printed: bytes, api_version: str) -> dict[str, str]:
    remedy = "Check it with kubectl."
    try:
        reply = json.loads(printed)
        version = reply["apiVersion"]
        status = {key: value for key, value in reply["status"].items() if value and isinstance(value, str)}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _failed("what it printed is not an ExecCredential", remedy) from None
    if version != api_version:
        raise _failed(f"it did not answer in the kubeconfig's apiVersion, {shown(api_version)}", remedy)
    if "token" not in status and "clientCertificateData" not in status:
        raise _failed("it gave neither a token nor a client certificate", remedy)
    return status


def _failed(problem: str, remedy: str) -> ClusterUnavailable:
    return ClusterUnavailable(f"The kubeconfig's credential plugin failed: {problem}. {remedy}")
