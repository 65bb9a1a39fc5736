"""The files that the status playbook writes."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..module_utils._common.errors import Failure, InvalidOption
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.files import own_path
from ..module_utils._report.fleet import markdown, spreadsheet
from ..module_utils._steps.retirement.rules import Rule
from . import _fleet_page
from ._pass.variables import Variables

_VARIABLES = ("status_html_path", "status_csv_path", "status_markdown_path", "status_json_path")


def destinations(variables: Variables, cluster: str, names: Sequence[str] = _VARIABLES) -> dict[str, Path]:
    """The path of each file that is wanted, by its variable. A bad one is refused before anything is written."""
    paths: dict[str, Path] = {}
    for name in names:
        if variables[name] is None:
            continue
        path = Path(variables[name])
        if str(variables.value(name)).strip().endswith(os.sep) or os.path.isdir(path):
            raise InvalidOption(name, f"{path} is a folder. Add the name of the file.")
        if cluster:
            path = own_path(str(path), cluster)
        for other, taken in paths.items():
            if os.path.realpath(taken) == os.path.realpath(path):
                raise InvalidOption(name, f"{other} names the same file.")
        _check_writable(name, path)
        paths[name] = path
    return paths


def _check_writable(name: str, path: Path) -> None:
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))
    if nearest != path and not nearest.is_dir():
        raise InvalidOption(name, f"{nearest} is not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InvalidOption(name, f"this user may not write to {nearest}.")


def write(paths: dict[str, Path], fleet: Object, rules: Sequence[Rule], limit: int) -> None:
    renderers: dict[str, Callable[[], str]] = {
        "status_html_path": lambda: _fleet_page.render(fleet, rules),
        "status_csv_path": lambda: spreadsheet.render(fleet),
        "status_markdown_path": lambda: markdown.render(fleet, limit),
        "status_json_path": lambda: json.dumps(fleet, indent=2) + "\n",
    }
    for name, path in paths.items():
        save(name, path, renderers[name]())


def save(name: str, path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise Failure(f"Cannot write {name} to {path}: {error.strerror}.") from None
