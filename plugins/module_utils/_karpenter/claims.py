"""The fields that tie a NodeClaim, a Node and a NodePool together."""

from __future__ import annotations

from typing import NamedTuple

from .._engine.plan import Subject
from .._kubernetes import objects
from .._kubernetes.objects import Object, field
from . import keys


class NodeClass(NamedTuple):
    """The kind of node class, which stands for a provider. Both parts are in lower case."""

    group: str
    kind: str

    @property
    def spellings(self) -> tuple[str, str]:
        return self.kind, f"{self.group}/{self.kind}"

    def is_among(self, entries: frozenset[str]) -> bool:
        return not entries.isdisjoint(self.spellings)


def pool_name(obj: Object) -> str:
    return objects.labels(obj).get(keys.NODE_POOL_LABEL, "")


def provider_id(claim: Object) -> str:
    return field(claim, "status", "providerID") or ""


def node_provider_id(node: Object) -> str:
    return field(node, "spec", "providerID") or ""


def has_finalizer(obj: Object) -> bool:
    return keys.TERMINATION_FINALIZER in objects.finalizers(obj)


def node_class(claim: Object) -> NodeClass:
    reference = field(claim, "spec", "nodeClassRef") or {}
    return NodeClass(reference.get("group", "").lower(), reference.get("kind", "").lower())


def pool_class(pool: Object) -> NodeClass:
    return node_class(field(pool, "spec", "template") or {})


def owner_uids(node: Object) -> list[str]:
    return [owner["uid"] for owner in objects.owners(node) if owner["kind"] == "NodeClaim"]


def subject(claim: Object, node: str = "") -> Subject:
    capacity_type = objects.labels(claim).get(keys.CAPACITY_TYPE_LABEL, "")
    return Subject("NodeClaim", objects.name(claim), pool_name(claim), capacity_type, node)


def pool_subject(pool: Object) -> Subject:
    return Subject("NodePool", objects.name(pool), objects.name(pool))
