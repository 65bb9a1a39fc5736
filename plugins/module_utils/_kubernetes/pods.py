"""A pod, reduced to the few facts we use, so that a large cluster's pods fit in memory."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from .._common.clock import parse_time
from . import conditions, objects, pod_resources
from .objects import Object, field
from .quantities import Resources

_CRITICAL_CLASSES = ("system-cluster-critical", "system-node-critical")
_DEFAULT_GRACE_SECONDS = 30


class HostPort(NamedTuple):
    ip: str
    port: int
    protocol: str


class Controller(NamedTuple):
    """What makes a pod again. A ReplicaSet stands for its Deployment."""

    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"


@dataclass(slots=True)
class Pod:
    """Its mappings are shared with other pods, and must not be changed."""

    namespace: str
    name: str
    uid: str
    labels: dict[str, str]
    annotations: dict[str, str]
    finalizers: tuple[str, ...]
    node: str
    nominated_node: str
    terminal: bool
    ready: bool
    unready: bool
    # When it last turned Ready or unready, or else when it was created.
    readiness_since: datetime
    created: datetime
    controller: Controller | None
    runs_to_completion: bool
    daemon: bool
    stateful: bool
    mirror: bool
    critical: bool
    # The keys of the NoSchedule taints without a value that it tolerates. "" stands for every key.
    tolerated_keys: tuple[str, ...]
    start_time: datetime | None
    # When its grace period ends, once it is terminating.
    deletion_time: datetime | None
    # The grace that its deletion was given.
    deletion_grace_seconds: int | None
    grace_seconds: int
    requests: Resources
    limits: Resources
    host_ports: tuple[HostPort, ...]
    volume_claims: tuple[str, ...]

    @classmethod
    def parse(cls, pod: Object, kept_annotations: tuple[str, ...] = ()) -> Pod:
        spec, status = pod["spec"], pod.get("status") or {}
        owners = {(owner["apiVersion"], owner["kind"]) for owner in objects.owners(pod)}
        notes = objects.annotations_of(pod)
        readiness = conditions.read(pod, "Ready").status
        return cls(
            namespace=sys.intern(pod["metadata"]["namespace"]),
            name=objects.name(pod),
            uid=objects.uid(pod),
            labels=_shared(tuple(objects.labels(pod).items())),
            annotations=_shared(tuple((key, notes[key]) for key in kept_annotations if key in notes)),
            finalizers=tuple(objects.finalizers(pod)),
            node=sys.intern(spec.get("nodeName", "")),
            nominated_node=status.get("nominatedNodeName", ""),
            terminal=status.get("phase") in ("Succeeded", "Failed"),
            ready=readiness == conditions.TRUE,
            unready=readiness == conditions.FALSE,
            readiness_since=conditions.since(pod, "Ready"),
            created=objects.created(pod),
            controller=_controller(pod),
            runs_to_completion=spec.get("restartPolicy", "Always") != "Always",
            daemon=("apps/v1", "DaemonSet") in owners,
            stateful=("apps/v1", "StatefulSet") in owners,
            mirror=("v1", "Node") in owners,
            critical=spec.get("priorityClassName") in _CRITICAL_CLASSES,
            tolerated_keys=_tolerated_keys(spec),
            start_time=parse_time(status.get("startTime") or ""),
            deletion_time=objects.deleted(pod),
            deletion_grace_seconds=pod["metadata"].get("deletionGracePeriodSeconds"),
            grace_seconds=spec.get("terminationGracePeriodSeconds", _DEFAULT_GRACE_SECONDS),
            requests=_shared(tuple(pod_resources.requests(pod).items())),
            limits=_shared(tuple(pod_resources.limits(pod).items())),
            host_ports=_host_ports(spec),
            volume_claims=_volume_claims(pod),
        )

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def reference(self) -> Object:
        """Enough of the object to evict or delete this pod, and no later one of the same name."""
        return {"metadata": {"namespace": self.namespace, "name": self.name, "uid": self.uid}}

    @property
    def terminating(self) -> bool:
        return self.deletion_time is not None

    @property
    def active(self) -> bool:
        return not self.terminal and not self.terminating

    @property
    def reschedulable(self) -> bool:
        # A StatefulSet makes the replacement only once the old pod is gone, so it still needs a place.
        return (self.active or (self.stateful and self.terminating)) and not self.daemon and not self.mirror

    def tolerates(self, taint_key: str) -> bool:
        return "" in self.tolerated_keys or taint_key in self.tolerated_keys


@lru_cache(maxsize=4096)
def _shared(items: tuple[tuple[str, Any], ...]) -> dict[str, Any]:
    """One mapping for all the replicas of a workload."""
    return dict(items)


def _controller(pod: Object) -> Controller | None:
    owner = next((owner for owner in objects.owners(pod) if owner.get("controller")), None)
    if owner is None:
        return None
    namespace, template = pod["metadata"]["namespace"], objects.labels(pod).get("pod-template-hash")
    if owner["kind"] == "ReplicaSet" and owner["name"].endswith(f"-{template}"):
        return _shared_controller("Deployment", namespace, owner["name"].removesuffix(f"-{template}"))
    return _shared_controller(owner["kind"], namespace, owner["name"])


_shared_controller = lru_cache(maxsize=4096)(Controller)


def _tolerated_keys(spec: Object) -> tuple[str, ...]:
    return tuple(
        sys.intern(toleration.get("key", ""))
        for toleration in spec.get("tolerations") or ()
        if toleration.get("effect", "") in ("", "NoSchedule") and _takes_no_value(toleration)
    )


def _takes_no_value(toleration: Object) -> bool:
    operator = toleration.get("operator") or "Equal"
    return operator == "Exists" or (operator == "Equal" and not toleration.get("value"))


def _host_ports(spec: Object) -> tuple[HostPort, ...]:
    return tuple(
        HostPort(port.get("hostIP") or "0.0.0.0", port["hostPort"], port.get("protocol") or "TCP")
        for container in spec.get("containers") or ()
        for port in container.get("ports") or ()
        if port.get("hostPort")
    )


def _volume_claims(pod: Object) -> tuple[str, ...]:
    names = (
        f"{objects.name(pod)}-{volume['name']}"
        if "ephemeral" in volume
        else field(volume, "persistentVolumeClaim", "claimName")
        for volume in pod["spec"].get("volumes") or ()
    )
    return tuple(f"{pod['metadata']['namespace']}/{name}" for name in names if name)
