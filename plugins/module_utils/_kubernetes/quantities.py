"""Exact resource arithmetic. Amounts are integers in nano-units, the finest that Kubernetes keeps."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

Resources = dict[str, int]

ONE = 10**9
_LARGEST = 2**63 - 1

_FRACTIONS = (("", ONE), ("m", 10**6), ("u", 10**3), ("n", 1))
_MULTIPLES = tuple(
    (suffix, base**power * ONE)
    for base, suffixes in ((1024, ("Ki", "Mi", "Gi", "Ti", "Pi", "Ei")), (1000, ("k", "M", "G", "T", "P", "E")))
    for power, suffix in enumerate(suffixes, start=1)
)


@lru_cache(maxsize=4096)
def parse(quantity: str | int) -> int:
    from kubernetes.utils.quantity import parse_quantity

    try:
        # Kubernetes caps a quantity in the same way.
        amount: Decimal | int = max(-_LARGEST, min(_LARGEST, parse_quantity(quantity)))
    except ValueError:
        # The NodeClaim CRD admits a few, such as 1e1.5, that nothing can read. One must not stop the whole fleet.
        return 0
    return math.ceil(amount * ONE)


def parse_all(quantities: Mapping[str, str | int] | None) -> Resources:
    return {resource: parse(quantity) for resource, quantity in (quantities or {}).items()}


def render(resource: str, amount: int) -> str:
    """The shortest exact spelling. Only sizes get suffixes such as Gi: 2000 cores are not "2k"."""
    is_size = resource in ("memory", "storage", "ephemeral-storage") or resource.startswith("hugepages-")
    units = _MULTIPLES + _FRACTIONS if is_size else _FRACTIONS
    return min((f"{amount // unit}{suffix}" for suffix, unit in units if amount % unit == 0), key=len)


def render_all(resources: Resources) -> dict[str, str]:
    return {resource: render(resource, amount) for resource, amount in sorted(resources.items())}


def total(parts: Iterable[Resources]) -> Resources:
    result: Resources = {}
    for part in parts:
        for resource, amount in part.items():
            result[resource] = result.get(resource, 0) + amount
    return result


def largest(parts: Iterable[Resources]) -> Resources:
    result: Resources = {}
    for part in parts:
        for resource, amount in part.items():
            result[resource] = max(result.get(resource, amount), amount)
    return result


def subtract(left: Resources, right: Resources) -> Resources:
    """Keeps only the left side's resources, and can go negative."""
    return {resource: amount - right.get(resource, 0) for resource, amount in left.items()}
