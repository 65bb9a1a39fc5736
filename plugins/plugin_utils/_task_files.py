"""The operator's launch and terminate files: where they are, and whether Ansible can load them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from ansible.errors import AnsibleError, AnsibleFilterError
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.mod_args import ModuleArgsParser

from ..module_utils._common.parsing import is_blank

_SECTIONS = ("block", "rescue", "always")
_SEARCHED = ["nodeops.karpenter", "ansible.legacy"]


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
            document = yaml.compose(stream, Loader=yaml.BaseLoader)
    except OSError as error:
        raise AnsibleFilterError(f"The task file {path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError:
        raise AnsibleFilterError(f"The task file {path} is not valid YAML. Check it with ansible-lint.") from None
    if not isinstance(document, yaml.SequenceNode):
        raise AnsibleFilterError(f"The task file {path} must hold a list of tasks.")
    return path


def check_actions(path: str) -> None:
    """A file that Ansible cannot parse ends the play where it is included, and no rescue catches that."""
    for number, task in enumerate(_tasks(DataLoader().load_from_file(path)), start=1):
        if not isinstance(task, Mapping) or "hosts" in task:
            raise AnsibleFilterError(f"The task file {path} must hold a list of tasks, and no play.")
        try:
            # The first finds a misspelt keyword, and the second a misspelt module.
            ModuleArgsParser(task_ds=task, collection_list=_SEARCHED).parse(skip_action_validation=True)
            ModuleArgsParser(task_ds=task, collection_list=_SEARCHED).parse()
        except AnsibleError as error:
            # The rest of Ansible's message quotes the file, which can hold a credential.
            cause = error.message.splitlines()[0]
            raise AnsibleFilterError(f"Task {number} of {path} cannot be loaded: {cause}") from None


def _tasks(entries: list[Any]) -> Iterator[Any]:
    for entry in entries:
        if isinstance(entry, Mapping) and any(isinstance(entry.get(section), list) for section in _SECTIONS):
            for section in _SECTIONS:
                yield from _tasks(entry.get(section) or [])
        else:
            yield entry
