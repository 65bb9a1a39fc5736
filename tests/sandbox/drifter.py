"""A small stand-in for Karpenter's drift: it replaces a claim whose hash differs from its pool's, and drains it."""

from itertools import count

from ..looks import annotations, labels, taint_keys
from . import builders as b
from .cluster import path_of

FINALIZER = "karpenter.sh/termination"


def machine(name, pool="web", age=60, **own_labels):
    return b.running(
        name,
        pool=pool,
        age=age,
        labels={"kubernetes.io/hostname": name, **own_labels},
        claim_annotations=b.HASHED,
        claim_finalizers=[FINALIZER],
    )


class Drifter:
    def __init__(self, cluster):
        self.has_room = True
        self.new_labels = {}
        self._cluster = cluster
        self._numbers = count(1)
        cluster.create(b.karpenter_lease(seconds=10**6))

    def act(self):
        for claim in self._cluster.list("NodeClaim"):
            name = claim["metadata"]["name"]
            node = self._cluster.get("Node", f"node-{name}")
            if "deletionTimestamp" in claim["metadata"]:
                self._drain(name)
            elif annotations(claim)[b.HASH] != b.HASHED[b.HASH] and b.DO_NOT_DISRUPT not in annotations(node):
                self._replace(name, node)

    def _replace(self, name, node):
        if not self.has_room:
            event = b.event("NodeClaim", name, "DisruptionBlocked", "all available instance types exceed limits", 0)
            if self._cluster.get("Event", event["metadata"]["name"]) is None:
                self._cluster.create(event)
        elif b.DISRUPTED not in taint_keys(node):
            self._cluster.patch("Node", f"node-{name}", {"spec": {"taints": [b.taint(b.DISRUPTED)]}})
            self._cluster.create(machine(f"new-{next(self._numbers)}", labels(node)[b.POOL], 0, **self.new_labels))
        else:
            self._cluster.delete("NodeClaim", name)

    def _drain(self, name):
        pods = [pod["metadata"] for pod in self._cluster.list("Pod") if pod["spec"].get("nodeName") == f"node-{name}"]
        for pod in pods:
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["name"]}}
            self._cluster.call("POST", path_of("Pod", pod["name"], pod["namespace"]) + "/eviction", eviction)
        if not pods:
            self._cluster.delete("Node", f"node-{name}")
            self._cluster.patch("NodeClaim", name, {"metadata": {"finalizers": None}})
