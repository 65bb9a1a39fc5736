"""The writes that a plan can ask for. Each holds its object as it was read, and applies to that object alone."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple, Union

from .._kubernetes.objects import Object
from .._kubernetes.sources import Source


class Patch(NamedTuple):
    """Make `before` into `after`. The two differ in status, or outside it, and never in both."""

    source: Source
    before: Object
    after: Object


class Delete(NamedTuple):
    """The uid and the resourceVersion of `before` are preconditions. A pod's reference has only the uid."""

    source: Source
    before: Object
    grace_seconds: int | None = None


class Evict(NamedTuple):
    source: Source
    before: Object


class Create(NamedTuple):
    """`before` is the object to make. If one of its name exists, the race is lost."""

    source: Source
    before: Object
    # RBAC can limit a server-side apply to one name, and a POST to none. The object must then have only metadata.
    by_apply: bool = False


# ansible-test's pylint does not know that classes can be joined with |.
Operation = Union[Patch, Delete, Evict, Create]  # noqa: UP007


class Fate(Enum):
    LANDED = auto()
    # The object changed, or went, after it was read.
    LOST_RACE = auto()
    # An eviction that may succeed later, as when a PDB allows none now. It is no error.
    DECLINED = auto()


class Receipt(NamedTuple):
    """`latest` is the object as it is now. It is None for one that is gone, and for a pod."""

    fate: Fate
    latest: Object | None = None
    explanation: str = ""
    # Whether `latest` is the reply to the write itself, and so holds no later write by anyone else.
    is_own_version: bool = False


def differing(*patches: Patch) -> tuple[Operation, ...]:
    """No difference, no write."""
    return tuple(patch for patch in patches if patch.after != patch.before)
