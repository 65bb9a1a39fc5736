"""Our answers beside those of programs that we did not write."""

import random
import re

from kubernetes.utils.quantity import parse_quantity

from ..sandbox import builders as b
from ..sandbox.cluster import path_of
from .state import by_name


def random_pod(rng, name, on):
    def container(prefix, number, **fields):
        cpu, memory = rng.choice([1, 33, 250, 1500]), rng.choice(["100M", "129Mi", "1.5Gi", "123456789", "1e6"])
        requests = rng.choice(
            [None, {"cpu": f"{cpu}m"}, {"cpu": f"{cpu}m", "memory": memory, "ephemeral-storage": "1G"}]
        )
        limits = rng.choice([None, {"cpu": f"{cpu * 2}m"}, {"memory": "2Gi", "nvidia.com/gpu": "1"}])
        return b.container(f"{prefix}{number}", requests, limits, **fields)

    return b.pod(
        name,
        on,
        containers=[container("c", n) for n in range(rng.randint(1, 3))],
        initContainers=[
            container("i", n, **rng.choice([{}, {"restartPolicy": "Always"}])) for n in range(rng.randint(0, 3))
        ],
        phase=rng.choice(["Running", "Running", "Running", "Pending", "Succeeded"]),
        **rng.choice([{}, {"runtimeClassName": "heavy"}]),
    )


def test_totals_agree_with_kubectl_describe_node(cluster, module):
    overhead = {"podFixed": {"cpu": "120m", "memory": "64Mi"}}
    cluster.create({"kind": "RuntimeClass", "metadata": {"name": "heavy"}, "handler": "heavy", "overhead": overhead})
    rng, size = random.Random(1), {**b.SIZE, "nvidia.com/gpu": "64", "ephemeral-storage": "100G"}
    pods = [random_pod(rng, f"p{number}", f"n{number % 6}") for number in range(48)]
    cluster.create(b.fleet(6, status={"capacity": size, "allocatable": size}), pods)
    nodes = module("node_info", fields="pod_requests, pod_limits")["nodes"]
    assert len(nodes) == 6
    for node in nodes:
        table = cluster.kubectl("describe", "node", node["name"]).stdout.split("Allocated resources:")[1]
        for resource in ("cpu", "memory", "ephemeral-storage", "nvidia.com/gpu"):
            theirs = re.search(rf"^\s+{resource}\s+(\S+)(?: \(\d+%\))?\s+(\S+)", table, re.MULTILINE).groups()
            ours = [node[side].get(resource, "0") for side in ("pod_requests", "pod_limits")]
            assert list(map(parse_quantity, ours)) == list(map(parse_quantity, theirs)), (node["name"], resource)


def expression(operator, *values):
    return {"matchExpressions": [{"key": "app", "operator": operator, **({"values": list(values)} if values else {})}]}


APP = {"app": "db"}
ALWAYS = {"unhealthyPodEvictionPolicy": "AlwaysAllow"}
# Each is a pod's fields, and its PDBs.
AGREED = {
    "no-pdb": ({}, []),
    "none-allowed": ({}, [{}]),
    "one-allowed": ({}, [{"allowed": 1}]),
    "other-app": ({}, [{"selector": {"app": "web"}}]),
    "null-selector": ({}, [{"selector": None}]),
    "empty-selector": ({}, [{"selector": {}}]),
    "in": ({}, [{"selector": expression("In", "db", "web")}]),
    "not-in": ({}, [{"selector": expression("NotIn", "db")}]),
    "not-in-unlabelled": ({"labels": None}, [{"selector": expression("NotIn", "db")}]),
    "exists": ({}, [{"selector": expression("Exists")}]),
    "does-not-exist": ({}, [{"selector": expression("DoesNotExist")}]),
    "two-pdbs": ({}, [{"allowed": 1}, {"allowed": 1}]),
    "finished": ({"phase": "Succeeded"}, [{}]),
    "terminating": ({"deleting": True}, [{}]),
    "daemon": ({"owned_by": "DaemonSet"}, [{}]),
    "unready-always-allowed": ({"ready": "False"}, [ALWAYS]),
    "ready-always-allowed": ({}, [ALWAYS]),
    "unready-app-unhealthy": ({"ready": "False"}, [{"status": {"currentHealthy": 0}}]),
}
# Here we follow Karpenter, which differs from the eviction API.
DIFFERENT = {
    "pending": ({"phase": "Pending"}, [{}]),
    "mirror": ({"owned_by": "Node"}, [{}]),
    "tolerating": ({"tolerations": [{"operator": "Exists"}]}, [{}]),
    "unready-app-healthy": ({"ready": "False"}, [{}]),
    "unknown-always-allowed": ({"ready": "Unknown"}, [ALWAYS]),
    "stale-status": ({}, [{"allowed": 1, "status": {"observedGeneration": 0}}]),
}


def test_pdb_verdicts_agree_with_a_dry_run_eviction(cluster, module):
    cases = AGREED | DIFFERENT
    cluster.create([{"kind": "Namespace", "metadata": {"name": name}} for name in cases])
    for name, (pod, pdbs) in cases.items():
        budgets = [b.pdb(f"pdb{n}", namespace=name, **{"selector": APP, **pdb}) for n, pdb in enumerate(pdbs)]
        cluster.create(b.running(name), b.pod("p", name, namespace=name, **{"labels": APP, **pod}), budgets)
    ours = by_name(module("node_info", fields="disruptable")["nodes"], "disruptable")

    def evictable(name):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "p", "namespace": name}}
        return cluster.call("POST", path_of("Pod", "p", name) + "/eviction?dryRun=All", eviction)[0] < 300

    assert {name for name in cases if ours[f"node-{name}"] != evictable(name)} == DIFFERENT.keys()
    assert {ours[f"node-{name}"] for name in AGREED} == {True, False}
