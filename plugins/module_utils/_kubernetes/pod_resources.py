"""What one pod requests, and is limited to, as the scheduler counts it."""

from __future__ import annotations

from . import conditions
from .objects import Object, field
from .quantities import ONE, Resources, largest, parse_all, total


def requests(pod: Object) -> Resources:
    return {**total([_effective(pod, "requests"), parse_all(pod["spec"].get("overhead"))]), "pods": ONE}


def limits(pod: Object) -> Resources:
    own = _effective(pod, "limits")
    # Overhead must not turn "no limit" into a small one.
    overhead = {name: amount for name, amount in parse_all(pod["spec"].get("overhead")).items() if own.get(name)}
    return {**total([own, overhead]), "pods": ONE}


def _effective(pod: Object, side: str) -> Resources:
    sidecars: Resources = {}
    peaks = []
    for container in pod["spec"].get("initContainers") or ():
        if container.get("restartPolicy") == "Always":
            sidecars = total([sidecars, _running(pod, container, side)])
        else:
            peaks.append(total([sidecars, _declared(container, side)]))
    steady = total([sidecars, *(_running(pod, container, side) for container in pod["spec"].get("containers") or ())])
    pod_level = {
        resource: amount
        for resource, amount in _declared(pod["spec"], side).items()
        if resource in ("cpu", "memory") or resource.startswith("hugepages-")
    }
    return {**largest([steady, *peaks]), **pod_level}


def _declared(holder: Object, side: str) -> Resources:
    return parse_all(field(holder, "resources", side))


def _running(pod: Object, container: Object, side: str) -> Resources:
    """During an in-place resize, a container holds the larger of its old and new requests."""
    declared = _declared(container, side)
    status = _status_of(pod, container) if side == "requests" else None
    if status is None or status.get("resources") is None:
        return declared
    held = [_declared(status, side), parse_all(status.get("allocatedResources"))]
    infeasible = conditions.read(pod, "PodResizePending").reason == "Infeasible"
    return largest(held if infeasible else [declared, *held])


def _status_of(pod: Object, container: Object) -> Object | None:
    for group in ("containerStatuses", "initContainerStatuses"):
        statuses: list[Object] = field(pod, "status", group) or []
        for status in statuses:
            if status["name"] == container["name"]:
                return status
    return None
