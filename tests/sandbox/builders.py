"""Objects for unit tests, the real server, the demo and the benchmark alike."""

import hashlib
import json
from datetime import datetime, timedelta, timezone

POOL = "karpenter.sh/nodepool"
CAPACITY_TYPE = "karpenter.sh/capacity-type"
REGISTERED = "karpenter.sh/registered"
INITIALIZED = "karpenter.sh/initialized"
DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"
DISRUPTED = "karpenter.sh/disrupted"
HASH = "karpenter.sh/nodepool-hash"
HASHED = {HASH: "1", "karpenter.sh/nodepool-hash-version": "v3"}
MARK = "nodeops.karpenter/tainted"
LEDGER = "nodeops-karpenter"
UNREGISTERED = {"key": "karpenter.sh/unregistered", "effect": "NoExecute"}
NODE_CLASS = {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}
SIZE = {"cpu": "4", "memory": "16Gi", "pods": "110"}


class JustNow(str):
    """The creationTimestamp of an object built with age=0. A sandbox leaves it to the server to set."""


def now():
    """Unit tests replace this with a fixed moment."""
    return datetime.now(timezone.utc)


def ago(minutes=0.0):
    return (now() - timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


def provider_id(name):
    return f"aws:///eu-west-1a/i-{name}"


def taint(key, effect="NoSchedule", **fields):
    return {"key": key, "effect": effect, **fields}


def condition(type_, status="True", reason=None, minutes_ago=1.0, message="", **fields):
    reason = type_ if reason is None else reason
    return {
        "type": type_,
        "status": status,
        "reason": reason,
        "message": message,
        "lastTransitionTime": ago(minutes_ago),
        **fields,
    }


def _present(**fields):
    return {key: value for key, value in fields.items() if value}


def _object(api_version, kind, name, *, deleting=False, age=60, metadata=None, **sections):
    identity = {
        "name": name,
        "uid": f"uid-{name}",
        "resourceVersion": "1",
        "generation": 1,
        "creationTimestamp": ago(age) if age else JustNow(ago()),
    }
    extra = _present(**(metadata or {}), deletionTimestamp=deleting and ago())
    return {"apiVersion": api_version, "kind": kind, "metadata": identity | extra, **sections}


def owner(kind, name, uid=None, api_version="karpenter.sh/v1"):
    return {"apiVersion": api_version, "kind": kind, "name": name, "uid": uid or f"uid-{name}"}


def claim(
    name,
    *conditions,
    pool="default",
    node_class=NODE_CLASS,
    launched=True,
    labels=None,
    annotations=None,
    owners=(),
    finalizers=(),
    status=None,
    deleting=False,
    age=60,
    **spec,
):
    """A NodeClaim. If launched, it has the provider ID that node(name) has."""
    launch = [condition("Launched", minutes_ago=age)] if launched else []
    status = _present(providerID=launched and provider_id(name), conditions=[*launch, *conditions]) | (status or {})
    labels = _present(**{POOL: pool, CAPACITY_TYPE: launched and "spot"}) | (labels or {})
    metadata = {
        "labels": labels,
        "annotations": annotations,
        "ownerReferences": list(owners),
        "finalizers": list(finalizers),
    }
    spec = {"nodeClassRef": node_class, "requirements": [], **spec}
    return _object(
        "karpenter.sh/v1",
        "NodeClaim",
        name,
        deleting=deleting,
        age=age,
        metadata=metadata,
        spec=spec,
        **_present(status=status),
    )


def overdue(name, minutes=20, status="Unknown", reason="NodeNotFound", **fields):
    """A claim that has been waiting to register for so long."""
    return claim(name, condition("Registered", status, reason, minutes), **fields)


def node(
    of,
    *,
    name=None,
    taints=(UNREGISTERED,),
    ready="True",
    labels=None,
    annotations=None,
    finalizers=(),
    owners=(),
    status=None,
    deleting=False,
):
    """The Node, called node-<of>, that has just joined for the claim <of>."""
    spec = _present(providerID=of and provider_id(of), taints=list(taints))
    status = {
        "capacity": SIZE,
        "allocatable": SIZE,
        **_present(conditions=ready and [condition("Ready", ready)]),
        **(status or {}),
    }
    metadata = {
        "labels": labels,
        "annotations": annotations,
        "finalizers": list(finalizers),
        "ownerReferences": list(owners),
    }
    return _object("v1", "Node", name or f"node-{of}", deleting=deleting, metadata=metadata, spec=spec, status=status)


def joined(name, **fields):
    return [claim(name, **fields), node(name)]


def registered(name, *, minutes=5, taints=(), ready="True", **fields):
    labels = {POOL: fields.get("pool", "default"), REGISTERED: "true"}
    return [
        claim(name, condition("Registered", minutes_ago=minutes), **fields),
        node(name, taints=taints, ready=ready, labels=labels),
    ]


def running(
    name,
    *conditions,
    pool="default",
    node_class=NODE_CLASS,
    labels=None,
    age=60,
    claim_deleting=False,
    claim_finalizers=(),
    claim_annotations=None,
    claim_spec=None,
    **node_fields,
):
    """An initialized claim and its Node."""
    labels = {POOL: pool, CAPACITY_TYPE: "spot", **(labels or {})}
    done = [condition(type_, minutes_ago=min(age, 50)) for type_ in ("Registered", "Initialized", "Ready")]
    return [
        claim(
            name,
            *done,
            *conditions,
            pool=pool,
            node_class=node_class,
            labels=labels,
            annotations=claim_annotations,
            finalizers=claim_finalizers,
            age=age,
            deleting=claim_deleting,
            status={"nodeName": f"node-{name}"},
            **(claim_spec or {}),
        ),
        node(name, labels={**labels, REGISTERED: "true", INITIALIZED: "true"}, **{"taints": (), **node_fields}),
    ]


def tainted(name, *, by="manual", key=DISRUPTED, minutes=1, confirmed=True, **fields):
    """A running node that holds our taint."""
    added = ago(minutes)
    mark = f'{{"owner": "{by}", "key": "{key}", "timeAdded": "{added}"}}'
    conditions = [condition("DisruptionReason", reason="Requested")] if confirmed and key == DISRUPTED else []
    return running(name, *conditions, taints=[taint(key, timeAdded=added)], annotations={MARK: mark}, **fields)


def fleet(count, prefix="n", **fields):
    return [obj for index in range(count) for obj in running(f"{prefix}{index}", **fields)]


def pool(name="default", *budgets, conditions=(), node_class=NODE_CLASS, annotations=None, claim_spec=None, **spec):
    """A NodePool. A budget is its `nodes` alone, or the whole of it. With none, everything is allowed.

    `claim_spec` adds to the template's spec, and `disruption` to the budgets. Other fields go into the spec as given.
    """
    budgets = [budget if isinstance(budget, dict) else {"nodes": budget} for budget in budgets or ["100%"]]
    spec = {
        "template": {"spec": {"nodeClassRef": node_class, "requirements": [], **(claim_spec or {})}},
        **spec,
        "disruption": {"consolidateAfter": "0s", "budgets": budgets, **spec.get("disruption", {})},
    }
    status = _present(status=_present(conditions=list(conditions)))
    return _object("karpenter.sh/v1", "NodePool", name, metadata={"annotations": annotations}, spec=spec, **status)


def container(name="main", requests=None, limits=None, **fields):
    return {"name": name, "image": "app", "resources": _present(requests=requests, limits=limits), **fields}


def pod(
    name,
    on,
    *,
    namespace="default",
    labels=None,
    protected=None,
    phase="Running",
    ready="True",
    owned_by=None,
    deleting=False,
    status=None,
    **spec,
):
    """A pod on the Node of the claim <on>."""
    owners = [owner(owned_by, "boss", api_version="v1" if owned_by == "Node" else "apps/v1")] if owned_by else []
    metadata = {
        "namespace": namespace,
        "labels": labels,
        "annotations": protected and {DO_NOT_DISRUPT: protected},
        "ownerReferences": owners,
    }
    spec = {"containers": [container()], **_present(nodeName=on and f"node-{on}"), **spec}
    status = {"phase": phase, "conditions": [condition("Ready", ready)], **(status or {})}
    return _object("v1", "Pod", name, deleting=deleting, metadata=metadata, spec=spec, status=status)


def _workload(kind, name, namespace, annotations, pod_spec, **spec):
    labels = {"app": name}
    template = {
        "metadata": _present(labels=labels, annotations=annotations),
        "spec": {"containers": [container()], **pod_spec},
    }
    spec = {"selector": {"matchLabels": labels}, "template": template, **spec}
    return _object("apps/v1", kind, name, metadata={"namespace": namespace}, spec=spec)


def deployment(name, replicas=1, *, namespace="default", annotations=None, **pod_spec):
    """Its pods have the label app=<name>, and the annotations."""
    return _workload("Deployment", name, namespace, annotations, pod_spec, replicas=replicas)


def replica(of, number, on, **fields):
    """A pod of the Deployment <of>, for a cluster in which no controller makes it."""
    made = pod(f"{of}-{number}", on, labels={"app": of, "pod-template-hash": "abc"}, **fields)
    made["metadata"]["ownerReferences"] = [
        owner("ReplicaSet", f"{of}-abc", api_version="apps/v1") | {"controller": True}
    ]
    return made


def spread(name):
    """For a Deployment's pod spec: each of its pods needs a node of its own."""
    apart = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": name}}}
    return {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}}


def daemon_set(name, *, namespace="default", annotations=None, **pod_spec):
    """Its pods have the label app=<name>, and the annotations."""
    return _workload("DaemonSet", name, namespace, annotations, pod_spec)


def pdb(name, selector, allowed=0, namespace="default", status=None, **spec):
    """A PodDisruptionBudget. A plain mapping of labels stands for matchLabels."""
    if selector and not selector.keys() & {"matchLabels", "matchExpressions"}:
        selector = {"matchLabels": selector}
    counts = {
        "disruptionsAllowed": allowed,
        "currentHealthy": 1 + allowed,
        "desiredHealthy": 1,
        "expectedPods": 1 + allowed,
    }
    spec = {"minAvailable": 1, **({} if selector is None else {"selector": selector}), **spec}
    status = {"observedGeneration": 1, **counts, **(status or {})}
    return _object(
        "policy/v1", "PodDisruptionBudget", name, metadata={"namespace": namespace}, spec=spec, status=status
    )


def ledger(version="1", **sections):
    """A section is its records by name, or the very text to store."""
    data = {name: text if isinstance(text, str) else json.dumps(text) for name, text in sections.items()}
    return _object("v1", "ConfigMap", LEDGER, metadata={"namespace": "kube-system"}, data={"version": version, **data})


def karpenter_lease(minutes_ago=0, holder="karpenter-0", seconds=600):
    spec = {
        "holderIdentity": holder,
        "renewTime": ago(minutes_ago).replace("Z", ".000000Z"),
        "leaseDurationSeconds": seconds,
    }
    return _object(
        "coordination.k8s.io/v1", "Lease", "karpenter-leader-election", metadata={"namespace": "kube-system"}, spec=spec
    )


def event(kind, name, reason, message="", minutes_ago=1.0):
    """An Event that Karpenter recorded about a NodeClaim, a NodePool or a Node."""
    subject = owner(kind, name, api_version="v1" if kind == "Node" else "karpenter.sh/v1")
    suffix = hashlib.sha256(f"{kind} {reason} {message} {minutes_ago}".encode()).hexdigest()[:16]
    return _object(
        "v1",
        "Event",
        f"{name}.{suffix}",
        age=minutes_ago,
        metadata={"namespace": "default"},
        involvedObject=subject,
        reason=reason,
        message=message,
        type="Normal",
        count=1,
        source={"component": "karpenter"},
        reportingComponent="karpenter",
        firstTimestamp=ago(minutes_ago),
        lastTimestamp=ago(minutes_ago),
    )


def volume_claim(name, **spec):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, **spec}
    return _object("v1", "PersistentVolumeClaim", name, metadata={"namespace": "default"}, spec=spec)


def volume(name, **source):
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, **source}
    return _object("v1", "PersistentVolume", name, spec=spec)


def volume_attachment(name, on, volume):
    """Attaches the PersistentVolume <volume> to the Node of the claim <on>."""
    spec = {"attacher": "csi.example.com", "nodeName": f"node-{on}", "source": {"persistentVolumeName": volume}}
    return _object("storage.k8s.io/v1", "VolumeAttachment", name, spec=spec, status={"attached": True})


def storage_class(name, provisioner):
    return _object("storage.k8s.io/v1", "StorageClass", name, provisioner=provisioner)


def csi_node(of, limits):
    drivers = [
        {"name": name, "nodeID": of, **({} if limit is None else {"allocatable": limit})}
        for name, limit in limits.items()
    ]
    return _object("storage.k8s.io/v1", "CSINode", f"node-{of}", spec={"drivers": drivers})
