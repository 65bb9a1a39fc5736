"""Fleets that retirement and repair may take machines from."""

from ..sandbox import builders as b
from .world import World

DAY = 24 * 60
AFTER = {"replacement": "after"}
MONTHLY = {"name": "monthly", "older_than": "30d", **AFTER}
RETIRING = "nodeops.karpenter/retiring"
PAUSED = "nodeops.karpenter/paused"
FINALIZER = "karpenter.sh/termination"


def served(name, *conditions, days=40, **fields):
    """A running machine whose claim has the termination finalizer."""
    return b.running(name, *conditions, **{"age": days * DAY, "claim_finalizers": [FINALIZER], **fields})


def old_fleet(count, prefix="n", **fields):
    """The first is the oldest, and all are over 30 days old."""
    return [obj for index in range(count) for obj in served(f"{prefix}{index}", days=100 - index / 10, **fields)]


def ailing(name, type_="Ready", status="Unknown", minutes=20, **fields):
    """A machine whose Node has had a condition for so long."""
    conditions = {"Ready": b.condition("Ready"), type_: b.condition(type_, status, minutes_ago=minutes)}
    return served(name, status={"conditions": list(conditions.values())}, **fields)


def with_karpenter(*items):
    return World(b.karpenter_lease(seconds=10**9), *items)


def marked(world):
    """The machines that have either half of a retirement's mark, and are not leaving."""
    claims = [claim["metadata"] for claim in world.all("NodeClaim")]
    announced = {claim["name"] for claim in claims if RETIRING in claim.get("annotations", {})}
    return sorted((announced | set(world.tainted(RETIRING))) - set(world.deleting()))


def terminate(world, *names):
    """What whoever drains a machine does in the end."""
    for name in names:
        world.remove("NodeClaim", name)
        world.remove("Node", f"node-{name}")


def hashed(name, **fields):
    """A machine that Karpenter made, and so can be made to drift."""
    return served(name, claim_annotations=b.HASHED, **fields)


def drifting(world):
    claims = [claim["metadata"] for claim in world.all("NodeClaim")]
    return [claim["name"] for claim in claims if claim.get("annotations", {}).get(b.HASH, "1") != "1"]


def stages(world, **options):
    return {flight["node_claim"]: flight["stage"] for flight in world.result("retirement", **options)["in_flight"]}
