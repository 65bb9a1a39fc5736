"""Fleets as the status playbook's files are given them."""

import json

from ansible_collections.nodeops.karpenter.plugins.module_utils._report.fleet import views
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.retirement import rules
from ansible_collections.nodeops.karpenter.plugins.plugin_utils import _fleet_page

from ..sandbox import builders as b
from ..unit.world import World

SERVER = "https://api.prod.example.com"
CONTEXT = "prod-eu-west-1"
HOSTILE = "=1+1;@x | `a` [b](c) </script><img src=x onerror=alert(1)> {{ 6 * 7 }}\n\x1b[2J"
DAY = 24 * 60
RULES = [
    {
        "name": "monthly",
        "node_pools": ["db"],
        "older_than": "30d",
        "min_nodes": 3,
        "replacement": "after",
        "window": {"schedule": "0 2 * * sat,sun", "duration": "6h"},
    }
]


def read(*objects, cluster="", **options):
    info = World(*objects).result("node_info", **views.EVERY_NODE, **options)
    assert not info.get("failed")
    return views.whole({"server": SERVER, "context": CONTEXT, **info}, cluster, options)


def page_of(fleet, retirement_rules=None):
    return _fleet_page.render(fleet, rules.parse("retirement_rules", retirement_rules))


def drifted(reason="AMIDrift"):
    return b.condition("Drifted", reason=reason, minutes_ago=66 * 60)


def paused(reason):
    return {"nodeops.karpenter/paused": json.dumps({"reason": reason, "until": b.ago(-6 * 60)})}


def hostile():
    """It has the text in a pause, a verdict, a drift and an Event."""
    return [
        b.pool(annotations=paused(HOSTILE)),
        b.claim("new", b.condition("Registered", "Unknown", "Waiting", message=HOSTILE)),
        b.running("old", drifted(HOSTILE)),
        b.event("Node", "node-old", "Unconsolidatable", HOSTILE),
    ]


def showcase():
    """A made-up production cluster on a weekday, in the middle of a change of image."""
    healthy = [b.condition("NodeRegistrationHealthy")]
    office_hours = {"nodes": "0", "reasons": ["Drifted"], "schedule": "0 8 * * mon-fri", "duration": "12h"}
    nights = {"nodes": "0", "schedule": "0 22 * * *", "duration": "6h"}
    idle = b.condition("Consolidatable", minutes_ago=9)
    postgres = {"app": "postgres"}
    return [
        b.karpenter_lease(),
        b.pool("web", "10%", office_hours, conditions=healthy),
        b.pool("batch", "30%", nights, conditions=healthy),
        b.pool("db", "1", conditions=healthy, disruption={"consolidateAfter": "Never"}),
        b.pool("gpu", "1", conditions=healthy, annotations=paused("Training run for the spring release")),
        *(_busy(f"web-{n:02}", "web", (3 + n) * DAY, drifted()) for n in range(12)),
        *(_busy(f"web-{n:02}", "web", (n - 11) * 140) for n in range(12, 30)),
        *(_busy(f"batch-{n:02}", "batch", 25 + n * 45) for n in range(14)),
        *(_busy(f"batch-{n:02}", "batch", n * 50, idle) for n in range(14, 18)),
        *(_busy(f"db-{n}", "db", (34 + n) * DAY, labels=postgres) for n in range(3)),
        *(_busy(f"db-{n}", "db", (15 + n) * DAY) for n in range(3, 5)),
        *(_busy(f"gpu-{n}", "gpu", (8 + n) * DAY) for n in range(5)),
        b.pdb("postgres", postgres),
        b.running(
            "batch-18", pool="batch", age=600, claim_deleting=True, claim_finalizers=["karpenter.sh/termination"]
        ),
        b.volume_attachment("csi-7f3a9c", "batch-18", "scratch"),
        b.overdue("gpu-5", minutes=4, pool="gpu", age=4),
        b.event("Node", "node-db-0", "DisruptionBlocked", "Pdb prevents pod evictions", minutes_ago=3),
    ]


def _busy(name, pool, age, *conditions, **pod_fields):
    machine = {"node.kubernetes.io/instance-type": "m7i.xlarge", "topology.kubernetes.io/zone": "eu-west-1a"}
    containers = [b.container(requests={"cpu": "2500m", "memory": "9Gi"})]
    return [
        *b.running(
            name, *conditions, pool=pool, age=age, labels=machine, claim_finalizers=["karpenter.sh/termination"]
        ),
        b.pod(f"app-{name}", name, owned_by="ReplicaSet", containers=containers, **pod_fields),
    ]
