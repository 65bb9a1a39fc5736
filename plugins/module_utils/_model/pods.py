"""A pod, reduced to the few facts we use, so that a large cluster's pods fit in memory."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from .._common.clock import parse_duration, parse_time
from . import conditions, keys, objects, pod_resources
from .objects import Object, field
from .quantities import Resources


class HostPort(NamedTuple):
    ip: str
    port: int
    protocol: str


@dataclass(slots=True)
class Pod:
    namespace: str
    name: str
    labels: dict[str, str]
    node: str
    nominated_node: str
    terminal: bool
    terminating: bool
    unready: bool
    daemon: bool
    stateful: bool
    mirror: bool
    tolerates_disruption: bool
    do_not_disrupt: str
    start_time: str
    requests: Resources
    limits: Resources
    host_ports: tuple[HostPort, ...]
    volume_claims: tuple[str, ...]

    @classmethod
    def parse(cls, pod: Object) -> Pod:
        spec, status = pod["spec"], pod.get("status") or {}
        owners = {(owner["apiVersion"], owner["kind"]) for owner in objects.owners(pod)}
        return cls(
            namespace=pod["metadata"]["namespace"],
            name=objects.name(pod),
            labels=objects.labels(pod),
            node=spec.get("nodeName", ""),
            nominated_node=status.get("nominatedNodeName", ""),
            terminal=status.get("phase") in ("Succeeded", "Failed"),
            terminating=objects.is_deleting(pod),
            unready=conditions.read(pod, keys.READY).status == conditions.FALSE,
            daemon=("apps/v1", "DaemonSet") in owners,
            stateful=("apps/v1", "StatefulSet") in owners,
            mirror=("v1", "Node") in owners,
            tolerates_disruption=any(map(_tolerates_disruption, spec.get("tolerations") or ())),
            do_not_disrupt=objects.annotations_of(pod).get(keys.DO_NOT_DISRUPT_ANNOTATION, ""),
            start_time=status.get("startTime") or "",
            requests=pod_resources.requests(pod),
            limits=pod_resources.limits(pod),
            host_ports=_host_ports(spec),
            volume_claims=_volume_claims(pod),
        )

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def active(self) -> bool:
        return not self.terminal and not self.terminating

    @property
    def reschedulable(self) -> bool:
        # A StatefulSet makes the replacement only once the old pod is gone, so it still needs a place.
        return (self.active or (self.stateful and self.terminating)) and not self.daemon and not self.mirror

    def protection_left(self, now: datetime) -> timedelta | None:
        """How long do-not-disrupt still holds: timedelta.max if it has no end, None if it does not hold."""
        if not self.active or not self.do_not_disrupt:
            return None
        if self.do_not_disrupt == "true":
            return timedelta.max
        duration = parse_duration(self.do_not_disrupt)
        if duration is None or duration <= timedelta(0):
            return None
        if not self.start_time:
            return timedelta.max
        left = duration - (now - parse_time(self.start_time))
        return left if left > timedelta(0) else None

    def is_evictable(self, now: datetime) -> bool:
        return self.active and not self.mirror and not self.tolerates_disruption and self.protection_left(now) is None


def _tolerates_disruption(toleration: Object) -> bool:
    operator = toleration.get("operator") or "Equal"
    return (
        toleration.get("effect", "") in ("", "NoSchedule")
        and toleration.get("key", "") in ("", keys.DISRUPTED_TAINT)
        and (operator == "Exists" or (operator == "Equal" and not toleration.get("value")))
    )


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
