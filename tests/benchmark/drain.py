"""Draining many nodes at once, beside a k8s_drain loop and kubectl drain."""

import json
import subprocess
import time
from pathlib import Path
from statistics import median

from ..sandbox import binaries
from ..sandbox import builders as b
from ..sandbox.kubelets import running_kubelets
from ..sandbox.server import running_cluster
from . import fleet
from .measure import Table, run, spread

PODS_A_NODE = 30
LOOPED = 4
TARGET_NODES = 50
# kubectl holds itself to five requests a second. It is stopped once it has had this many times our time.
KUBECTL_PATIENCE = 3


def measure(crds, count, repeats):
    rounds = []
    for repeat in range(repeats):
        print(f"Drain {repeat + 1} of {repeats}, of {count} nodes with {PODS_A_NODE} pods each...", flush=True)
        with running_cluster(crds) as cluster, running_kubelets(cluster):
            rounds.append(_one_round(cluster, count))
    table = Table("Work", "Seconds", "Beside", "Seconds", "Times faster", "Target")
    for yardstick, target in (("a k8s_drain loop", 10), ("kubectl drain", 1)):
        ratios = [one[yardstick] / one["termination"] for one in rounds]
        ours, theirs = (f"{median(one[name] for one in rounds):.1f}" for name in ("termination", yardstick))
        met = median(ratios) >= target if count >= TARGET_NODES else None
        table.add("termination", ours, yardstick, theirs, spread(ratios, 1), f"at least {target}", met=met)
    return table.show()


def _one_round(cluster, count):
    names = _fill(cluster, count)
    for name in names:
        cluster.delete("NodeClaim", name)
    terminate = ("ansible", "localhost", "-m", "nodeops.karpenter.termination", "-a", "node_pools=default wait=10m")
    ours = run(
        cluster, *terminate, expect=f"Handed over {count} NodeClaims, evicted {count * PODS_A_NODE} Pods"
    ).seconds
    assert cluster.list("Pod") == []

    def loop(some):
        nodes = json.dumps({"nodes": [f"node-{name}" for name in some]})
        play = Path(__file__).with_name("drain_with_k8s_drain.yml")
        return run(cluster, "ansible-playbook", play, "-e", nodes, expect="changed=1").seconds

    # The difference leaves Ansible's start-up out of what is scaled.
    names = _fill(cluster, LOOPED + 2)
    one, several = loop(names[:1]), loop(names[1:])
    return {
        "termination": ours,
        "a k8s_drain loop": one + (several - one) / LOOPED * (count - 1),
        "kubectl drain": _kubectl(cluster, _fill(cluster, count), ours * KUBECTL_PATIENCE),
    }


def _fill(cluster, count):
    cluster.clear()
    names = [fleet.name_of(index) for index in range(count)]
    machines = [b.running(name, age=0, claim_finalizers=["karpenter.sh/termination"]) for name in names]
    cluster.create(b.pool(), *machines)
    cluster.create([fleet.pod(index, slot) for index in range(count) for slot in range(PODS_A_NODE)])
    return names


def _kubectl(cluster, names, patience):
    """The seconds that it takes. If it is stopped early, they are scaled up from the pods that it has removed."""
    flags = [f"--kubeconfig={cluster.kubeconfig}", f"--cache-dir={cluster.folder}/cache"]
    command = [binaries.find("kubectl"), *flags, "drain", *(f"node-{name}" for name in names)]
    start = time.perf_counter()
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=patience)
    except subprocess.TimeoutExpired:
        pods = len(names) * PODS_A_NODE
        gone = pods - len(cluster.list("Pod"))
        print(f"  kubectl drain was stopped after {patience:.0f} s, with {gone} of {pods} pods gone.", flush=True)
        return patience * pods / max(gone, 1)
    return time.perf_counter() - start
