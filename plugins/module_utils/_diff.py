"""What --diff shows: a line for each label, taint or condition that changes, and never a raw object."""

from __future__ import annotations

from collections.abc import Sequence

from ._common.prose import shortened
from ._model import conditions, objects, taints
from ._model.objects import Object
from ._model.plan import Write

_MOST_CHARACTERS = 150_000


def render(writes: Sequence[Write], most: int) -> list[Object]:
    entries: list[Object] = []
    size = 0
    for write in writes[:most]:
        entry = _entry(write)
        size += sum(map(len, entry.values()))
        if size > _MOST_CHARACTERS:
            break
        entries.append(entry)
    if len(entries) < len(writes):
        entries.append({"prepared": f"The diff stops here: {len(writes) - len(entries)} more writes are not shown."})
    return entries


def _entry(write: Write) -> Object:
    title = f"{write.source.kind}/{objects.name(write.before)}"
    if write.after is None:
        return {"before_header": title, "after_header": f"{title} (deleted)", "before": f"{title}\n", "after": ""}
    before, after = _facts(write.before), _facts(write.after)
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
    node_name = objects.field(obj, "status", "nodeName")
    return [
        *(_condition(obj, entry["type"]) for entry in conditions.listed(obj)),
        *([f"nodeName {node_name}"] if node_name else []),
        *(f"taint {taints.describe(taint)}" for taint in taints.of(obj)),
        *(f"finalizer {finalizer}" for finalizer in obj["metadata"].get("finalizers") or ()),
        *(f"owner {owner['kind']}/{owner['name']}" for owner in objects.owners(obj)),
        *(f"label {key}={value}" for key, value in objects.labels(obj).items()),
        *(f"annotation {key}={value}" for key, value in objects.annotations_of(obj).items()),
    ]


def _condition(obj: Object, type_: str) -> str:
    condition = conditions.read(obj, type_)
    reason = f" ({condition.reason})" if condition.reason not in ("", type_) else ""
    return f"condition {type_}={condition.status}{reason}" + (" [stale]" if conditions.is_stale(obj, type_) else "")
