"""Something that would go wrong later."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._kubernetes.objects import Object

ERROR, WARNING = "error", "warning"


class Finding(NamedTuple):
    code: str
    objects: Sequence[str]
    message: str
    cure: str
    severity: str = WARNING

    def as_json(self) -> Object:
        return {**self._asdict(), "objects": list(self.objects)}
