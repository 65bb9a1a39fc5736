"""The lists that Karpenter's rules are read from."""

from __future__ import annotations

from functools import partial

from .._kubernetes.objects import Object
from .._kubernetes.pods import Pod
from .._kubernetes.sources import Source, keeping
from . import keys

KARPENTER_API = "karpenter.sh/v1"
# Events about objects that have no namespace are kept in this one.
EVENT_NAMESPACE = "default"

NODE_CLAIMS = Source(
    "NodeClaim",
    KARPENTER_API,
    "nodeclaims",
    keeping(
        spec=(
            "taints",
            "startupTaints",
            "resources",
            "nodeClassRef",
            "terminationGracePeriod",
            "expireAfter",
        ),
        status=("providerID", "nodeName", "conditions", "capacity", "allocatable"),
    ),
)
# A claim's requirements can name hundreds of instance types, and only a launch needs them.
CLAIM_REQUIREMENTS = NODE_CLAIMS._replace(trim=keeping(spec=("requirements",)))
NODE_POOLS = Source(
    "NodePool",
    KARPENTER_API,
    "nodepools",
    keeping(spec=("disruption", "template", "replicas", "limits"), status=("conditions", "nodes", "resources")),
)
LEADER_LEASES = Source(
    "Lease",
    "coordination.k8s.io/v1",
    "leases",
    keeping(spec=("holderIdentity", "renewTime", "leaseDurationSeconds")),
    field_selector=f"metadata.name={keys.LEADER_LEASE}",
)
PODS = Source("Pod", "v1", "pods", partial(Pod.parse, kept_annotations=(keys.DO_NOT_DISRUPT_ANNOTATION,)))


def pods_on(node_name: str, *, cached: bool) -> Source:
    return PODS._replace(field_selector=f"spec.nodeName={node_name}", paged=False, cached=cached)


def unscheduled_pods(*, cached: bool) -> Source:
    return PODS._replace(field_selector="spec.nodeName=", paged=not cached, cached=cached)


def _event(event: Object) -> Object:
    last_seen = (event.get("series") or {}).get("lastObservedTime") or event.get("lastTimestamp")
    return {
        "kind": event["involvedObject"].get("kind", ""),
        "name": event["involvedObject"].get("name", ""),
        "reason": event.get("reason", ""),
        "message": event.get("message", ""),
        "time": last_seen or event.get("eventTime") or event["metadata"]["creationTimestamp"],
    }


EVENTS = Source("Event", "v1", "events", _event, field_selector="source=karpenter", namespace=EVENT_NAMESPACE)
