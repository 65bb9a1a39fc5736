"""The role maintenance with tasks that do nothing, beside a serial play of k8s_drain."""

from pathlib import Path

from ..sandbox import builders as b
from ..sandbox.background import repeating
from ..sandbox.server import running_cluster
from ..sandbox.waiting import eventually
from ..sandbox.watching import is_serving
from .measure import Table, run

HERE = Path(__file__).parent
NODES = [f"node-{index}" for index in range(20)]
PODS_A_NODE = 30
APPS = 30


def measure(crds):
    theirs = _seconds(crds, "maintain_with_k8s_drain.yml")
    one, five = (_seconds(crds, "maintain.yml", "-e", f"maintenance_max_in_flight={most}") for most in (1, 5))
    table = Table("Work", "Seconds", "Times as fast as k8s_drain", "Target")
    table.add("a serial play of k8s_drain", f"{theirs:.1f}", "", "none", met=None)
    for work, seconds, target in (("maintenance, one at a time", one, 1), ("maintenance, five at a time", five, 3)):
        table.add(
            work, f"{seconds:.1f}", f"{theirs / seconds:.2f}", f"at least {target}", met=theirs / seconds >= target
        )
    return table.show()


def _seconds(crds, play, *options):
    print(f"Running {play} {' '.join(options)} on {len(NODES)} nodes of {PODS_A_NODE} pods...", flush=True)
    with running_cluster(crds, controllers=True) as cluster, repeating(cluster.kubelets.renew_leases, seconds=1):
        cluster.create([b.node("", name=name, taints=(), labels={"kubernetes.io/hostname": name}) for name in NODES])
        pods = len(NODES) * PODS_A_NODE
        cluster.create([b.deployment(f"app-{app}", pods // APPS) for app in range(APPS)])
        eventually(lambda: len(list(filter(is_serving, cluster.list("Pod")))) == pods, timeout=300)
        return run(cluster, "ansible-playbook", "-i", ",".join(NODES), HERE / play, *options).seconds
