"""Slips in a playbook's variables that would otherwise go unnoticed, and could widen what a pass deletes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ansible.module_utils.common.yaml import yaml_load

from ..module_utils._cluster import connect

_ROLES = Path(__file__).parents[2] / "roles"
_OF_PLAYBOOKS = ("karpenter_clusters", "status_names", "status_limit")
# About one letter in a name. Inventories have variables of their own, such as karpenter_version.
_ALIKE = 0.92
# A selection that goes unread widens a pass, or releases its taints.
_SHORT_FORMS = {"pool": "node_pools", "selector": "label_selectors"}
_QUOTE_IT = "Quote it inside the argument, as in -e \"name='a, b'\"."


def find(variables: Mapping[str, Any]) -> Iterator[str]:
    known = _known_variables()
    for name in sorted(variables.keys() - known):
        if meant := _meant_by(name.lower(), known):
            yield f"There is no variable {name}. Did you mean {meant}?"
    # Ansible cuts -e at spaces. It keeps stray words under this name, and takes a stray pair for another variable.
    if "_raw_params" in variables:
        yield f"A value given with -e was cut at a space. {_QUOTE_IT}"
    for name in sorted(variables.keys() & known):
        if isinstance(variables[name], str) and re.fullmatch(r"(?=.*=)\S+,", variables[name]):
            yield f"{name} ends in a comma, as it does when -e cuts it at a space. {_QUOTE_IT}"


def _meant_by(name: str, known: set[str]) -> str | None:
    prefix, underscore, rest = name.partition("_")
    in_full = prefix + underscore + _SHORT_FORMS.get(rest.removesuffix("s"), rest)
    return next(iter(get_close_matches(in_full, known, n=1, cutoff=_ALIKE)), None)


def _known_variables() -> set[str]:
    specs = (yaml_load(path.read_text(encoding="utf-8")) for path in _ROLES.glob("*/meta/argument_specs.yml"))
    of_roles = (name for spec in specs for name in spec["argument_specs"]["main"]["options"])
    return {*of_roles, *_OF_PLAYBOOKS, *(f"karpenter_{option}" for option in connect.OPTIONS)}
