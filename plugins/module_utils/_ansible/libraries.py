"""Third-party libraries are imported where they are used. This says so, up front, if one is missing."""

from __future__ import annotations

import importlib
from collections.abc import Iterable

from ansible.module_utils.basic import missing_required_lib

from .._common.errors import Failure

CLUSTER_LIBRARIES = ("kubernetes", "durationpy", "cronsim", "jsonpatch")


def require(libraries: Iterable[str]) -> None:
    for library in libraries:
        try:
            importlib.import_module(library)
        except ImportError:
            raise Failure(missing_library(library)) from None


def missing_library(library: str) -> str:
    return str(missing_required_lib(library.replace("_", "-")))
