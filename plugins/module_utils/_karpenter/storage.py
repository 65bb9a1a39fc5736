"""The volumes on a node: how many each CSI driver has, and which must detach before the machine goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from .._common.grouping import grouped
from .._engine.snapshot import Snapshot
from .._kubernetes import objects, sources
from .._kubernetes.objects import Object, field
from .._kubernetes.pods import Pod
from . import pod_rules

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

    def awaited_attachments(self, node_name: str, pods: Iterable[Pod]) -> list[str]:
        """The VolumeAttachments that will detach. Those of pods that a drain leaves behind never do."""
        attachments = self._attachments.get(node_name, [])
        if not attachments:
            return []
        staying = (pod for pod in pods if not pod_rules.is_drainable(pod, self._snapshot.now))
        kept = {
            field(self._claims.get(claim, {}), "spec", "volumeName") for pod in staying for claim in pod.volume_claims
        }
        return [
            objects.name(attachment)
            for attachment in attachments
            if (volume := field(attachment, "spec", "source", "persistentVolumeName")) and volume not in kept
        ]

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
