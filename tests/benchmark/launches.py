"""Task files side by side, and what one machine costs in a small fleet and in a large one."""

import json

from ..sandbox import servers
from ..sandbox.server import running_cluster
from . import fleet
from .measure import Table, run

FLEETS = (100, 1000)
FEW, MANY = 1, 50


def measure(crds):
    table = Table("Work", "Seconds", "Target")
    slow = _launch(crds, 0, 10, {"ansible.builtin.command": "sleep 20"})
    table.add("10 launch files of 20 s each", f"{slow:.1f}", "at most 60", met=slow <= 60)
    each = []
    for size in FLEETS:
        few, many = (_launch(crds, size, count, {"ansible.builtin.debug": {}}) for count in (FEW, MANY))
        table.add(f"{FEW} and {MANY} launches in a fleet of {size}", f"{few:.1f} and {many:.1f}", "none", met=None)
        # The difference leaves out the lists that a busy pass makes however few machines it launches.
        each.append((many - few) / (MANY - FEW))
    table.add(
        "each further machine, in those fleets",
        " and ".join(f"{seconds:.2f}" for seconds in each),
        "at most 1.5 times as long",
        met=each[1] <= 1.5 * each[0],
    )
    return table.show()


def _launch(crds, size, count, task):
    print(f"Launching {count} machines beside {size} nodes...", flush=True)
    with running_cluster(crds) as cluster:
        cluster.create(fleet.machines(size))
        run(cluster, "ansible-playbook", "nodeops.karpenter.reconcile")
        cluster.create(servers.pool(count))
        rack, tasks = servers.Servers(cluster, cluster.folder / "rack", count), cluster.folder / "launch.yml"
        tasks.write_text(json.dumps([task]))
        options = ("--forks=10", "-i", rack.inventory, "-e", f"machines_launch_tasks={tasks}")
        expected = f"Recorded the launch of {count} "
        return run(cluster, "ansible-playbook", "nodeops.karpenter.reconcile", *options, expect=expected).seconds
