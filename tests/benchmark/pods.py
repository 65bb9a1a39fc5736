"""What a cluster's pods cost the steps that take one node, and status."""

import json
import os
from statistics import median

from ..sandbox import binaries
from ..sandbox.server import running_cluster
from . import fleet
from .measure import Table, run, spread

PODS_A_NODE = 30
RECONCILE = ("ansible-playbook", "nodeops.karpenter.reconcile")
STATUS = ("ansible-playbook", "nodeops.karpenter.status")
TAINT = ("ansible", "localhost", "-m", "nodeops.karpenter.disruption_taint", "-a")
FORMS = {"html": "html", "csv": "csv", "markdown": "md", "json": "json"}


def measure_one_node(crds, count, repeats):
    print(f"Building {count} nodes twice, once with {count * PODS_A_NODE} pods...", flush=True)
    works = {
        "a pass that retires one node": _retire_one,
        "a pass that taints one node": _taint_one_in_a_pass,
        "disruption_taint alone, on one node": _taint_one,
    }
    seconds = {work: [] for work in works}
    with running_cluster(crds) as empty, running_cluster(crds) as full:
        for cluster in (empty, full):
            _settle(cluster, count)
            cluster.patch("NodePool", "default", {"spec": {"disruption": {"budgets": [{"nodes": "1"}]}}})
        fleet.add_pods(full, count, PODS_A_NODE, admitted=True)
        for _ in range(repeats):
            for work, do in works.items():
                seconds[work].append([do(cluster) for cluster in (empty, full)])
    table = Table("Work", "Seconds, no pods", f"Seconds, {count * PODS_A_NODE} pods", "Ratio", "Target")
    for work, pairs in seconds.items():
        ratios = [with_pods / without for without, with_pods in pairs]
        medians = (f"{median(side):.1f}" for side in zip(*pairs, strict=True))
        table.add(work, *medians, spread(ratios), "at most 1.25", met=median(ratios) <= 1.25)
    return table.show()


def measure_status(crds, sizes, repeats):
    small, large = (_status(crds, count, repeats) for count in sizes)
    growth, most = large["seconds"] / small["seconds"], 1.2 * sizes[1] / sizes[0]
    table = Table("status, with its four files", *(f"{n} nodes, {n * PODS_A_NODE} pods" for n in sizes), "Target")

    def row(title, key, target, met):
        table.add(title, *(f"{size[key]:.1f}" for size in (small, large)), target, met=met)

    row("seconds", "seconds", f"growth at most {most:g}; it is {growth:.1f}", growth <= most)
    row("peak memory, MB", "megabytes", "at most 400", large["megabytes"] <= 400)
    row("the page, MB", "page", "under 5", large["page"] < 5)
    row("kubectl get nodes,pods -A -o json, seconds", "kubectl", "slower", large["kubectl"] > large["seconds"])
    return table.show()


def _settle(cluster, count):
    cluster.create(fleet.machines(count))
    run(cluster, *RECONCILE, expect=f"Initialized {count} NodeClaims")


def _retire_one(cluster):
    rules = json.dumps({"retirement_rules": [{"older_than": "1s", "min_nodes": 1}]})
    seconds = run(cluster, *RECONCILE, "-e", rules, expect="Retired 1 NodeClaim").seconds
    # As its controller would, so that the next one may go.
    (claim,) = (claim for claim in cluster.list("NodeClaim") if "deletionTimestamp" in claim["metadata"])
    for kind, name in (("Node", claim["status"]["nodeName"]), ("NodeClaim", claim["metadata"]["name"])):
        cluster.patch(kind, name, {"metadata": {"finalizers": None}})
    cluster.delete("Node", claim["status"]["nodeName"])
    return seconds


def _taint_one_in_a_pass(cluster):
    seconds = run(cluster, *RECONCILE, "-e", "disruption_node_pools=default", expect="Tainted 1 Node").seconds
    run(cluster, *RECONCILE, expect="Released 1 Node")
    return seconds


def _taint_one(cluster):
    seconds = run(cluster, *TAINT, "node_pools=default", expect="Tainted 1 Node").seconds
    run(cluster, *TAINT, "node_pools=default state=absent", expect="Released 1 Node")
    return seconds


def _status(crds, count, repeats):
    print(f"Building {count} nodes and {count * PODS_A_NODE} pods...", flush=True)
    with running_cluster(crds) as cluster:
        _settle(cluster, count)
        fleet.add_pods(cluster, count, PODS_A_NODE)
        paths = " ".join(f"status_{form}_path={cluster.folder}/status.{suffix}" for form, suffix in FORMS.items())
        runs = [run(cluster, *STATUS, "-e", paths, expect=f"{count} nodes") for _ in range(repeats)]
        kubectl = f"{binaries.find('kubectl')} --cache-dir={cluster.folder}/cache get nodes,pods -A -o json"
        listing = run(cluster, "sh", "-c", f"{kubectl} > {os.devnull}")
        print(f"  kubectl peaked at {listing.megabytes:.0f} MB.", flush=True)
        return {
            "seconds": median(one.seconds for one in runs),
            "megabytes": max(one.megabytes for one in runs),
            "page": (cluster.folder / "status.html").stat().st_size / 1e6,
            "kubectl": listing.seconds,
        }
