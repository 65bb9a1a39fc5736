"""The karpenter_* connection variables as module options."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleLookupError

from ..module_utils._cluster import connect
from ..module_utils._common.parsing import is_blank
from ._settings import setting
from ._variables import Variables

_NAMING_OPTIONS = ("kubeconfig", "context", "host")
NAMING_VARIABLES = tuple(f"karpenter_{option}" for option in _NAMING_OPTIONS)


def overlooked(variables: Variables, arguments: Mapping[str, Any]) -> str | None:
    """Why a module that is called directly is about to reach another cluster than the variables name."""
    if any(not is_blank(arguments.get(option)) for option in _NAMING_OPTIONS):
        return None
    for option, name in zip(_NAMING_OPTIONS, NAMING_VARIABLES, strict=True):
        if variables.problem_with(name) or variables.setting(name) is not None:
            return (
                f"{name} is set, but only the roles and playbooks read it, so this task is aimed at the default "
                f"cluster. Give the module its own option, as in -a '{option}=...'."
            )
    return None


def options(variables: Variables) -> dict[str, Any]:
    found = {option: variables.setting(f"karpenter_{option}") for option in connect.OPTIONS}
    found = {option: value for option, value in found.items() if value is not None}
    if variables.setting("karpenter_clusters") is not None and found.keys().isdisjoint(_NAMING_OPTIONS):
        raise AnsibleLookupError(
            f"{variables.raw['inventory_hostname']} names no cluster. Give each host in karpenter_clusters its own "
            "karpenter_context, karpenter_kubeconfig or karpenter_host."
        )
    # A credential was meant for the server that came out blank, and must not go to the default one.
    if not found.keys().isdisjoint(("api_key", "client_cert", "client_key")):
        if "karpenter_host" in variables.raw:
            found.setdefault("host", "")
        elif found.keys().isdisjoint(_NAMING_OPTIONS) and (blank := variables.raw.keys() & NAMING_VARIABLES):
            raise AnsibleLookupError(f"{min(blank)} is set but empty, so the credential beside it has no server.")
    # Modules run in the playbook's folder, which for ours is inside the collection.
    for option in connect.FILES:
        if option in found and not connect.is_inline(found[option]):
            found[option] = setting(found[option], kind="path")
    if "kubeconfig" in found and not connect.is_inline(found["kubeconfig"]):
        found["kubeconfig"] = os.pathsep.join(connect.absolute_paths(found["kubeconfig"]))
    return found
