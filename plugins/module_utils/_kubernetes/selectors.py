"""Label selectors, as objects hold them and as people type them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from .objects import Object

_TAKES_VALUES = {"In": True, "NotIn": True, "Exists": False, "DoesNotExist": False}
_SPELLINGS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn", ">": "Gt", "<": "Lt"}
_TERM = re.compile(r"(!?)\s*([\w./-]+)\s*(?:(==|!=|[=<>]|in\b|notin\b)\s*(\([^)]*\)|[^,]*))?")


class Requirement(NamedTuple):
    key: str
    operator: str
    values: frozenset[str]

    def is_met(self, labels: Mapping[str, str]) -> bool:
        if self.operator in ("Gt", "Lt"):
            value, bound = labels.get(self.key, ""), int(min(self.values))
            return value.isdecimal() and (int(value) > bound if self.operator == "Gt" else int(value) < bound)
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


def parse_text(selector: str) -> list[Requirement]:
    """For a selector that the server has accepted, such as 'env in (a, b),!gpu'."""
    requirements = []
    for negation, key, spelling, listed in _TERM.findall(selector):
        if spelling:
            values = frozenset(value.strip() for value in listed.strip("()").split(","))
            requirements.append(Requirement(key, _SPELLINGS[spelling], values))
        else:
            requirements.append(Requirement(key, "DoesNotExist" if negation else "Exists", frozenset()))
    return requirements


def matches(requirements: list[Requirement], labels: Mapping[str, str]) -> bool:
    return all(requirement.is_met(labels) for requirement in requirements)
