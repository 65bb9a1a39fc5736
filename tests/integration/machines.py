"""What the tests of launch, termination and the machines role share."""

from ..sandbox import builders as b
from ..sandbox import rack as racks
from .accounts import token_with

FINALIZER = "karpenter.sh/termination"
POOL = {"node_pools": [racks.POOL]}


def hold_only(monkeypatch, cluster, *overlays):
    """From now on, what goes through the proxy has exactly the base RBAC and these overlays."""
    monkeypatch.setenv("K8S_AUTH_API_KEY", token_with(cluster, *overlays))


def uid_of(cluster, claim):
    return cluster.get("NodeClaim", claim)["metadata"]["uid"]


def provider_ids(cluster):
    return {obj["metadata"]["name"]: obj.get("status", {}).get("providerID") for obj in cluster.list("NodeClaim")}


def force_remove(cluster, claim):
    cluster.patch("NodeClaim", claim, {"metadata": {"finalizers": None}})
    if cluster.get("NodeClaim", claim):
        cluster.delete("NodeClaim", claim)


def serving(name, **fields):
    """An initialized machine of the rack's pool, whose Node is node-<name>."""
    return b.running(
        name,
        pool=racks.POOL,
        node_class=racks.NODE_CLASS,
        finalizers=[FINALIZER],
        claim_finalizers=[FINALIZER],
        **fields,
    )
