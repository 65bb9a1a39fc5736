"""A host's variables, read so that a value which cannot be worked out is an error, and never reads as unset."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleFilterError, AnsibleLookupError, AnsibleUndefinedVariable

from ._settings import setting


class Variables:
    def __init__(self, templar: Any, raw: Mapping[str, Any]) -> None:
        self.raw = raw
        self._templar = templar

    def value(self, name: str) -> Any:
        """None for a variable that is not defined."""
        try:
            return self._templar.template(self.raw.get(name))
        except AnsibleUndefinedVariable as error:
            # As a lookup's error, this cannot be swallowed by a default().
            raise AnsibleLookupError(f"The value of {name} refers to an undefined variable: {error.message}") from None

    def setting(self, name: str, kind: str = "text") -> Any:
        """None for a variable that is unset."""
        try:
            return setting(self.value(name), None, kind)
        except AnsibleFilterError as error:
            raise AnsibleLookupError(f"Invalid {name}: {error.message}") from None

    def problem_with(self, name: str, kind: str = "text") -> str | None:
        try:
            self.setting(name, kind)
        except AnsibleError as error:
            return str(error.message)
        return None
