"""A stand-in for every kubelet, and for what the control plane does to a Node whose kubelet falls silent."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase

from . import builders as b
from .cluster import path_of
from .waiting import eventually
from .watching import ready_status, watching

UNREACHABLE = b.taint("node.kubernetes.io/unreachable")
# Pods start on a Node with this label, and never become Ready.
BAD_IMAGE = {"example.com/image": "bad"}
STRATEGIC_MERGE = "application/strategic-merge-patch+json"


@contextmanager
def running_kubelets(cluster):
    with ExitStack() as stack:
        kubelets = Kubelets(cluster, stack.enter_context(ThreadPoolExecutor(4)))
        for kind, on_change in (("Node", kubelets.see_node), ("Pod", kubelets.see_pod)):
            stack.enter_context(watching(cluster, kind, on_change)).add_done_callback(kubelets.note_failure)
        yield kubelets


class Kubelets:
    """Keeps Nodes Ready, starts the pods that are bound to them, and at once finishes those that are deleted."""

    def __init__(self, cluster, workers):
        self._cluster = cluster
        self._workers = workers
        self._nodes = set()
        self._bad = set()
        self._only_good = None
        self._dark = set()
        self._held = set()
        self._failures = []

    def hold(self, pattern):
        """Leave pods with such a name, as in "web-*", as they are: they neither start nor finish."""
        self._held = self._held | {pattern}

    def release(self, pattern):
        self._held = self._held - {pattern}
        self._tend_pods()

    def spoil_new_nodes(self):
        """Every Node that joins from now on is as if it had the bad image."""
        self._only_good = set(self._nodes)

    def go_dark(self, node):
        """The Node turns Ready=Unknown and takes no new pods. Its own turn unready, and never finish."""
        self._dark.add(node)
        self._settle(node)

    def come_back(self, node):
        self._dark.remove(node)
        self._settle(node)

    def renew_leases(self, but=()):
        """Once, as each kubelet does every ten seconds. A Node that is left out goes on saying Ready."""
        for name in self._nodes - self._dark - set(but):
            lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name}}
            lease["spec"] = {"renewTime": b.now().strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
            path = path_of("Lease", name, "kube-node-lease") + "?fieldManager=kubelet"
            self._write("PATCH", path, lease, "application/apply-patch+yaml")

    def reset(self):
        """Forget what a test asked for, and raise anything that went wrong in the background."""
        self._held, self._dark, self._only_good = set(), set(), None
        failures, self._failures = self._failures, []
        if failures:
            raise failures[0]

    def see_node(self, change, node):
        name = node["metadata"]["name"]
        if change == "DELETED":
            self._nodes.discard(name)
            return
        is_bad = BAD_IMAGE.items() <= node["metadata"].get("labels", {}).items()
        self._bad = self._bad | {name} if is_bad else self._bad - {name}
        self._in_background(self._tend_node, node)
        if name not in self._nodes:
            self._nodes.add(name)
            # A pod can be bound to a Node before that Node exists.
            self._in_background(self._tend_pods, name)

    def see_pod(self, change, pod):
        if change != "DELETED":
            self._in_background(self._tend_pod, pod)

    def note_failure(self, future):
        if future.exception():
            self._failures.append(future.exception())

    def _in_background(self, work, subject):
        self._workers.submit(work, subject).add_done_callback(self.note_failure)

    def _settle(self, node):
        eventually(lambda: self._tend_node(self._cluster.must("GET", path_of("Node", node))))
        self._tend_pods(node)

    def _tend_node(self, node):
        """Makes one write at most. Returns whether the Node was already as it should be."""
        name = node["metadata"]["name"]
        taints = node["spec"].get("taints", [])
        wanted_taints = [taint for taint in taints if taint != UNREACHABLE]
        ready = b.condition("Ready", "True", "KubeletReady", minutes_ago=0)
        if name in self._dark:
            wanted_taints = taints if UNREACHABLE in taints else [*taints, UNREACHABLE]
            ready = b.condition("Ready", "Unknown", "NodeStatusUnknown", minutes_ago=0)
        if ready_status(node) != ready["status"]:
            self._patch(path_of("Node", name) + "/status", node, {"status": {"conditions": [ready]}})
            return False
        if taints != wanted_taints:
            self._patch(path_of("Node", name), node, {"spec": {"taints": wanted_taints}})
            return False
        return True

    def _tend_pods(self, node=None):
        query = f"?fieldSelector=spec.nodeName={node}" if node else ""
        for pod in self._cluster.must("GET", path_of("Pod", namespace="") + query)["items"]:
            self._tend_pod(pod)

    def _tend_pod(self, pod):
        metadata, node = pod["metadata"], pod["spec"].get("nodeName")
        if node not in self._nodes or any(fnmatchcase(metadata["name"], pattern) for pattern in self._held):
            return
        path = path_of("Pod", metadata["name"], metadata["namespace"])
        if node in self._dark:
            if ready_status(pod) == "True":
                unready = b.condition("Ready", "False", "NodeNotReady", minutes_ago=0)
                self._patch(f"{path}/status", pod, {"status": {"conditions": [unready]}})
        elif "deletionTimestamp" in metadata:
            if metadata["deletionGracePeriodSeconds"] > 0:
                self._write("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif node in self._bad or (self._only_good is not None and node not in self._only_good):
            if ready_status(pod) != "False":
                unready = b.condition("Ready", "False", "ContainersNotReady", minutes_ago=0)
                self._patch(f"{path}/status", pod, {"status": {"phase": "Running", "conditions": [unready]}})
        elif pod["status"]["phase"] in ("Pending", "Running") and ready_status(pod) != "True":
            conditions = [b.condition(type_, minutes_ago=0) for type_ in ("Initialized", "ContainersReady", "Ready")]
            started = pod["status"].get("startTime", b.ago())
            status = {"phase": "Running", "startTime": started, "conditions": conditions}
            self._patch(f"{path}/status", pod, {"status": status})

    def _patch(self, path, seen, change):
        version = {"resourceVersion": seen["metadata"]["resourceVersion"]}
        self._write("PATCH", path, {"metadata": version, **change}, STRATEGIC_MERGE)

    def _write(self, method, path, body, content_type="application/json"):
        status, reply = self._cluster.call(method, path, body, content_type)
        # The object has gone or changed since it was seen, and the watch will say so.
        if status >= 300 and status not in (404, 409):
            raise RuntimeError(f"{method} {path}: {status} {reply.get('message')}")
