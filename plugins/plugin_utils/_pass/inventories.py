"""Ansible only warns of an inventory that it cannot read, and goes on with localhost, which is the current context."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from ansible.inventory.manager import IGNORED
from ansible.utils.path import unfrackpath

from .variables import Variables

_DEFAULT = "/etc/ansible/hosts"


def missing(variables: Variables) -> Iterator[str]:
    for path in _paths(variables):
        if path != _DEFAULT and not os.path.exists(path):
            yield f"The inventory {path} does not exist, so the run would act on the default cluster."


def unparsed(variables: Variables, task: Any) -> Iterator[str]:
    # No variable tells a broken file from one that has no hosts. Ansible keeps this list for its inventory plugins.
    parsed = task.get_variable_manager()._inventory._inventory.processed_sources
    for path in _paths(variables):
        for file in _files(path):
            if file not in parsed:
                yield (
                    f"Ansible could not read the inventory {file}, so the run would go without its cluster and its"
                    " limits. Correct it as Ansible's warning says, or leave it out."
                )


def _paths(variables: Variables) -> Iterator[str]:
    for source in variables.raw.get("ansible_inventory_sources") or ():
        if "," not in source and not os.path.basename(source).startswith("@"):
            yield unfrackpath(source, follow=False)


def _files(path: str) -> Iterator[str]:
    if os.path.isdir(path):
        for name in sorted(os.listdir(path)):
            if not IGNORED.search(os.fsencode(name)):
                yield from _files(os.path.join(path, name))
    elif os.path.exists(path):
        yield path
