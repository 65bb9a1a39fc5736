"""Label selectors, as objects hold them and as people type them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .objects import Object

_TAKES_VALUES = {"In": True, "NotIn": True, "Exists": False, "DoesNotExist": False}
_SPELLINGS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn", ">": "Gt", "<": "Lt"}
_NAME = r"[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?"
_DNS_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
KEY = re.compile(rf"(?:(?=[^/]{{1,253}}/){_DNS_LABEL}(?:\.{_DNS_LABEL})*/)?{_NAME}", re.ASCII)
_VALUE = re.compile(rf"({_NAME})?", re.ASCII)
_TERM = re.compile(
    r"(?P<key>[^\s!=<>(),]+)(?:\s*(?P<sign>==|!=|[=<>])(?P<value>.*)|\s+(?P<word>in|notin)\s*\((?P<values>.*)\))?"
)
_COMMA_BETWEEN_TERMS = re.compile(r",(?![^(]*\))")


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
    """Such as 'env in (a, b),!gpu'. Raises ValueError for one that Kubernetes would refuse."""
    return [_requirement(term.strip()) for term in _COMMA_BETWEEN_TERMS.split(selector)] if selector.strip() else []


def _requirement(term: str) -> Requirement:
    is_negated = term.startswith("!")
    parts = _TERM.fullmatch(term.removeprefix("!").strip())
    spelling = parts and (parts["sign"] or parts["word"])
    if parts is None or not KEY.fullmatch(parts["key"]) or (is_negated and spelling):
        raise ValueError(f"'{term}' is not a label's key, alone or with its values")
    if not spelling:
        return Requirement(parts["key"], "DoesNotExist" if is_negated else "Exists", frozenset())
    listed = [parts["value"]] if parts["sign"] else parts["values"].split(",")
    values = frozenset(value.strip() for value in listed)
    if not all(map(_VALUE.fullmatch, values)) or (spelling in ("<", ">") and not min(values).isdecimal()):
        raise ValueError(f"'{term}' has a value that no label can have")
    return Requirement(parts["key"], _SPELLINGS[spelling], values)


def as_text(requirements: Iterable[Requirement]) -> str:
    """For a list request."""
    forms = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}
    return ",".join(forms[one.operator].format(one.key, ",".join(sorted(one.values))) for one in requirements)


def matches(requirements: Iterable[Requirement], labels: Mapping[str, str]) -> bool:
    return all(requirement.is_met(labels) for requirement in requirements)
