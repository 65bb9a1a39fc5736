"""An API server in memory, under the real engine and the real writes. It knows only what the unit tests ask of one."""

import copy
import re
import threading
from datetime import datetime, timedelta

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Declined, RequestFailed

KINDS = {
    f"{kind.lower()}{'es' if kind.endswith('s') else 's'}": kind
    for kind in (
        *("NodeClaim", "NodePool", "Node", "Pod", "PodDisruptionBudget", "Lease", "Event", "CSINode"),
        *("PersistentVolumeClaim", "PersistentVolume", "StorageClass", "VolumeAttachment"),
        *("ConfigMap", "SelfSubjectReview", "SelfSubjectAccessReview", "Deployment", "StatefulSet", "ReplicaSet"),
    )
}


class MemoryApi:
    """`before(request)` runs ahead of each request. A test replaces it, to refuse one or to act first."""

    server = "memory"
    context = ""
    user = "tester"
    concurrency = 1
    has_replied = True

    def __init__(self, now, *, has_pool_crd):
        self.now = now
        self.has_pool_crd = has_pool_crd
        self.objects = {}
        self.requests = []
        self.events = []
        self.before = lambda request: None
        self._lock = threading.Lock()

    def all(self, kind):
        return [obj for key, obj in sorted(self.objects.items()) if key[0] == kind]

    def send(self, request, tries=None):
        self.before(request)
        with self._lock:
            self.requests.append(request)
            return copy.deepcopy(self._answer(request))

    def _answer(self, request):
        if not request.plural:
            plurals = ["nodeclaims", "nodepools"] if self.has_pool_crd else ["nodeclaims"]
            return {"resources": [{"name": plural} for plural in plurals]}
        kind = KINDS[request.plural]
        if request.verb == "list":
            return {"metadata": {}, "items": [obj for obj in self.all(kind) if _is_selected(obj, request.query)]}
        if kind == "Event":
            self.events.append((request.body["involvedObject"]["name"], request.body["reason"]))
            return request.body
        if kind == "SelfSubjectAccessReview":
            return {"status": {"allowed": True}}
        if kind == "SelfSubjectReview":
            return {"status": {"userInfo": {"username": self.user}}}
        obj = self.objects.get((kind, request.name))
        if request.is_apply:
            return obj or self._create(request.body)
        if request.verb == "create" and not request.subresource:
            return self._create(request.body)
        if obj is None:
            raise RequestFailed("not found", 404)
        if request.verb == "get":
            return obj
        if request.verb == "patch":
            return self._patch(obj, request.body)
        return self._evict(obj, request.body) if request.is_eviction else self._delete(obj, request.body)

    def _create(self, body):
        name = body["metadata"]["name"]
        if (body["kind"], name) in self.objects:
            raise RequestFailed("already exists", 409)
        created = self.now.strftime("%Y-%m-%dT%H:%M:%SZ")
        identity = {"uid": f"uid-{name}", "resourceVersion": "0", "generation": 1, "creationTimestamp": created}
        return self._store(copy.deepcopy({**body, "metadata": body["metadata"] | identity}))

    def _patch(self, obj, patch):
        if patch["metadata"]["resourceVersion"] != _version(obj):
            raise RequestFailed("conflict", 409)
        return self._store(copy.deepcopy(_merged(obj, patch)))

    def _evict(self, pod, eviction):
        for pdb in self.all("PodDisruptionBudget"):
            if pdb["spec"]["selector"]["matchLabels"].items() <= pod["metadata"].get("labels", {}).items():
                if pdb["status"]["disruptionsAllowed"] < 1:
                    raise Declined("Cannot evict pod as it would violate the pod's disruption budget.", 429)
                pdb["status"]["disruptionsAllowed"] -= 1
        return self._delete(pod, eviction["deleteOptions"])

    def _delete(self, obj, options):
        if any(obj["metadata"][key] != value for key, value in options["preconditions"].items()):
            raise RequestFailed("conflict", 409)
        grace, start = 0, self.now
        if obj["kind"] == "Pod":
            grace = options.get("gracePeriodSeconds", obj["spec"].get("terminationGracePeriodSeconds", 30))
            # The grace of a second delete counts from the first.
            if given := obj["metadata"].get("deletionGracePeriodSeconds"):
                start = datetime.fromisoformat(obj["metadata"]["deletionTimestamp"].replace("Z", "+00:00")) - timedelta(
                    seconds=given
                )
            obj["metadata"]["deletionGracePeriodSeconds"] = min(grace, given or grace)
        end = (start + timedelta(seconds=grace)).strftime("%Y-%m-%dT%H:%M:%SZ")
        obj["metadata"]["deletionTimestamp"] = min(end, obj["metadata"].get("deletionTimestamp", end))
        return self._store(obj)

    def _store(self, obj):
        metadata = obj["metadata"]
        metadata["resourceVersion"] = str(int(_version(obj)) + 1)
        self.objects[obj["kind"], metadata["name"]] = obj
        # A pod stays until a test, as its kubelet, removes it.
        if "deletionTimestamp" in metadata and not metadata.get("finalizers") and obj["kind"] != "Pod":
            del self.objects[obj["kind"], metadata["name"]]
        return obj


def _merged(value, patch):
    if not isinstance(patch, dict):
        return patch
    merged = dict(value or {})
    for key, change in patch.items():
        if change is None:
            merged.pop(key, None)
        else:
            merged[key] = _merged(merged.get(key), change)
    return merged


def _version(obj):
    return obj["metadata"]["resourceVersion"]


def _is_selected(obj, query):
    field, _, value = query.get("fieldSelector", "").partition("=")
    if field == "spec.nodeName" and obj["spec"].get("nodeName", "") != value:
        return False
    if field == "metadata.name" and obj["metadata"]["name"] != value:
        return False
    labels = obj["metadata"].get("labels", {})
    wanted = re.findall(r"([\w./-]+) in \(([\w.-]+)\)", query.get("labelSelector", ""))
    return all(labels.get(key) == value for key, value in wanted)
