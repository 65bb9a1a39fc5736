"""The lists that a snapshot is read from, and the part of each item that is worth keeping."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from . import keys
from .objects import Object
from .pods import Pod

KARPENTER_API = "karpenter.sh/v1"


class Source(NamedTuple):
    kind: str
    api_version: str
    plural: str
    trim: Callable[[Object], Any]
    metadata_only: bool = False
    label_selector: str = ""
    field_selector: str = ""


def _keeping(**wanted: tuple[str, ...]) -> Callable[[Object], Object]:
    """Patches are worked out on trimmed objects, so a kept field stays whole and no section is invented."""

    def trim(obj: Object) -> Object:
        metadata = {key: value for key, value in obj["metadata"].items() if key != "managedFields"}
        kept = {"metadata": metadata}
        for section, names in wanted.items():
            if obj.get(section) is not None:
                kept[section] = {name: obj[section][name] for name in names if name in obj[section]}
        return kept

    return trim


def _storage_class(obj: Object) -> Object:
    return {"metadata": {"name": obj["metadata"]["name"]}, "provisioner": obj["provisioner"]}


NODE_CLAIMS = Source(
    "NodeClaim",
    KARPENTER_API,
    "nodeclaims",
    _keeping(
        spec=("taints", "startupTaints", "resources"),
        status=("providerID", "nodeName", "conditions", "capacity", "allocatable"),
    ),
)
NODE_POOLS = Source("NodePool", KARPENTER_API, "nodepools", _keeping(spec=("disruption",), status=("conditions",)))
NODES = Source(
    "Node",
    "v1",
    "nodes",
    _keeping(spec=("providerID", "taints"), status=("conditions", "capacity", "allocatable", "addresses")),
)
NODE_METADATA = NODES._replace(metadata_only=True)
PODS = Source("Pod", "v1", "pods", Pod.parse)
PDBS = Source(
    "PodDisruptionBudget",
    "policy/v1",
    "poddisruptionbudgets",
    _keeping(spec=("selector", "unhealthyPodEvictionPolicy"), status=("disruptionsAllowed",)),
)
LEADER_LEASES = Source(
    "Lease",
    "coordination.k8s.io/v1",
    "leases",
    _keeping(spec=("holderIdentity", "renewTime", "leaseDurationSeconds")),
    field_selector=f"metadata.name={keys.LEADER_LEASE}",
)
VOLUME_CLAIMS = Source(
    "PersistentVolumeClaim", "v1", "persistentvolumeclaims", _keeping(spec=("volumeName", "storageClassName"))
)
VOLUMES = Source("PersistentVolume", "v1", "persistentvolumes", _keeping(spec=("csi", "awsElasticBlockStore")))
STORAGE_CLASSES = Source("StorageClass", "storage.k8s.io/v1", "storageclasses", _storage_class)
CSI_NODES = Source("CSINode", "storage.k8s.io/v1", "csinodes", _keeping(spec=("drivers",)))


def _name_only(obj: Object) -> Object:
    return {"metadata": {"name": obj["metadata"]["name"]}}


def names_matching(source: Source, label_selector: str) -> Source:
    return source._replace(trim=_name_only, metadata_only=True, label_selector=label_selector)
