"""Slips in a run's variables that would otherwise go unnoticed, and could widen what a pass deletes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from ansible.errors import AnsibleError, AnsibleLookupError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.parsing.dataloader import DataLoader
from ansible.utils.display import Display

from ..module_utils._common.errors import Failure
from ..module_utils._common.parsing import is_blank
from ..module_utils._common.prose import some
from ..module_utils._steps.repair.options import parse_symptoms
from ..module_utils._steps.retirement import rules
from . import _names
from ._connection import NAMING_VARIABLES
from ._task_files import check_actions, task_file
from ._variables import Variables

# The two playbooks set the first. Their first task registers the second.
IN_PLAYBOOK = "_karpenter_in_playbook"
CHECKED = "_karpenter_check"

# About one letter in a name. Inventories have variables of their own, such as karpenter_version.
_NEAR_MISS = 0.92
_WORTH_SUGGESTING = 0.8
_SHORTEST_STEM = 5
# A selection that goes unread widens a pass, or releases its taints.
_SHORT_FORMS = {"pool": "node_pools", "selector": "label_selectors"}
_ROLE_OF_STEP = {
    **dict.fromkeys(("registration", "initialization", "liveness", "ready_condition"), "lifecycle"),
    "capacity_type": "capacity",
    "disruption_taint": "disruption",
    "termination": "machines",
}
_QUOTE_IT = "Quote it inside the argument, as in -e \"name='a, b'\"."
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


@dataclass
class Findings:
    stops: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, message: str, *, stops: bool) -> None:
        if stops:
            self.stops.append(message)
        else:
            self.warnings.append(message)


def find(variables: Variables, *, in_playbook: bool = True) -> Findings:
    """No message repeats a variable's value."""
    findings = Findings()
    if problem := variables.problem_with("karpenter_strict", "flag") or variables.problem_with("karpenter_clusters"):
        return Findings(stops=[problem])
    strict = variables.setting("karpenter_strict", "flag")
    if strict is not False:
        for name in sorted(variables.raw.keys() - _names.SETTINGS - _names.OUTPUTS):
            if message := _unknown(name):
                findings.add(message, stops=bool(strict) or (in_playbook and _has_always_stopped(name)))
        for message in _unused_inventory(variables):
            findings.add(message, stops=bool(strict))
        for message in (*_misspelt_tags(variables), *_unheeded(variables)) if in_playbook else ():
            findings.add(message, stops=bool(strict))
    # Ansible cuts -e at spaces. It keeps stray words under this name, and takes a stray pair for another variable.
    if "_raw_params" in variables.raw:
        message = f"A value given with -e was cut at a space. {_QUOTE_IT} A file needs an @, as in -e @vars.yml."
        findings.add(message, stops=in_playbook or bool(strict))
    for name in sorted(variables.raw.keys() & _names.SETTINGS):
        if isinstance(variables.raw[name], str) and re.fullmatch(r"(?=.*=)\S+,", variables.raw[name]):
            message = f"{name} ends in a comma, as it does when -e cuts it at a space. {_QUOTE_IT}"
            findings.add(message, stops=in_playbook or bool(strict))
    return findings


def were_checked(variables: Variables) -> bool:
    return IN_PLAYBOOK in variables.raw and "findings" in variables.raw.get(CHECKED, {})


def of_this_run(variables: Variables) -> Findings:
    if were_checked(variables):
        return Findings(warnings=list(variables.raw[CHECKED]["findings"]))
    return find(variables, in_playbook=IN_PLAYBOOK in variables.raw)


def stop_on_any(variables: Variables) -> None:
    """Every task of the roles comes through here, so no choice of tags gets past the check."""
    findings = of_this_run(variables)
    if findings.stops:
        raise AnsibleLookupError(" ".join(findings.stops))
    # A role on its own may have no report to carry these.
    if not were_checked(variables):
        for warning in findings.warnings:
            Display().warning(warning)


def of_task_files(variables: Variables, loader: DataLoader) -> list[str]:
    problems = []
    for name in ("machines_launch_tasks", "machines_terminate_tasks"):
        try:
            if path := task_file(variables.value(name), variables.raw["playbook_dir"]):
                check_actions(path, loader)
        except AnsibleError as error:
            problems.append(f"Invalid {name}: {error.message}")
    return problems


def of_later_roles(variables: Variables, loader: DataLoader) -> list[str]:
    """What the later roles of a pass would refuse, found before the earlier ones have written."""
    problems = of_task_files(variables, loader)
    for name, parse in (("retirement_rules", rules.parse), ("repair_conditions", parse_symptoms)):
        try:
            parse(name, variables.value(name))
        except (Failure, AnsibleLookupError) as error:
            problems.append(str(error))
        except ImportError:
            # The steps run in another interpreter, which will judge them.
            continue
    return problems


def _unknown(name: str) -> str | None:
    meant = _meant_by(name, _names.SETTINGS, _NEAR_MISS) or _named_after_its_step(name)
    if meant is None and not name.lower().startswith(_names.PREFIXES):
        return None
    meant = meant or _meant_by(name, _names.SETTINGS, _WORTH_SUGGESTING)
    return f"There is no variable {name}." + (f" Did you mean {meant}?" if meant else "")


def _named_after_its_step(name: str) -> str | None:
    """Reports and tags say liveness, where the variables say lifecycle."""
    for step, role in _ROLE_OF_STEP.items():
        meant = role + name.lower().removeprefix(step)
        if name.lower().startswith(step) and meant in _names.SETTINGS:
            return meant
    return None


def _misspelt_tags(variables: Variables) -> Iterator[str]:
    """Ansible ignores a tag that no task has, so --skip-tags livenes would run the step."""
    given = {*variables.raw.get("ansible_run_tags", ()), *variables.raw.get("ansible_skip_tags", ())}
    for tag in sorted(given - _names.TAGS):
        longer = sorted(ours for ours in _names.TAGS if len(tag) >= _SHORTEST_STEM and ours.startswith(tag.lower()))
        if meant := get_close_matches(tag.lower(), _names.TAGS, n=1, cutoff=_WORTH_SUGGESTING) or longer:
            yield f"There is no tag {tag}. Did you mean {meant[0]}?"


def _unheeded(variables: Variables) -> Iterator[str]:
    """Names without our prefix, which seem to narrow a pass. Beside a variable of ours, they may only feed it."""
    raw = variables.raw
    ours = raw.keys() & _names.SETTINGS
    for name in ("node_pools", "node_classes"):
        if name in raw and not any(setting.endswith(name) for setting in ours):
            yield f"The variable {name} has no effect. Did you mean karpenter_{name}?"
    for name in ("context", "kubeconfig"):
        if name in raw and ours.isdisjoint(NAMING_VARIABLES):
            yield f"The variable {name} has no effect. Did you mean karpenter_{name}?"
    if boolean(str(raw.get("dry_run")), strict=False) and not raw.get("ansible_check_mode"):
        yield "The variable dry_run has no effect. Did you mean --check?"


def _has_always_stopped(name: str) -> bool:
    # Inventories use karpenter_cluster for a cluster's name.
    return name != "karpenter_cluster" and _meant_by(name, _names.SETTINGS_OF_1_0, _NEAR_MISS) is not None


def _meant_by(name: str, known: set[str], likeness: float) -> str | None:
    if name.startswith("_"):
        return None
    prefix, underscore, rest = name.lower().partition("_")
    in_full = prefix + underscore + _SHORT_FORMS.get(rest.removesuffix("s"), rest)
    return next(iter(get_close_matches(in_full, known, n=1, cutoff=likeness)), None)


def _unused_inventory(variables: Variables) -> Iterator[str]:
    raw = variables.raw
    if raw.get("inventory_hostname") not in _LOCAL_HOSTS or not is_blank(variables.value("karpenter_clusters")):
        return
    naming = []
    for host in raw["groups"]["all"]:
        theirs = {} if host in raw["ansible_play_hosts_all"] else raw["hostvars"].raw_get(host)
        # A value that this host has too, from -e or from the group "all", names the cluster that the pass acts on.
        if any(not is_blank(theirs.get(name)) and theirs[name] != raw.get(name) for name in NAMING_VARIABLES):
            naming.append(host)
    if naming:
        yield (
            f"The inventory's hosts {some(naming)} name clusters, but karpenter_clusters is not set, so they are "
            "ignored and the run acts on the default cluster. Give their group with -e karpenter_clusters=GROUP."
        )
