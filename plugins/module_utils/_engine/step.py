"""One step of a pass, which is also one module."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .._kubernetes.objects import Object
from .._kubernetes.sources import Source
from .plan import Plan
from .snapshot import Snapshot

Options = TypeVar("Options")


@dataclass(frozen=True)
class Step(Generic[Options]):
    name: str
    # The options beside those of the connection, with their types and defaults.
    arguments: Mapping[str, Object]
    # Refuses bad input, before any request.
    parse: Callable[[Mapping[str, Any]], Options]
    # The lists that every plan starts from. A plan asks for others with Snapshot.need.
    reads: tuple[Source, ...]
    # A pure function. It is called again after a lost race, a failed write, or as its last plan said.
    plan: Callable[[Snapshot, Options], Plan]
    read_only: bool = False
    # Whether a cluster that has no NodeClaim CRD must be the wrong one.
    needs_claims: bool = True
