"""Taints. Two are the same if key and effect are equal, whatever their values."""

from __future__ import annotations

from collections.abc import Iterable

from . import keys
from .objects import Object, field

UNREGISTERED: Object = {"key": keys.UNREGISTERED_TAINT, "effect": "NoExecute"}

_EPHEMERAL = (
    {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"},
    {"key": "node.kubernetes.io/not-ready", "effect": "NoExecute"},
    {"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"},
    {"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule"},
    UNREGISTERED,
)
_EPHEMERAL_PREFIX = "readiness.k8s.io/"


def no_schedule(key: str) -> Object:
    return {"key": key, "effect": "NoSchedule"}


def of(obj: Object) -> list[Object]:
    return field(obj, "spec", "taints") or []


def startup(claim: Object) -> list[Object]:
    return field(claim, "spec", "startupTaints") or []


def same(one: Object, other: Object) -> bool:
    return (one["key"], one["effect"]) == (other["key"], other["effect"])


def find(taints: Iterable[Object], wanted: Object) -> Object | None:
    return next((taint for taint in taints if same(taint, wanted)), None)


def has_no_schedule(node: Object, key: str) -> bool:
    return find(of(node), no_schedule(key)) is not None


def without(taints: Iterable[Object], unwanted: Object) -> list[Object]:
    return [taint for taint in taints if not same(taint, unwanted)]


def merged(existing: Iterable[Object], additions: Iterable[Object]) -> list[Object]:
    result = list(existing)
    for taint in additions:
        if find(result, taint) is None:
            result.append(taint)
    return result


def is_ephemeral(taint: Object) -> bool:
    """Whether Kubernetes or Karpenter puts this taint on a Node while it starts."""
    return taint["key"].startswith(_EPHEMERAL_PREFIX) or find(_EPHEMERAL, taint) is not None


def describe(taint: Object) -> str:
    value = f"={taint['value']}" if taint.get("value") else ""
    return f"{taint['key']}{value}:{taint['effect']}"
