"""Kubeconfig files, merged and checked by kubectl's rules. The client's own merge lets the last file win."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._common.errors import Failure
from .._common.parsing import shown
from .._common.prose import shortened, some
from . import connect

Entry = dict[str, Any]

_PATHS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_TEXTS = (
    *_PATHS,
    *("certificate-authority-data", "client-certificate-data", "client-key-data"),
    *("server", "tls-server-name", "proxy-url", "token", "username", "password", "as", "as-uid"),
)
_TYPES = dict.fromkeys(_TEXTS, str) | {
    "insecure-skip-tls-verify": bool,
    "disable-compression": bool,
    "as-groups": list,
    "as-user-extra": Mapping,
    "auth-provider": Mapping,
    "exec": Mapping,
}


@dataclass(repr=False)
class Kubeconfig:
    """The first file to set a name, or the current context, wins. Its paths are absolute."""

    description: str
    current_context: str = ""
    entries: dict[str, dict[str, Entry]] = field(default_factory=lambda: {"context": {}, "cluster": {}, "user": {}})

    @property
    def is_empty(self) -> bool:
        return not self.current_context and not any(self.entries.values())

    def context(self, name: str) -> Entry:
        contexts = self.entries["context"]
        if not name or name not in contexts:
            problem = f"has no context {shown(name)}" if name else "has no current context"
            choices = some(sorted(contexts), 20) or "(it has none)"
            raise Failure(
                f"{self.description} {problem}. Set karpenter_context, or the option context, to one of: {choices}."
            )
        return contexts[name]

    def entry(self, kind: str, name: str) -> Entry | None:
        """A copy of a cluster or a user."""
        entry = self.entries[kind].get(name)
        if entry is None:
            return None
        for key, value in entry.items():
            if not isinstance(value, _TYPES.get(key, object)):
                raise self.unusable(f"{key} of the {kind} {shown(name)} has the wrong type")
            if key in _PATHS and f"{key}-data" in entry:
                raise self.unusable(f"the {kind} {shown(name)} has both {key} and {key}-data")
        return dict(entry)

    def unusable(self, problem: str) -> Failure:
        return _unusable(self.description, problem)


def named(kubeconfig: Any) -> Kubeconfig:
    """From a list of paths, or from content."""
    if connect.is_inline(kubeconfig):
        merged = Kubeconfig("The inline kubeconfig")
        _merge(merged, merged.description, kubeconfig, os.getcwd())
        return merged
    paths = connect.absolute_paths(kubeconfig)
    if not any(map(os.path.exists, paths)):
        raise Failure(f"There is no kubeconfig at {shortened(some(paths), 300)}. Check the path.")
    return _from_files(paths)


def default() -> Kubeconfig:
    """Empty if there is no such file."""
    return _from_files(default_paths())


def default_paths() -> list[str]:
    listed = os.environ.get("KUBECONFIG") or "~/.kube/config"
    if connect.is_inline(listed):
        raise Failure("KUBECONFIG must hold paths, and seems to hold content. Put content in K8S_AUTH_KUBECONFIG.")
    paths = connect.absolute_paths(listed)
    if len(paths) > 1 and any(path.startswith("~") for path in listed.split(os.pathsep)):
        raise Failure(
            "KUBECONFIG lists a path that starts with ~. kubectl skips such a file, and may reach another cluster. "
            "Write $HOME in its place."
        )
    return paths


def _from_files(paths: list[str]) -> Kubeconfig:
    merged = Kubeconfig(f"The kubeconfig {shortened(os.pathsep.join(paths), 300)}")
    for path in paths:
        description = f"The kubeconfig {shortened(path, 300)}"
        try:
            with open(path, "rb") as file:
                content = file.read()
        except FileNotFoundError:
            continue
        except OSError as error:
            raise _unusable(description, str(error.strerror).lower()) from None
        _merge(merged, description, content, os.path.dirname(path))
    return merged


def _merge(merged: Kubeconfig, description: str, content: Any, folder: str) -> None:
    document = _document(description, content)
    merged.current_context = merged.current_context or str(document.get("current-context") or "")
    for kind, entries in merged.entries.items():
        items = document.get(f"{kind}s") or []
        if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
            raise _unusable(description, f"its {kind}s are not a list of named entries")
        seen = set()
        for item in items:
            name, entry = str(item.get("name") or ""), item.get(kind) or {}
            if name in seen:
                raise _unusable(description, f"it has two {kind}s named {shown(name)}")
            if not isinstance(entry, Mapping):
                raise _unusable(description, f"the {kind} {shown(name)} is not a mapping")
            seen.add(name)
            entries.setdefault(name, _resolved(entry, folder))


def _document(description: str, content: Any) -> Mapping[str, Any]:
    import yaml

    try:
        if isinstance(content, (str, bytes)):
            content = yaml.safe_load(content)
    except (yaml.YAMLError, ValueError):
        # The parser's message quotes the text.
        raise _invalid(description) from None
    if content is None:
        return {}
    if not isinstance(content, Mapping) or content.get("kind") not in (None, "", "Config"):
        raise _invalid(description)
    return content


def _resolved(entry: Mapping[str, Any], folder: str) -> Entry:
    """Without its blank fields, and with paths taken from the folder of its own file."""
    resolved = {key: value for key, value in entry.items() if value not in (None, "")}
    for key in _PATHS:
        if isinstance(resolved.get(key), str):
            resolved[key] = os.path.normpath(os.path.join(folder, resolved[key]))
    plugin = resolved.get("exec")
    if isinstance(plugin, Mapping) and os.sep in str(plugin.get("command")):
        resolved["exec"] = {**plugin, "command": os.path.normpath(os.path.join(folder, str(plugin["command"])))}
    return resolved


def _unusable(description: str, problem: str) -> Failure:
    return Failure(f"{description} cannot be used: {problem}. Check it with kubectl.")


def _invalid(description: str) -> Failure:
    return Failure(
        f"{description} is not a valid kubeconfig. It must be YAML with its line breaks, or JSON, and not base64. "
        "Check it with 'kubectl config view'."
    )
