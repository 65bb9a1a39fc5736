"""Nodes, claims and pods of the size that real ones have."""

import hashlib

from ..sandbox import builders as b

PODS_A_NODE = 10
NODES_AN_APP = 10


def machines(count):
    """Claims whose Nodes have joined and are Ready: 30 labels and 25 images a Node."""
    return [b.pool("default", "10%"), *(obj for index in range(count) for obj in _machine(f"m{index:05d}"))]


def workloads(count):
    """Ten pods a node. Each app has a PDB, and one app in ten allows no disruption."""
    pdbs = [
        b.pdb(f"app-{app}", {"app": f"app-{app}"}, allowed=int(app % 10 > 0)) for app in range(count // NODES_AN_APP)
    ]
    return pdbs + [_pod(index, slot) for index in range(count) for slot in range(PODS_A_NODE)]


def _digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def _machine(name):
    shared = {f"karpenter.k8s.aws/instance-attribute-{index}": f"value-{index}" for index in range(13)}
    own = {f"node.example.com/feature-{index}": "true" for index in range(16)}
    requirements = [
        {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["m6i.xlarge", "m7i.xlarge"]}
    ]
    pressures = [
        b.condition(f"{kind}Pressure", "False", f"KubeletHasNo{kind}Pressure") for kind in ("Memory", "Disk", "PID")
    ]
    images = [
        {
            "names": [f"images.example.com/app-{i}@sha256:{_digest(str(i))}", f"images.example.com/app-{i}:v1.{i}"],
            "sizeBytes": 10**8,
        }
        for i in range(25)
    ]
    status = {
        "images": images,
        "conditions": [*pressures, b.condition("Ready", reason="KubeletReady")],
        "addresses": [{"type": "Hostname", "address": name}],
        "nodeInfo": {key: _digest(name + key)[:32] for key in ("machineID", "systemUUID", "bootID")},
    }
    return [
        b.claim(
            name, age=0, labels=shared, requirements=requirements, status={"capacity": b.SIZE, "allocatable": b.SIZE}
        ),
        b.node(name, labels={**shared, **own, "kubernetes.io/hostname": name}, status=status),
    ]


def _pod(index, slot):
    app = f"app-{index // NODES_AN_APP}"
    environment = [{"name": f"SETTING_{n}", "value": _digest(str(n))[:20]} for n in range(8)]
    return b.pod(
        f"{app}-{index}-{slot}",
        f"m{index:05d}",
        labels={"app": app, "pod-template-hash": _digest(app)[:10], "team": "platform"},
        owned_by="ReplicaSet",
        containers=[
            b.container(requests={"cpu": "250m", "memory": "512Mi"}, limits={"memory": "1Gi"}, env=environment)
        ],
    )
