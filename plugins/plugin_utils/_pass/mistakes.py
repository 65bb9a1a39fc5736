"""Slips in a run's variables that would otherwise go unnoticed, and could widen what it takes away."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import cache

from ansible.module_utils.parsing.convert_bool import boolean

from ...module_utils._common import entries
from ...module_utils._common.parsing import is_blank
from ...module_utils._common.prose import some
from . import inventories, schema
from .schema import VARIABLES
from .settings import NAMING_OPTIONS
from .variables import Variables

# A user's own play has many variables, so each kind of run looks only at the prefixes that it reads.
OF_A_MODULE = ("karpenter_",)
OF_A_PASS = ("karpenter_", "status_", "report_", "doctor_", "roll_", *(f"{role}_" for role in schema.ROLE_OF.values()))
OF_A_MAINTENANCE = ("karpenter_", "maintenance_")

# About one letter in a name.
_NEAR_MISS = 0.92
_WORTH_SUGGESTING = 0.8
_SHORTEST_STEM = 5
_SHORT_FORMS = {"pool": "node_pools", "selector": "label_selectors"}
_QUOTE_IT = "Quote it inside the argument, as in -e \"name='a, b'\"."
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
_NAMING = [f"karpenter_{option}" for option in NAMING_OPTIONS]
_OF_A_SERVER = "machine_node_pools"
_OF_STEPS = tuple(f"{role}_" for role in schema.ROLE_OF.values())
_RULE_KEYS = ("min_nodes", "max_in_flight", "window")


def find(variables: Variables, prefixes: tuple[str, ...], *, is_our_play: bool) -> list[str]:
    """No message repeats a variable's value."""
    found = [*_cut_values(variables), *inventories.missing(variables)]
    if variables["karpenter_strict"] is False:
        return found
    names = _names(variables)
    found += of_names(variables, prefixes)
    found += _unused_inventory(variables)
    if prefixes == OF_A_PASS:
        found += [*_lost_indents(variables, names), *_of_servers(variables)]
    if is_our_play:
        found += [*_misspelt_tags(variables), *_unheeded(variables, names), *_on_other_hosts(variables)]
    return found


def of_names(variables: Variables, prefixes: tuple[str, ...]) -> list[str]:
    unknown = [] if variables["karpenter_strict"] is False else sorted(_names(variables) - VARIABLES.keys())
    return list(filter(None, (_unknown(name, prefixes) for name in unknown)))


def _names(variables: Variables) -> set[str]:
    own = set(variables["karpenter_own_variables"] or ())
    return {name for name in variables.raw if name not in own and not _is_a_result(variables.raw[name])}


def _is_a_result(value: object) -> bool:
    """What a task has registered is no setting, whatever it is called."""
    return isinstance(value, Mapping) and "changed" in value


def _cut_values(variables: Variables) -> Iterator[str]:
    """Ansible cuts -e at spaces. It keeps stray words under one name, and takes a stray pair for another variable."""
    if "_raw_params" in variables.raw:
        yield f"A value given with -e was cut at a space. {_QUOTE_IT} A file needs an @, as in -e @vars.yml."
    for name in sorted(variables.raw.keys() & VARIABLES.keys()):
        if isinstance(variables.raw[name], str) and re.fullmatch(r"(?=.*=)\S+,", variables.raw[name]):
            yield f"{name} ends in a comma, as it does when -e cuts it at a space. {_QUOTE_IT}"


@cache
def _unknown(name: str, prefixes: tuple[str, ...]) -> str | None:
    if name.startswith(("_", "ansible_")):
        return None
    known = [other for other in VARIABLES if other.startswith(prefixes)]
    meant = _meant_by(name, known, _NEAR_MISS) or _named_after_its_step(name, known)
    if meant is None and not name.lower().startswith(prefixes):
        return None
    meant = meant or _meant_by(name, known, _WORTH_SUGGESTING)
    suggestion = f" Did you mean {meant}?" if meant else ""
    return f"There is no variable {name}.{suggestion} If it is one of your own, list it in karpenter_own_variables."


def _meant_by(name: str, known: Collection[str], likeness: float) -> str | None:
    prefix, underscore, rest = name.lower().partition("_")
    in_full = prefix + underscore + _SHORT_FORMS.get(rest.removesuffix("s"), rest)
    return next(iter(get_close_matches(in_full, known, n=1, cutoff=likeness)), None)


def _named_after_its_step(name: str, known: Collection[str]) -> str | None:
    """Reports and tags say liveness, where the variables say lifecycle."""
    for step, role in schema.ROLE_OF.items():
        meant = role + name.lower().removeprefix(step)
        if name.lower().startswith(step) and meant in known:
            return meant
    return None


def _lost_indents(variables: Variables, names: set[str]) -> Iterator[str]:
    strays = [key for key in _RULE_KEYS if key in names]
    if not strays:
        return
    rules = entries.parse("retirement_rules", variables["retirement_rules"], "retirement_rules")
    is_a_roll = variables["roll_node_pools"] is not None
    in_use = {str(key).strip().lower() for rule in rules if isinstance(rule, Mapping) for key in rule}
    for key in strays:
        if is_a_roll and f"roll_{key}" in VARIABLES and variables[f"roll_{key}"] is None:
            yield f"The variable {key} has no effect. Did you mean roll_{key}?"
        elif rules and key not in in_use:
            yield f"{key} is a variable of its own, and no rule has that key. Indent it under its rule."


def _misspelt_tags(variables: Variables) -> Iterator[str]:
    """Ansible ignores a tag that no task has, so --skip-tags livenes would run the step."""
    given = {*variables.raw.get("ansible_run_tags", ()), *variables.raw.get("ansible_skip_tags", ())}
    for tag in sorted(given - schema.TAGS):
        longer = sorted(ours for ours in schema.TAGS if len(tag) >= _SHORTEST_STEM and ours.startswith(tag.lower()))
        if meant := get_close_matches(tag.lower(), schema.TAGS, n=1, cutoff=_WORTH_SUGGESTING) or longer:
            yield f"There is no tag {tag}. Did you mean {meant[0]}?"


def _unheeded(variables: Variables, names: set[str]) -> Iterator[str]:
    """Names without our prefix, which seem to narrow a run. Beside a variable of ours, they may only feed it."""
    ours = {name for name in VARIABLES if variables.raw.get(name) is not None}
    for name in ("node_pools", "node_classes"):
        if name in names and not any(setting.endswith(name) for setting in ours):
            yield f"The variable {name} has no effect. Did you mean karpenter_{name}?"
    for name in ("context", "kubeconfig"):
        if name in names and ours.isdisjoint(_NAMING):
            yield f"The variable {name} has no effect. Did you mean karpenter_{name}?"
    if (
        "dry_run" in names
        and boolean(str(variables.raw["dry_run"]), strict=False)
        and not variables.raw.get("ansible_check_mode")
    ):
        yield "The variable dry_run has no effect. Did you mean --check?"


def _unused_inventory(variables: Variables) -> Iterator[str]:
    raw = variables.raw
    if raw.get("inventory_hostname") not in _LOCAL_HOSTS or variables["karpenter_clusters"] is not None:
        return
    servers = set(raw["groups"].get(variables["machines_hosts"], ()))
    naming = []
    for host in set(raw["groups"]["all"]) - servers - set(raw.get("ansible_play_hosts_all", ())):
        theirs = raw["hostvars"].raw_get(host)
        # A value that this host has too, from -e or from the group "all", names the cluster that the run acts on.
        if any(not is_blank(theirs.get(name)) and theirs[name] != raw.get(name) for name in _NAMING):
            naming.append(host)
    if naming:
        yield (
            f"The inventory's hosts {some(sorted(naming))} name clusters, but "
            "karpenter_clusters is not set, so they are "
            "ignored and the run acts on the default cluster. Give their group with -e karpenter_clusters=GROUP."
        )


def _of_servers(variables: Variables) -> Iterator[str]:
    raw, own = variables.raw, variables["karpenter_own_variables"] or ()
    servers = raw.get("groups", {}).get(variables["machines_hosts"], ())
    theirs = {name for host in servers for name in raw["hostvars"].raw_get(host)}
    for name in sorted(theirs - {_OF_A_SERVER, *VARIABLES, *own}):
        if _meant_by(name, [_OF_A_SERVER], _NEAR_MISS):
            yield f"A server has the variable {name}. Did you mean {_OF_A_SERVER}?"


def _on_other_hosts(variables: Variables) -> Iterator[str]:
    """A pass reads the variables of its own host, and none from the group of the servers."""
    raw = variables.raw
    if raw.get("inventory_hostname") not in _LOCAL_HOSTS or variables["karpenter_clusters"] is not None:
        return
    ours = raw["hostvars"].raw_get(raw["inventory_hostname"])
    names = [name for name in VARIABLES if name.startswith(_OF_STEPS)]
    servers = set(raw["groups"].get(variables["machines_hosts"], ()))
    for host in raw["groups"]["all"]:
        theirs = raw["hostvars"].raw_get(host)
        differing = [name for name in names if name in theirs and theirs[name] != ours.get(name)]
        if stray := [name for name in differing if name not in ours or host in servers]:
            hint = f" To limit a server to some pools, use {_OF_A_SERVER}." if stray == ["machines_node_pools"] else ""
            yield f"The host {host} has {some(stray)}, which has no effect there. Put it under the group all.{hint}"
            return
