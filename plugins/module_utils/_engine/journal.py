"""The writes of a check run, kept as RFC 6902 patches, and how any list would look after them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._kubernetes.pods import Pod
from .._kubernetes.sources import Source

# A namespace, which may be empty, and a name.
Identity = tuple[str, str]


def json_patch(before: Object, after: Object) -> list[Object]:
    import jsonpatch

    return list(jsonpatch.make_patch(before, after))


def identity(item: Object | Pod) -> Identity:
    if isinstance(item, Pod):
        return item.namespace, item.name
    return item["metadata"].get("namespace", ""), objects.name(item)


@dataclass
class Edit:
    """Lists keep different parts of an object. So a patch comes with the fields that it touches, as they were."""

    before: Object
    patch: list[Object]

    @classmethod
    def between(cls, before: Object, after: Object) -> Edit:
        old: Object = {}
        new: Object = {}
        for section in {**before, **after}:
            left, right = before.get(section) or {}, after.get(section) or {}
            if left != right:
                old[section] = {name: value for name, value in left.items() if right.get(name) != value}
                new[section] = {name: value for name, value in right.items() if left.get(name) != value}
        return cls(old, json_patch(old, new))

    @cached_property
    def after(self) -> Object:
        import jsonpatch

        patched: Object = jsonpatch.apply_patch(self.before, self.patch)
        return patched

    def onto(self, obj: Object) -> Object:
        edited = dict(obj)
        for section, old in self.before.items():
            untouched = {name: value for name, value in (obj.get(section) or {}).items() if name not in old}
            edited[section] = untouched | self.after[section]
        return edited


@dataclass
class Story:
    """What the run has done to one object."""

    uid: str
    created: Object | None = None
    edits: list[Edit] = field(default_factory=list)
    is_gone: bool = False

    def told(self, obj: Object) -> Object:
        for edit in self.edits:
            obj = edit.onto(obj)
        return obj


class Journal:
    """It can be pickled, so that the steps of a pass can share one."""

    def __init__(self) -> None:
        self._stories: dict[str, dict[Identity, Story]] = {}

    def of_kind(self, kind: str) -> dict[Identity, Story]:
        return self._stories.get(kind, {})

    def create(self, kind: str, obj: Object) -> None:
        self._stories.setdefault(kind, {})[identity(obj)] = Story(objects.uid(obj), created=obj)

    def edit(self, kind: str, before: Object, after: Object) -> None:
        self._story(kind, before).edits.append(Edit.between(before, after))

    def remove(self, kind: str, obj: Object) -> None:
        self._story(kind, obj).is_gone = True

    def latest(self, source: Source, item: Any) -> Any:
        """An item of a list as it would be now, or None if it would be gone."""
        story = self.of_kind(source.kind).get(identity(item))
        if story is None:
            return item
        if isinstance(item, Pod):
            return _latest_pod(story, item)
        if story.created is None and item["metadata"].get("uid", story.uid) != story.uid:
            return item
        if story.is_gone:
            return None
        obj = story.told(story.created or item)
        return source.trim({"metadata": obj["metadata"]} if source.metadata_only else obj)

    def _story(self, kind: str, obj: Object) -> Story:
        stories = self._stories.setdefault(kind, {})
        story = stories.get(identity(obj))
        if story is None or story.uid != objects.uid(obj):
            story = stories[identity(obj)] = Story(objects.uid(obj))
        return story


def _latest_pod(story: Story, pod: Pod) -> Pod | None:
    """All that we ever do to a pod is to end it."""
    if story.uid != pod.uid:
        return pod
    if story.is_gone:
        return None
    told = story.told(pod.reference)
    grace = told["metadata"]["deletionGracePeriodSeconds"]
    return replace(pod, deletion_time=objects.deleted(told), deletion_grace_seconds=grace)
