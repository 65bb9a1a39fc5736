"""What a cluster's pods cost the steps that take one node, and status."""

import json
import re
import time
from statistics import median

from ..sandbox import builders as b
from ..sandbox.cluster import path_of
from ..sandbox.server import running_cluster
from . import fleet
from .measure import Table, run, spread

PODS_A_NODE = 30
RECONCILE = ("ansible-playbook", "nodeops.karpenter.reconcile")
STATUS = ("ansible-playbook", "nodeops.karpenter.status")
FORMS = {"html": "html", "csv": "csv", "markdown": "md", "json": "json"}


def measure_one_node(crds, count, repeats):
    print(f"Building {count} nodes twice, once with {count * PODS_A_NODE} pods...", flush=True)
    with running_cluster(crds) as empty, running_cluster(crds) as full:
        for cluster in (empty, full):
            _settle(cluster, count, annotations=b.HASHED)
            cluster.create(b.node("", name="spare", taints=()))
        fleet.add_pods(full, count, PODS_A_NODE, admitted=True)
        turns = [[_one_turn(cluster) for cluster in (empty, full)] for _ in range(repeats)]
    seconds = {work: [[side[work] for side in turn] for turn in turns] for work in turns[0][0]}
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
    ratio = large["seconds"] / large["floor"]
    row("the floor, seconds", "floor", f"status within 1.5 times; it is {ratio:.2f}", ratio <= 1.5)
    return table.show()


def _settle(cluster, count, annotations=None):
    cluster.create(fleet.machines(count, annotations))
    run(cluster, *RECONCILE, "-e", "lifecycle_defer_to_karpenter=false", expect=f"Initialized {count} NodeClaims")


def _one_turn(cluster):
    rules = json.dumps({"retirement_rules": [{"older_than": "1s"}]})
    maintain = ("ansible", "localhost", "-m", "nodeops.karpenter.maintenance", "-a")
    seconds = {
        "a pass that starts a retirement": run(
            cluster, *RECONCILE, "-e", rules, expect="to replace 1 NodeClaim"
        ).seconds,
        "a pass that checks one in flight": run(cluster, *RECONCILE, "-e", rules, expect="1 in flight").seconds,
    }
    # With no ledger, the next pass takes the mark off at once.
    cluster.delete("ConfigMap", b.LEDGER, "kube-system")
    run(cluster, *RECONCILE, expect="Called off")
    seconds["maintenance takes one node"] = run(
        cluster, *maintain, "names=spare state=drained", expect="Held 1"
    ).seconds
    cluster.delete("ConfigMap", b.LEDGER, "kube-system")
    run(cluster, *maintain, "names=spare state=returned", expect="Returned 1")
    return seconds


def _floor(cluster):
    """The seconds that it takes to fetch the pages of the three large lists, and throw them away."""
    start = time.perf_counter()
    for kind in ("NodeClaim", "Node", "Pod"):
        token = ""
        while token is not None:
            headers = {"Authorization": f"Bearer {cluster.token}", "Accept-Encoding": "gzip"}
            page = cluster.raw("GET", f"{path_of(kind, namespace='')}?limit=500&continue={token}", headers=headers).data
            found = re.search(rb'"continue":"([^"]+)"', page[:1000] + page[-1000:])
            token = found and found[1].decode()
    return time.perf_counter() - start


def _status(crds, count, repeats):
    print(f"Building {count} nodes and {count * PODS_A_NODE} pods...", flush=True)
    with running_cluster(crds) as cluster:
        _settle(cluster, count)
        fleet.add_pods(cluster, count, PODS_A_NODE)
        paths = " ".join(f"status_{form}_path={cluster.folder}/status.{suffix}" for form, suffix in FORMS.items())
        runs = [run(cluster, *STATUS, "-e", paths, expect=f"{count} nodes") for _ in range(repeats)]
        return {
            "seconds": median(one.seconds for one in runs),
            "megabytes": max(one.megabytes for one in runs),
            "page": (cluster.folder / "status.html").stat().st_size / 1e6,
            "floor": median(_floor(cluster) for _ in range(repeats)),
        }
