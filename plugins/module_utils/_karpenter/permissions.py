"""What each job asks of the API server, and the manifests that grant it."""

from __future__ import annotations

from typing import NamedTuple

from .._ledger import history, ledger, store
from . import keys, sources

# The jobs. Each but the first is granted by the overlay of its name, or by the base.
READING = "reading"
PASS = "pass"
TERMINATION = "termination"
SCALING = "scaling"
MAINTENANCE = "maintenance"
PAUSE = "pause"
VERDICTS = "verdicts"

_OVERLAY_OF = {
    TERMINATION: TERMINATION,
    SCALING: TERMINATION,
    MAINTENANCE: MAINTENANCE,
    PAUSE: PAUSE,
    VERDICTS: VERDICTS,
}
_KARPENTER = "karpenter.sh"


class Permission(NamedTuple):
    jobs: tuple[str, ...]
    verb: str
    group: str
    resource: str
    namespace: str = ""
    name: str = ""

    @property
    def manifests(self) -> list[str]:
        return [
            f"deploy/kubernetes/{folder}" for folder in dict.fromkeys(_OVERLAY_OF.get(job, "rbac") for job in self.jobs)
        ]

    def __str__(self) -> str:
        resource = f"{self.resource}.{self.group}" if self.group else self.resource
        return " ".join(filter(None, (self.verb, resource, self.name, self.namespace and f"in {self.namespace}")))


ALL = (
    *(Permission((READING,), "list", _KARPENTER, plural) for plural in ("nodeclaims", "nodepools")),
    *(
        Permission((READING,), "list", "", plural)
        for plural in ("nodes", "pods", "persistentvolumeclaims", "persistentvolumes")
    ),
    *(Permission((READING,), "list", "apps", plural) for plural in ("deployments", "replicasets", "statefulsets")),
    Permission((READING,), "list", "policy", "poddisruptionbudgets"),
    Permission((READING,), "list", "coordination.k8s.io", "leases", name=keys.LEADER_LEASE),
    Permission((READING,), "list", "", "events", sources.EVENT_NAMESPACE),
    *(Permission((READING,), "list", "", "configmaps", store.NAMESPACE, name) for name in (ledger.NAME, history.NAME)),
    *(
        Permission((PASS,), verb, "", "configmaps", store.NAMESPACE, name)
        for name in (ledger.NAME, history.NAME)
        for verb in ("get", "create", "patch")
    ),
    *(Permission((PASS,), verb, _KARPENTER, "nodeclaims") for verb in ("get", "patch", "delete")),
    *(Permission((PASS,), "patch", _KARPENTER, f"{plural}/status") for plural in ("nodeclaims", "nodepools")),
    Permission((PASS,), "get", _KARPENTER, "nodepools"),
    *(Permission((PASS,), verb, "", "nodes") for verb in ("get", "patch")),
    Permission((PASS,), "create", "", "events", sources.EVENT_NAMESPACE),
    Permission((TERMINATION, MAINTENANCE), "create", "", "pods/eviction"),
    *(Permission((TERMINATION,), "delete", "", plural) for plural in ("pods", "nodes")),
    Permission((TERMINATION, MAINTENANCE, VERDICTS), "list", "storage.k8s.io", "volumeattachments"),
    Permission((SCALING,), "create", _KARPENTER, "nodeclaims"),
    Permission((MAINTENANCE,), "list", "coordination.k8s.io", "leases", "kube-node-lease"),
    Permission((PAUSE,), "patch", _KARPENTER, "nodepools"),
)


def manifests_for(verb: str, resource: str, namespace: str) -> list[str]:
    alike = [one for one in ALL if (one.verb, one.resource) == (verb, resource)]
    exact = [one for one in alike if one.namespace == namespace]
    return next((one.manifests for one in exact or alike), [])
