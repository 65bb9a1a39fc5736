"""The operator's launch and terminate files: where they are, and whether Ansible can load them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from ansible.errors import AnsibleError, AnsibleFilterError
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.mod_args import ModuleArgsParser
from ansible.parsing.vault import is_encrypted_file
from ansible.playbook.block import Block

from ..module_utils._common.parsing import is_blank

_SECTIONS = ("block", "rescue", "always")
# Where Ansible looks for a short name, in a file that a role of this collection includes.
_SEARCHED = ["nodeops.karpenter", "ansible.builtin"]


def task_file(value: Any, playbook_dir: str) -> str | None:
    """The path of a file of tasks, which is looked for beside the playbook, and then where Ansible was started."""
    if is_blank(value):
        return None
    given = os.path.expanduser(str(value).strip())
    places = list(dict.fromkeys([os.path.join(playbook_dir, given), os.path.abspath(given)]))
    path = next(filter(os.path.isfile, places), None)
    if path is None:
        raise AnsibleFilterError(f"There is no task file at {' or '.join(places)}.")
    try:
        with open(path, "rb") as stream:
            if is_encrypted_file(stream):
                return path
            document = yaml.compose(stream, Loader=yaml.BaseLoader)
    except OSError as error:
        raise AnsibleFilterError(f"The task file {path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError:
        raise AnsibleFilterError(f"The task file {path} is not valid YAML. Check it with ansible-lint.") from None
    if not isinstance(document, yaml.SequenceNode):
        raise AnsibleFilterError(f"The task file {path} must hold a list of tasks.")
    return path


def check_actions(path: str, loader: DataLoader) -> None:
    """A file that Ansible cannot parse ends the play where it is included, and no rescue catches that."""
    entries = loader.load_from_file(path)
    if not isinstance(entries, list):
        raise AnsibleFilterError(f"The task file {path} must hold a list of tasks.")
    # Ansible passes over an empty entry here, and nowhere else.
    entries = [entry for entry in entries if entry is not None]
    for number, (task, collections) in enumerate(_tasks(path, entries, []), start=1):
        searched = [*collections, *_SEARCHED]
        try:
            # The first finds a misspelt module, and the second a misspelt keyword.
            ModuleArgsParser(task_ds=task, collection_list=searched).parse()
            ModuleArgsParser(task_ds=task, collection_list=searched).parse(skip_action_validation=True)
        except (AnsibleError, AttributeError, IndexError, TypeError) as error:
            raise AnsibleFilterError(f"Task {number} of {path} cannot be loaded: {_cause(error)}") from None


def _tasks(path: str, entries: list[Any], inherited: list[str]) -> Iterator[tuple[Any, list[str]]]:
    """Each task, with the collections that it and its blocks name."""
    for entry in entries:
        if not isinstance(entry, Mapping) or "hosts" in entry:
            raise AnsibleFilterError(f"The task file {path} must hold a list of tasks, and no play.")
        own = entry.get("collections") or []
        collections = [*(own if isinstance(own, list) else [own]), *inherited]
        sections = [entry[section] for section in _SECTIONS if section in entry]
        if not sections:
            yield entry, collections
            continue
        if unknown := [key for key in entry if key not in Block.fattributes]:
            raise AnsibleFilterError(f"A block in {path} has the key {unknown[0]}, which Ansible does not know.")
        for section in sections:
            if not isinstance(section, list):
                raise AnsibleFilterError(f"Each block, rescue and always in {path} must hold a list of tasks.")
            yield from _tasks(path, section, collections)


def _cause(error: Exception) -> str:
    """Most of Ansible's messages quote the task, which can hold a credential. These two name only its keys."""
    said = str(getattr(error, "message", "")).partition("\n")[0]
    if said.startswith("couldn't resolve module/action"):
        return f"{said} Write a module from a library folder as ansible.legacy.NAME."
    if said.startswith("conflicting action statements"):
        return said
    return "it has no module, or its arguments cannot be read. Check it with ansible-lint."
