"""Taints. Two are the same if key and effect are equal, whatever their values."""

from __future__ import annotations

from collections.abc import Iterable

from .objects import Object, field


def no_schedule(key: str) -> Object:
    return {"key": key, "effect": "NoSchedule"}


def of(obj: Object) -> list[Object]:
    return field(obj, "spec", "taints") or []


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


def describe(taint: Object) -> str:
    value = f"={taint['value']}" if taint.get("value") else ""
    return f"{taint['key']}{value}:{taint['effect']}"
