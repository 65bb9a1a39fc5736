"""What --diff shows: a line for each label, taint or condition that changes, and never a raw object."""

from __future__ import annotations

from collections.abc import Sequence

from .._common.prose import shortened
from .._engine.operations import Create, Evict, Operation, Patch
from .._karpenter import status
from .._kubernetes import conditions, objects, taints
from .._kubernetes.objects import Object

_MOST_CHARACTERS = 150_000


def render(operations: Sequence[Operation], most: int) -> list[Object]:
    entries: list[Object] = []
    size = 0
    for operation in operations[:most]:
        entry = _entry(operation)
        size += sum(map(len, entry.values()))
        if size > _MOST_CHARACTERS:
            break
        entries.append(entry)
    if len(entries) < len(operations):
        entries.append(
            {"prepared": f"The diff stops here: {len(operations) - len(entries)} more writes are not shown."}
        )
    return entries


def _entry(operation: Operation) -> Object:
    obj = operation.before
    name = objects.namespaced_name(obj) if "namespace" in obj["metadata"] else objects.name(obj)
    title = f"{operation.source.kind}/{name}"
    if isinstance(operation, Create):
        return {"before_header": title, "after_header": f"{title} (created)", "before": "", "after": f"{title}\n"}
    if not isinstance(operation, Patch):
        fate = "evicted" if isinstance(operation, Evict) else "deleted"
        return {"before_header": title, "after_header": f"{title} ({fate})", "before": f"{title}\n", "after": ""}
    before, after = _facts(obj), _facts(operation.after)
    return {
        "before_header": title,
        "after_header": title,
        "before": _only(before, after),
        "after": _only(after, before),
    }


def _only(facts: list[str], others: list[str]) -> str:
    common = set(others)
    return "".join(f"{shortened(fact, 160)}\n" for fact in facts if fact not in common)


def _facts(obj: Object) -> list[str]:
    status_fields = {name: objects.field(obj, "status", name) for name in ("nodeName", "providerID")}
    return [
        *(_condition(obj, entry["type"]) for entry in conditions.listed(obj)),
        *(f"{name} {value}" for name, value in status_fields.items() if value),
        *(f"taint {taints.describe(taint)}" for taint in taints.of(obj)),
        *(f"finalizer {finalizer}" for finalizer in objects.finalizers(obj)),
        *(f"owner {owner['kind']}/{owner['name']}" for owner in objects.owners(obj)),
        *(f"label {key}={value}" for key, value in objects.labels(obj).items()),
        *(f"annotation {key}={value}" for key, value in objects.annotations_of(obj).items()),
        *(f"{key} {line.rstrip(',')}" for key, text in obj.get("data", {}).items() for line in _records(text)),
    ]


def _records(text: str) -> list[str]:
    return [line for line in text.splitlines() if line not in ("{", "}")]


def _condition(obj: Object, type_: str) -> str:
    condition = conditions.read(obj, type_)
    reason = f" ({condition.reason})" if condition.reason not in ("", type_) else ""
    return f"condition {type_}={condition.status}{reason}" + (" [stale]" if status.is_stale(obj, type_) else "")
