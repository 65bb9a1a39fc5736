"""The volumes on a node: how many each CSI driver has, and which must detach before the machine goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from .._common.grouping import grouped
from .._engine.snapshot import Snapshot
from .._kubernetes import objects, sources
from .._kubernetes.objects import Object, field
from .._kubernetes.pods import Pod

_EBS = "ebs.csi.aws.com"
_IN_TREE_DRIVERS = {
    "kubernetes.io/aws-ebs": _EBS,
    "kubernetes.io/azure-disk": "disk.csi.azure.com",
    "kubernetes.io/azure-file": "file.csi.azure.com",
    "kubernetes.io/cinder": "cinder.csi.openstack.org",
    "kubernetes.io/gce-pd": "pd.csi.storage.gke.io",
    "kubernetes.io/portworx-volume": "pxd.portworx.com",
    "kubernetes.io/vsphere-volume": "csi.vsphere.vmware.com",
}


class Attachment(NamedTuple):
    name: str
    volume: str
    claim: str

    def __str__(self) -> str:
        return f"PersistentVolume {self.volume}" + (f" (claim {self.claim})" if self.claim else "")

    @property
    def objects(self) -> list[str]:
        claim = [f"PersistentVolumeClaim/{self.claim}"] if self.claim else []
        return [f"VolumeAttachment/{self.name}", f"PersistentVolume/{self.volume}", *claim]


class Storage:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.claims_missing_their_volume: set[str] = set()

    def usage(self, node_name: str, pods: Iterable[Pod]) -> dict[str, Object]:
        """For each driver, the volumes `used` and the `limit`, which is None where there is none."""
        used = Counter(map(self._driver, {claim for pod in pods for claim in pod.volume_claims}))
        limits = {
            driver["name"]: driver["allocatable"].get("count", 0)
            for driver in field(self._csi_nodes.get(node_name, {}), "spec", "drivers") or ()
            if driver.get("allocatable") is not None
        }
        return {name: {"used": used[name], "limit": limits.get(name)} for name in sorted({*used, *limits} - {""})}

    def attachments(self, node_name: str, staying: Iterable[Pod]) -> list[Attachment]:
        """Those that will detach. The volumes of the pods that stay never do."""
        attached = {
            volume: objects.name(attachment)
            for attachment in self._attachments.get(node_name, [])
            if (volume := field(attachment, "spec", "source", "persistentVolumeName"))
        }
        kept = {claim for pod in staying for claim in pod.volume_claims}
        found = [Attachment(name, volume, self._claims_by_volume.get(volume, "")) for volume, name in attached.items()]
        return [attachment for attachment in found if attachment.claim not in kept]

    def tied_to(self, names: set[str], pod: Pod) -> str | None:
        """A volume claim of this pod whose data would go with the node that has these names."""
        for key in pod.volume_claims:
            claim = self._claims.get(key)
            # An ephemeral volume goes with its pod in any case.
            if claim is None or any(owner["kind"] == "Pod" for owner in objects.owners(claim)):
                continue
            if _is_local(self._volumes.get(field(claim, "spec", "volumeName"), {}), names):
                return key
        return None

    def _driver(self, claim_key: str) -> str:
        spec = self._claims.get(claim_key, {}).get("spec") or {}
        if not spec.get("volumeName"):
            provisioner: str = self._classes.get(spec.get("storageClassName", ""), {}).get("provisioner", "")
            return _IN_TREE_DRIVERS.get(provisioner, provisioner)
        volume = self._volumes.get(spec["volumeName"])
        if volume is None:
            self.claims_missing_their_volume.add(claim_key)
            return ""
        return field(volume, "spec", "csi", "driver") or (_EBS if field(volume, "spec", "awsElasticBlockStore") else "")

    @cached_property
    def _attachments(self) -> dict[str, list[Object]]:
        return grouped(self._snapshot.read(sources.VOLUME_ATTACHMENTS), lambda item: item["spec"]["nodeName"])

    @cached_property
    def _claims(self) -> dict[str, Object]:
        return {objects.namespaced_name(claim): claim for claim in self._snapshot.read(sources.VOLUME_CLAIMS)}

    @cached_property
    def _claims_by_volume(self) -> dict[str, str]:
        return {field(claim, "spec", "volumeName"): key for key, claim in self._claims.items()}

    @cached_property
    def _volumes(self) -> dict[str, Object]:
        return self._by_name(sources.VOLUMES)

    @cached_property
    def _classes(self) -> dict[str, Object]:
        return self._by_name(sources.STORAGE_CLASSES)

    @cached_property
    def _csi_nodes(self) -> dict[str, Object]:
        return self._by_name(sources.CSI_NODES)

    def _by_name(self, source: sources.Source) -> dict[str, Object]:
        return {objects.name(item): item for item in self._snapshot.read(source)}


def _is_local(volume: Object, names: set[str]) -> bool:
    """Drivers name the node under keys of their own, so only the values are looked at."""
    terms = field(volume, "spec", "nodeAffinity", "required", "nodeSelectorTerms")
    if field(volume, "spec", "hostPath") or field(volume, "spec", "local"):
        return True
    return bool(terms) and all(
        any(
            needed["operator"] == "In" and set(needed["values"]) <= names
            for needed in (*term.get("matchExpressions", ()), *term.get("matchFields", ()))
        )
        for term in terms
    )
