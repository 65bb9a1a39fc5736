"""A ConfigMap of ours in kube-system: it has a format version, is made on the first write, and is always locked."""

from __future__ import annotations

from collections.abc import Mapping

from .._common.errors import Failure
from .._common.parsing import shown
from .._engine.operations import Create, Operation, Patch
from .._engine.snapshot import Snapshot
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import Source

NAMESPACE = "kube-system"
FORMAT = 1


class Unusable(Failure):
    """A step that meets this takes nothing away, and reserves nothing."""


def _trim(config_map: Object) -> Object:
    metadata = {key: config_map["metadata"][key] for key in ("name", "namespace", "uid", "resourceVersion")}
    return {"metadata": metadata, "data": config_map["data"]} if config_map.get("data") else {"metadata": metadata}


def source_of(name: str) -> Source:
    """RBAC that names one object allows a list that selects it by that name."""
    return Source("ConfigMap", "v1", "configmaps", _trim).called(name, NAMESPACE)


class Store:
    def __init__(self, snapshot: Snapshot, name: str) -> None:
        self._name = name
        self._source = source_of(name)
        self.title = f"ConfigMap {NAMESPACE}/{name}"
        if refusal := snapshot.refusal(self._source):
            cure = "Apply deploy/kubernetes/rbac of this version, which grants it by name."
            raise Unusable(f"Cannot read the {self.title}. {cure} {refusal}")
        self.stored: Object | None = next(iter(snapshot.read(self._source)), None)
        self.data: dict[str, str] = (self.stored or {}).get("data", {})
        self._check_format()

    def damaged(self, problem: str) -> Unusable:
        cure = f"Mend or remove that with 'kubectl -n {NAMESPACE} edit configmap {self._name}'."
        return Unusable(f"The {self.title} is damaged, and was left as it is: {problem}. {cure}")

    def writing(self, texts: Mapping[str, str]) -> tuple[Operation, ...]:
        """An empty text removes its key. Keys that are not named stay as they are."""
        data = {key: text for key, text in {**self.data, **texts}.items() if text}
        if data == self.data:
            return ()
        before = self.stored or {"metadata": {"name": self._name, "namespace": NAMESPACE}}
        patch = Patch(self._source, before, objects.edited({**before, "data": data}, "data", version=str(FORMAT)))
        return (patch,) if self.stored else (Create(self._source, before, by_apply=True), patch)

    def _check_format(self) -> None:
        version = self.data.get("version", "").strip()
        if not self.data or version == str(FORMAT):
            return
        if version.isdecimal() and len(version) < 10 and int(version) > FORMAT:
            raise Unusable(
                f"The {self.title} has format {version}, and this version of nodeops.karpenter knows only {FORMAT}. "
                "A newer version has written it: upgrade the collection here too."
            )
        raise self.damaged(f"its version is {shown(version)}, where {FORMAT} belongs")
