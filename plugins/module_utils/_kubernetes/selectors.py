"""Label selectors as objects hold them: matchLabels and matchExpressions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .objects import Object

_TAKES_VALUES = {"In": True, "NotIn": True, "Exists": False, "DoesNotExist": False}


class Requirement(NamedTuple):
    key: str
    operator: str
    values: frozenset[str]

    def is_met(self, labels: Mapping[str, str]) -> bool:
        found = labels.get(self.key) in self.values if self.values else self.key in labels
        return found == (self.operator in ("In", "Exists"))


def parse(selector: Object) -> list[Requirement]:
    """The requirements that must all be met. Raises ValueError for a selector that Kubernetes would refuse."""
    requirements = [
        Requirement(key, "In", frozenset([value])) for key, value in (selector.get("matchLabels") or {}).items()
    ]
    for expression in selector.get("matchExpressions") or ():
        operator, values = expression.get("operator", ""), frozenset(expression.get("values") or ())
        if operator not in _TAKES_VALUES:
            raise ValueError(f"the operator '{operator}' is unknown")
        if _TAKES_VALUES[operator] != bool(values):
            raise ValueError(f"the operator {operator} {'takes no' if values else 'needs'} values")
        requirements.append(Requirement(expression.get("key", ""), operator, values))
    return requirements


def matches(requirements: list[Requirement], labels: Mapping[str, str]) -> bool:
    return all(requirement.is_met(labels) for requirement in requirements)
