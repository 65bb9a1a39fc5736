"""How time, memory, results and requests grow with the fleet."""

import json
import math
import tempfile
from statistics import median

import ansible_runner

from ..sandbox.proxy import proxy_to
from ..sandbox.server import running_cluster
from . import fleet
from .measure import Table, every_step_on, run, variables

RECONCILE = ("ansible-playbook", "nodeops.karpenter.reconcile")
TAINT = ("ansible", "localhost", "-m", "nodeops.karpenter.disruption_taint", "-a")
PAGE = 500
PODS_A_NODE = 10


def measure(crds, sizes, repeats):
    small, large = (_one_size(crds, count, repeats) for count in sizes)
    growth = sizes[1] / sizes[0]
    table = Table("Work", *(f"{count} nodes" for count in sizes), "Growth in time, memory", "Target")
    for work in small["runs"]:
        seconds = [median(r.seconds for r in size["runs"][work]) for size in (small, large)]
        peak = [max(r.megabytes for r in size["runs"][work]) for size in (small, large)]
        slower, larger = seconds[1] / seconds[0], peak[1] / peak[0]
        table.add(
            work,
            *(f"{s:.1f} s, {mb:.0f} MB" for s, mb in zip(seconds, peak, strict=True)),
            f"{slower:.1f}, {larger:.1f}",
            f"growth at most {growth:g}; 400 MB",
            met=max(slower, larger) <= growth and peak[1] <= 400,
        )
    table.add(
        "largest task result, characters",
        small["result"],
        large["result"],
        "",
        "700000",
        met=large["result"] <= 700_000,
    )
    # Discovery, the ledger, the pools and the Lease, and the pages of the claims and of the Nodes.
    expected = [4 + 2 * math.ceil(count / PAGE) for count in sizes]
    requests = [small["requests"], large["requests"]]
    table.add("requests in a quiet pass", *requests, "", f"4, plus 2 for each {PAGE} nodes", met=requests == expected)
    table.add(
        "writes in a quiet pass", small["writes"], large["writes"], "", "0", met=not small["writes"] + large["writes"]
    )
    return table.show()


def _one_size(crds, count, repeats):
    print(f"Building {count} nodes and {count * PODS_A_NODE} pods...", flush=True)
    with running_cluster(crds) as cluster:
        cluster.create(fleet.machines(count, replicas=count))
        fleet.add_pods(cluster, count, PODS_A_NODE)
        busy = f"--check --diff -e disruption_node_pools=default -e report_json_path={cluster.folder}/pass.json"
        results = [_largest_result(cluster, "reconcile", busy)]
        runs = {"reconcile, all new": [run(cluster, *RECONCILE, expect=f"Initialized {count} NodeClaims")]}
        everything = (*RECONCILE, "-e", every_step_on(cluster.folder))
        run(cluster, *everything)
        runs["a quiet pass with every step on"] = [
            run(cluster, *everything, expect="changed=0") for _ in range(repeats)
        ]
        runs["guarded taint of 10%"] = []
        for _ in range(repeats):
            runs["guarded taint of 10%"].append(
                run(cluster, *TAINT, "node_pools=default", expect=f"Tainted {count // 10} Nodes")
            )
            run(cluster, *TAINT, "node_pools=default state=absent", expect=f"Released {count // 10} Nodes")
        results += [_largest_result(cluster, "reconcile", busy), _largest_result(cluster, "status", "")]
        with proxy_to(cluster) as proxy:
            through_proxy = f"karpenter_host={proxy.url} karpenter_context=sandbox"
            run(cluster, *everything, "-e", through_proxy, expect="changed=0")
    return {"runs": runs, "result": max(results), "requests": len(proxy.calls), "writes": len(proxy.writes)}


def _largest_result(cluster, playbook, arguments):
    """As AWX measures it: the JSON of each event's result."""
    with tempfile.TemporaryDirectory() as folder:
        job = ansible_runner.run(
            private_data_dir=folder,
            playbook=f"nodeops.karpenter.{playbook}",
            cmdline=arguments,
            envvars=variables(cluster) | {"MAX_EVENT_RES": str(10**9)},
            quiet=True,
        )
        assert job.rc == 0, job.stdout.read()[-3000:]
        return max(len(json.dumps(event.get("event_data", {}).get("res", ""))) for event in job.events)
