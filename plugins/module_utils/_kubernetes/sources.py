"""The lists that any cluster serves, and the part of each item that is worth keeping."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .objects import Object, field


class Source(NamedTuple):
    kind: str
    api_version: str
    plural: str
    trim: Callable[[Object], Any]
    metadata_only: bool = False
    label_selector: str = ""
    field_selector: str = ""
    namespace: str = ""
    # A list that is known to be short goes without paging, which lets more servers answer it from their index.
    paged: bool = True
    # From the server's memory, which is cheap on any server and can be behind.
    cached: bool = False
    # Tells a second, later read of a list from the first.
    again: bool = False
    # A review is a question to the server, whose answer reads as a list of one. These are its resourceAttributes.
    question: tuple[tuple[str, str], ...] = ()

    def called(self, name: str, namespace: str = "") -> Source:
        """A list of one object, or of none."""
        return self._replace(field_selector=f"metadata.name={name}", namespace=namespace, paged=False)


def keeping(**wanted: tuple[str, ...]) -> Callable[[Object], Object]:
    return _Trim(tuple(wanted.items()))


@dataclass(frozen=True)
class _Trim:
    """Patches are worked out on trimmed objects, so a kept field stays whole and no section is invented."""

    kept: tuple[tuple[str, tuple[str, ...]], ...]

    def __call__(self, obj: Object) -> Object:
        metadata = {key: value for key, value in obj["metadata"].items() if key != "managedFields"}
        trimmed = {"metadata": metadata}
        for section, names in self.kept:
            if obj.get(section) is not None:
                trimmed[section] = {name: obj[section][name] for name in names if name in obj[section]}
        return trimmed


def _name_only(obj: Object) -> Object:
    return {"metadata": {"name": obj["metadata"]["name"]}}


def _storage_class(obj: Object) -> Object:
    return {**_name_only(obj), "provisioner": obj["provisioner"]}


def _is_allowed(review: Object) -> bool:
    return bool(field(review, "status", "allowed"))


def _user_name(review: Object) -> str:
    return str(field(review, "status", "userInfo", "username") or "")


NODES = Source(
    "Node",
    "v1",
    "nodes",
    keeping(
        spec=("providerID", "taints", "unschedulable"), status=("conditions", "capacity", "allocatable", "addresses")
    ),
)
NODE_METADATA = NODES._replace(metadata_only=True)
PDBS = Source(
    "PodDisruptionBudget",
    "policy/v1",
    "poddisruptionbudgets",
    keeping(
        spec=("selector", "unhealthyPodEvictionPolicy", "minAvailable", "maxUnavailable"),
        status=("disruptionsAllowed", "expectedPods"),
    ),
)
VOLUME_CLAIMS = Source(
    "PersistentVolumeClaim", "v1", "persistentvolumeclaims", keeping(spec=("volumeName", "storageClassName"))
)
VOLUMES = Source(
    "PersistentVolume",
    "v1",
    "persistentvolumes",
    keeping(spec=("csi", "awsElasticBlockStore", "nodeAffinity", "local", "hostPath")),
)
VOLUME_ATTACHMENTS = Source(
    "VolumeAttachment", "storage.k8s.io/v1", "volumeattachments", keeping(spec=("nodeName", "source"))
)
STORAGE_CLASSES = Source("StorageClass", "storage.k8s.io/v1", "storageclasses", _storage_class)
CSI_NODES = Source("CSINode", "storage.k8s.io/v1", "csinodes", keeping(spec=("drivers",)))
# The controllers that say how many pods they ask for, by kind.
SCALABLE = {
    kind: Source(kind, "apps/v1", f"{kind.lower()}s", keeping(spec=("replicas", "selector")))
    for kind in ("Deployment", "StatefulSet", "ReplicaSet")
}
NODE_LEASES = Source("Lease", "coordination.k8s.io/v1", "leases", keeping(spec=("renewTime",)))
OWN_IDENTITY = Source("SelfSubjectReview", "authentication.k8s.io/v1", "selfsubjectreviews", _user_name)
OWN_ACCESS = Source("SelfSubjectAccessReview", "authorization.k8s.io/v1", "selfsubjectaccessreviews", _is_allowed)
