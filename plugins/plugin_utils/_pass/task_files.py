"""The operator's task files: where they are, and whether Ansible can load them and would run them whole."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import yaml
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.mod_args import ModuleArgsParser
from ansible.parsing.vault import is_encrypted_file
from ansible.playbook.block import Block

from ...module_utils._common.errors import InvalidOption
from ...module_utils._common.prose import shortened
from .variables import Variables

_SECTIONS = ("block", "rescue", "always")
# Where Ansible looks for a short name, in a file that a role of this collection includes.
_SEARCHED = ["nodeops.karpenter", "ansible.builtin"]
_LONGEST_MESSAGE = 400
_INCLUDES = ("include_tasks", "import_tasks")


def path_of(variables: Variables, name: str) -> str | None:
    """A file is looked for beside the playbook, and then where Ansible was started."""
    given = variables[name]
    try:
        return given and _found(given, variables.raw["playbook_dir"])
    except ValueError as error:
        raise InvalidOption(name, str(error)) from None


def check(variables: Variables, name: str, loader: DataLoader, skipped_tags: Collection[str] = ()) -> None:
    """A file that Ansible cannot parse ends the play where it is included, and no rescue catches that."""
    try:
        if path := path_of(variables, name):
            _check(path, loader, set(skipped_tags), set())
    except (ValueError, AnsibleError) as error:
        raise InvalidOption(name, str(getattr(error, "message", error))) from None


def why_it_failed(raw: Mapping[str, Any]) -> str:
    """In a rescue. It goes into the cluster and the report, where a task that hides its output must stay hidden."""
    if "ansible_failed_task" not in raw:
        return "A file or a role that it includes cannot be loaded. The log says why"
    task, result = raw["ansible_failed_task"], raw["ansible_failed_result"]
    # Before ansible-core 2.19, the task is an object.
    task = task if isinstance(task, Mapping) else task.dump_attrs()
    if task.get("no_log") or result.get("_ansible_no_log"):
        return "A task with no_log failed"
    # The message of the fail module is written to be read alone.
    is_named = task.get("name") and str(task.get("action")).rpartition(".")[2] != "fail"
    lead = f"The task '{task['name']}' failed: " if is_named else ""
    return lead + shortened(str(result.get("msg", "no message")), _LONGEST_MESSAGE)


def _found(name: str, *folders: str) -> str:
    given = os.path.expanduser(name)
    places = list(dict.fromkeys([*(os.path.join(folder, given) for folder in folders), os.path.abspath(given)]))
    path = next(filter(os.path.isfile, places), None)
    if path is None:
        raise ValueError(f"There is no task file at {' or '.join(places)}.")
    try:
        with open(path, "rb") as stream:
            if is_encrypted_file(stream):
                return path
            document = yaml.compose(stream, Loader=yaml.BaseLoader)
    except OSError as error:
        raise ValueError(f"The task file {path} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError:
        raise ValueError(f"The task file {path} is not valid YAML. Check it with ansible-lint.") from None
    if not isinstance(document, yaml.SequenceNode):
        raise ValueError(f"The task file {path} must hold a list of tasks.")
    return path


def _check(path: str, loader: DataLoader, skipped_tags: set[str], seen: set[str]) -> None:
    seen.add(os.path.realpath(path))
    entries = loader.load_from_file(path)
    if not isinstance(entries, list):
        raise ValueError(f"The task file {path} must hold a list of tasks.")
    # Ansible passes over an empty entry here, and nowhere else.
    entries = [entry for entry in entries if entry is not None]
    for number, (task, collections) in enumerate(_tasks(path, entries, [], skipped_tags), start=1):
        searched = [*collections, *_SEARCHED]
        try:
            # The first finds a misspelt module, and the second a misspelt keyword.
            action, args, _delegate = ModuleArgsParser(task_ds=task, collection_list=searched).parse()
            ModuleArgsParser(task_ds=task, collection_list=searched).parse(skip_action_validation=True)
        except (AnsibleError, AttributeError, IndexError, TypeError) as error:
            raise ValueError(f"Task {number} of {path} cannot be loaded: {_cause(error)}") from None
        included = str(args.get("_raw_params") or args.get("file") or "{{")
        if action.rpartition(".")[2] in _INCLUDES and "{{" not in included:
            _refuse_skipped(path, args.get("apply") or {}, skipped_tags)
            inner = _found(
                included, os.path.dirname(path), os.path.join(os.path.dirname(path), "tasks"), loader.get_basedir()
            )
            if os.path.realpath(inner) not in seen:
                _check(inner, loader, skipped_tags, seen)


def _refuse_skipped(path: str, entry: Mapping[str, Any], skipped_tags: set[str]) -> None:
    """A file that was run in part would pass for one that has succeeded."""
    tags = entry.get("tags") or []
    own = {
        tag.strip()
        for tag in (tags.split(",") if isinstance(tags, str) else map(str, tags if isinstance(tags, list) else [tags]))
    }
    if skipped := (own - {"never"}) & skipped_tags:
        raise ValueError(
            f"--skip-tags {min(skipped)} would skip a task of {path}. Leave that tag out, or skip the role."
        )


def _tasks(
    path: str, entries: list[Any], inherited: list[str], skipped_tags: set[str]
) -> Iterator[tuple[Any, list[str]]]:
    """Each task, with the collections that it and its blocks name."""
    for entry in entries:
        if not isinstance(entry, Mapping) or "hosts" in entry:
            raise ValueError(f"The task file {path} must hold a list of tasks, and no play.")
        _refuse_skipped(path, entry, skipped_tags)
        own = entry.get("collections") or []
        collections = [*(own if isinstance(own, list) else [own]), *inherited]
        sections = [entry[section] for section in _SECTIONS if section in entry]
        if not sections:
            yield entry, collections
            continue
        if unknown := [key for key in entry if key not in Block.fattributes]:
            raise ValueError(f"A block in {path} has the key {unknown[0]}, which Ansible does not know.")
        for section in sections:
            if not isinstance(section, list):
                raise ValueError(f"Each block, rescue and always in {path} must hold a list of tasks.")
            yield from _tasks(path, section, collections, skipped_tags)


def _cause(error: Exception) -> str:
    """Most of Ansible's messages quote the task, which can hold a credential. These two name only its keys."""
    said = str(getattr(error, "message", "")).partition("\n")[0]
    if said.startswith("couldn't resolve module/action"):
        return f"{said} Write a module from a library folder as ansible.legacy.NAME."
    if said.startswith("conflicting action statements"):
        return said
    return "it has no module, or its arguments cannot be read. Check it with ansible-lint."
