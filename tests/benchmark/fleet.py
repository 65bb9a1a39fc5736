"""Nodes, claims and pods of the size that real ones have."""

import hashlib
import uuid

from ..sandbox import builders as b

NODES_AN_APP = 10


def machines(count, annotations=None, **pool_spec):
    """Claims whose Nodes have joined and are Ready: 30 labels and 25 images a Node."""
    pool = b.pool("default", "10%", annotations=annotations, **pool_spec)
    return [pool, *(obj for index in range(count) for obj in _machine(name_of(index), annotations))]


def name_of(index):
    return f"m{index:05d}"


def add_pods(cluster, count, pods_a_node, *, admitted=False):
    """Each app is a Deployment with a PDB, and one app in ten allows no disruption."""
    apps = range(count // NODES_AN_APP)
    cluster.create([b.pdb(f"app-{app}", {"app": f"app-{app}"}, allowed=1 if app % 10 else 0) for app in apps])
    cluster.create([b.deployment(f"app-{app}", NODES_AN_APP * pods_a_node) for app in apps])
    if admitted:
        cluster.create([pod(index, slot) for index in range(count) for slot in range(pods_a_node)])
        return
    # One goes through the server, for its defaults and managed fields. The rest are stored as copies, which is faster.
    # They are stored as JSON, which the server is slower to read than its own encoding.
    cluster.create(pod(0, 0))
    (model,) = cluster.list("Pod")
    places = ((index, slot) for index in range(count) for slot in range(pods_a_node) if index or slot)
    cluster.store_pods(_copy_of(model, pod(index, slot)) for index, slot in places)


def _copy_of(model, wanted):
    own = {key: wanted["metadata"][key] for key in ("name", "labels", "ownerReferences")} | {"uid": str(uuid.uuid4())}
    metadata = {key: value for key, value in model["metadata"].items() if key != "resourceVersion"} | own
    spec = model["spec"] | {"nodeName": wanted["spec"]["nodeName"]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": model["status"]}


def _digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def _machine(name, annotations):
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
            name,
            age=0,
            finalizers=["karpenter.sh/termination"],
            labels=shared,
            annotations=annotations,
            requirements=requirements,
            status={"capacity": b.SIZE, "allocatable": b.SIZE},
        ),
        b.node(name, labels={**shared, **own, "kubernetes.io/hostname": name}, status=status),
    ]


def pod(index, slot):
    app = f"app-{index // NODES_AN_APP}"
    environment = [{"name": f"SETTING_{n}", "value": _digest(str(n))[:20]} for n in range(8)]
    container = b.container(requests={"cpu": "250m", "memory": "512Mi"}, limits={"memory": "1Gi"}, env=environment)
    return b.replica(app, f"{index}-{slot}", name_of(index), containers=[container])
