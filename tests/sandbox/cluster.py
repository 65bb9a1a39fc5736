"""The administrator's hands on a sandbox. It shares no code with the collection, so that it can judge it."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import urllib3

from ..looks import history_lines, ledger_section
from . import binaries
from .builders import LEDGER, JustNow, ago
from .etcd import Etcd
from .waiting import eventually

RBAC = "/apis/rbac.authorization.k8s.io/v1"
ADMISSION = "/apis/admissionregistration.k8s.io/v1"
# In the order in which they are cleared: what could refuse a deletion, then owners ahead of what they would make again.
# {} marks a namespaced kind.
PATHS = {
    "ValidatingWebhookConfiguration": f"{ADMISSION}/validatingwebhookconfigurations",
    "MutatingWebhookConfiguration": f"{ADMISSION}/mutatingwebhookconfigurations",
    "ValidatingAdmissionPolicyBinding": f"{ADMISSION}/validatingadmissionpolicybindings",
    "ValidatingAdmissionPolicy": f"{ADMISSION}/validatingadmissionpolicies",
    "Deployment": "/apis/apps/v1{}/deployments",
    "ReplicaSet": "/apis/apps/v1{}/replicasets",
    "DaemonSet": "/apis/apps/v1{}/daemonsets",
    "StatefulSet": "/apis/apps/v1{}/statefulsets",
    "NodePool": "/apis/karpenter.sh/v1/nodepools",
    "NodeClaim": "/apis/karpenter.sh/v1/nodeclaims",
    "KWOKNodeClass": "/apis/karpenter.kwok.sh/v1alpha1/kwoknodeclasses",
    "Node": "/api/v1/nodes",
    "Pod": "/api/v1{}/pods",
    "PodDisruptionBudget": "/apis/policy/v1{}/poddisruptionbudgets",
    "Event": "/api/v1{}/events",
    "Lease": "/apis/coordination.k8s.io/v1{}/leases",
    "VolumeAttachment": "/apis/storage.k8s.io/v1/volumeattachments",
    "PersistentVolumeClaim": "/api/v1{}/persistentvolumeclaims",
    "PersistentVolume": "/api/v1/persistentvolumes",
    "StorageClass": "/apis/storage.k8s.io/v1/storageclasses",
    "CSINode": "/apis/storage.k8s.io/v1/csinodes",
}
FLEET_KINDS = tuple(PATHS)
PATHS |= {
    "CustomResourceDefinition": "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
    "ConfigMap": "/api/v1{}/configmaps",
    "Namespace": "/api/v1/namespaces",
    "ServiceAccount": "/api/v1{}/serviceaccounts",
    "RuntimeClass": "/apis/node.k8s.io/v1/runtimeclasses",
    "ClusterRole": f"{RBAC}/clusterroles",
    "ClusterRoleBinding": f"{RBAC}/clusterrolebindings",
}
SET_BY_SERVER = ("uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp")
HOLD = "example.com/hold"


def path_of(kind, name="", namespace="default"):
    return PATHS[kind].format(f"/namespaces/{namespace}" if namespace else "") + (f"/{name}" if name else "")


def _was_built_old(claim):
    return "creationTimestamp" in claim["metadata"] and not isinstance(claim["metadata"]["creationTimestamp"], JustNow)


class Cluster:
    def __init__(self, url, token, folder, etcd_url):
        self.url = url
        self.token = token
        self.folder = folder
        self.ca_cert = folder / "ca.pem"
        self.kubeconfig = folder / "kubeconfig"
        self.has_pools = False
        self.kubelets = None
        self._http = urllib3.PoolManager(ca_certs=str(self.ca_cert), maxsize=16, retries=False, timeout=120)
        self._etcd = Etcd(etcd_url)

    def close(self):
        self._http.clear()
        self._etcd.close()

    def kubeconfig_for(self, user=None, name="sandbox"):
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": {"server": self.url, "certificate-authority": str(self.ca_cert)}}],
            "users": [{"name": name, "user": user or {"token": self.token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        }

    def raw(self, method, path, body=None, headers=None, **options):
        defaults = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        headers = defaults if headers is None else headers
        return self._http.urlopen(method, self.url + path, body=body, headers=headers, **options)

    def call(self, method, path, body=None, content_type="application/json", token=None):
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": content_type}
        response = self.raw(method, path, None if body is None else json.dumps(body), headers)
        if response.status == 404:
            # For a kind that has no CRD, the body is plain text.
            return 404, {"message": response.data.decode()}
        return response.status, json.loads(response.data)

    def must(self, method, path, body=None, content_type="application/json"):
        status, reply = self.call(method, path, body, content_type)
        if status >= 300:
            raise RuntimeError(f"{method} {path}: {status} {reply.get('message')}")
        return reply

    def create(self, *items):
        """Create objects, or lists of them, with their status.

        One with a deletionTimestamp is left terminating. A NodeClaim keeps its creationTimestamp,
        which costs three more requests unless it was built with age=0.
        """
        flat = [obj for item in items for obj in ([item] if isinstance(item, dict) else item)]
        wanted = [obj for obj in flat if obj["kind"] != "NodePool" or self.has_pools]
        with ThreadPoolExecutor(8) as workers:
            return list(workers.map(self._create, wanted))

    def age(self, name, minutes):
        """Make a NodeClaim so many minutes old."""
        return self._backdate(name, ago(minutes))

    def age_node(self, name, minutes):
        node = self.get("Node", name)
        del node["metadata"]["resourceVersion"]
        node["metadata"]["creationTimestamp"] = ago(minutes)
        self._etcd.put({f"minions/{name}": node})

    def store_pods(self, pods):
        """Put whole pods straight into etcd, for a benchmark that needs more than the server would admit in time."""
        pods = iter(pods)
        while batch := list(islice(pods, 100)):
            self._etcd.put({"pods/{namespace}/{name}".format(**pod["metadata"]): pod for pod in batch})
            last = batch[-1]["metadata"]
        cached = path_of("Pod", last["name"], last["namespace"]) + "?resourceVersion=0"
        eventually(lambda: self.call("GET", cached)[0] == 200, timeout=900)

    def get(self, kind, name, namespace="default"):
        status, reply = self.call("GET", path_of(kind, name, namespace))
        return None if status == 404 else reply

    def list(self, kind):
        status, reply = self.call("GET", path_of(kind, namespace=""))
        return [] if status == 404 else reply["items"]

    def names(self, kind):
        return sorted(obj["metadata"]["name"] for obj in self.list(kind))

    def patch(self, kind, name, change, namespace="default"):
        subresource = "/status" if "status" in change else ""
        return self.must("PATCH", path_of(kind, name, namespace) + subresource, change, "application/merge-patch+json")

    def delete(self, kind, name, namespace="default"):
        self.must("DELETE", path_of(kind, name, namespace), {"gracePeriodSeconds": 0})

    def ledger(self, section):
        return ledger_section(self.get("ConfigMap", LEDGER, "kube-system"), section)

    def history(self):
        return history_lines(self.get("ConfigMap", f"{LEDGER}-history", "kube-system"))

    def clear(self):
        for name in (LEDGER, f"{LEDGER}-history"):
            self.call("DELETE", path_of("ConfigMap", name, "kube-system"))
        self._remove_fleet()
        if self.kubelets:
            # A controller can make one more pod before it learns that the owner has gone. Events may trail in later.
            eventually(lambda: self._remove_fleet() <= {"Event"})

    def token_of(self, account, namespace="default"):
        return self.must("POST", path_of("ServiceAccount", account, namespace) + "/token", {})["status"]["token"]

    def may(self, token, verb, resource, group="", namespace="", name=""):
        plural, _, subresource = resource.partition("/")
        asked = {"verb": verb, "resource": plural, "subresource": subresource, "group": group, "namespace": namespace}
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        return self.call("POST", path, {"spec": {"resourceAttributes": asked | {"name": name}}}, token=token)[1][
            "status"
        ]["allowed"]

    def wait_until_allowed(self, token, *question):
        """The authorizer learns of a new binding a moment after it is created."""
        for _ in range(100):
            if self.may(token, *question):
                return
            time.sleep(0.05)
        raise RuntimeError(f"Never allowed to {question}")

    def kubectl(self, *arguments):
        command = [binaries.find("kubectl"), f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder}/cache"]
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done

    def _remove_fleet(self):
        """Returns the kinds of which there was something to remove."""
        found = set()
        for kind in FLEET_KINDS:
            # The API server keeps its own Leases in kube-system.
            items = [obj["metadata"] for obj in self.list(kind) if not obj["metadata"]["name"].startswith("apiserver-")]
            if items:
                found.add(kind)
            if kind in ("Pod", "Event"):
                # There can be thousands, so they go in one request for each namespace.
                for namespace in {metadata["namespace"] for metadata in items}:
                    self.must("DELETE", path_of(kind, namespace=namespace), {"gracePeriodSeconds": 0})
                items = [metadata for metadata in items if metadata.get("finalizers")]
            with ThreadPoolExecutor(8) as workers:
                list(workers.map(partial(self._remove, kind), items))
        return found

    def _remove(self, kind, metadata):
        path = path_of(kind, metadata["name"], metadata.get("namespace"))
        if metadata.get("finalizers"):
            status, reply = self.call("PATCH", path, {"metadata": {"finalizers": None}}, "application/merge-patch+json")
            if status not in (200, 404):
                raise RuntimeError(f"PATCH {path}: {status} {reply.get('message')}")
        self.call("DELETE", path, {"gracePeriodSeconds": 0})

    def _create(self, obj):
        kind, metadata = obj["kind"], {k: v for k, v in obj["metadata"].items() if k not in SET_BY_SERVER}
        terminating = "deletionTimestamp" in obj["metadata"]
        if terminating:
            metadata["finalizers"] = [*metadata.get("finalizers", []), HOLD]
        namespace = metadata.get("namespace")
        created = self.must("POST", path_of(kind, namespace=namespace), {**obj, "metadata": metadata})
        if obj.get("status") and kind not in ("Node", "CustomResourceDefinition"):
            created = self.patch(kind, metadata["name"], {"status": obj["status"]}, namespace)
        if kind == "NodeClaim" and _was_built_old(obj):
            created = self._backdate(metadata["name"], obj["metadata"]["creationTimestamp"])
        if terminating:
            self.delete(kind, metadata["name"], namespace)
        return created

    def _backdate(self, name, moment):
        version = self._etcd.set_metadata(f"karpenter.sh/nodeclaims/{name}", creationTimestamp=moment)
        # The watch cache answers a read at a version, and waits until it has reached it.
        return self.must("GET", f"{path_of('NodeClaim', name)}?resourceVersion={version}")
