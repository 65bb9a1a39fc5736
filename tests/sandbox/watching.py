"""Every change to a kind, from a real watch, so that no short-lived state is missed."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode

from .cluster import path_of


@contextmanager
def watching(cluster, kind, on_change, namespace="", **query):
    """Calls on_change(type, object) for what exists now, and then from a thread for each change until the block ends.

    Yields the thread's Future. Whatever ended the watch early is raised on the way out.
    """
    path = path_of(kind, namespace=namespace)
    listing = cluster.must("GET", f"{path}?{urlencode(query)}")
    for obj in listing["items"]:
        on_change("LISTED", obj)
    ending = threading.Event()

    def watch_briefly(version):
        # The server ends each watch after a second, so no blocked read ever has to be interrupted.
        options = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": 1, "resourceVersion": version}
        for line in cluster.raw("GET", f"{path}?{urlencode(query | options)}", preload_content=False):
            event = json.loads(line)
            if event.get("type", "ERROR") == "ERROR":
                raise RuntimeError(f"The watch on {path} failed: {event}")
            version = event["object"]["metadata"]["resourceVersion"]
            if event["type"] != "BOOKMARK":
                on_change(event["type"], event["object"])
        return version

    def follow(version):
        while not ending.is_set():
            version = watch_briefly(version)
        # One more, for the changes that were still on their way.
        watch_briefly(version)

    with ThreadPoolExecutor(1) as thread:
        following = thread.submit(follow, listing["metadata"]["resourceVersion"])
        try:
            yield following
        finally:
            ending.set()
        following.result()


def ready_status(obj):
    """The status of the Ready condition of a pod, a Node or a claim, or None."""
    conditions = obj.get("status", {}).get("conditions", [])
    return next((entry["status"] for entry in conditions if entry["type"] == "Ready"), None)


def is_serving(pod):
    """As a PDB counts it: a pod that is being deleted is no longer healthy."""
    return ready_status(pod) == "True" and "deletionTimestamp" not in pod["metadata"]


def serving_pods(cluster, app):
    return [
        pod for pod in cluster.list("Pod") if pod["metadata"].get("labels", {}).get("app") == app and is_serving(pod)
    ]


@dataclass
class ReadyPods:
    minimum: int = 0


@contextmanager
def watching_ready_pods(cluster, deployment, namespace="default"):
    """Yields a record whose `minimum`, after the block, is the fewest ready pods that the Deployment had during it."""
    labels = cluster.get("Deployment", deployment, namespace)["spec"]["selector"]["matchLabels"]
    selector = ",".join(f"{key}={value}" for key, value in labels.items())
    ready, seen = set(), ReadyPods()

    def count(change, pod):
        if change != "DELETED" and is_serving(pod):
            ready.add(pod["metadata"]["uid"])
        else:
            ready.discard(pod["metadata"]["uid"])
        seen.minimum = len(ready) if change == "LISTED" else min(seen.minimum, len(ready))

    with watching(cluster, "Pod", count, namespace, labelSelector=selector):
        yield seen
