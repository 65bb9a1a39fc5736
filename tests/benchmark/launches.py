"""Task files side by side, and what one machine costs in a small fleet and in a large one."""

import json

from ..sandbox import servers
from ..sandbox.server import running_cluster
from . import fleet
from .measure import Table, run

FLEETS = (100, 1000)


def measure(crds):
    table = Table("Work", "Seconds", "Target")
    slow = _launch(crds, 0, 10, {"ansible.builtin.command": "sleep 20"})
    table.add("10 launch files of 20 s each", f"{slow:.1f}", "at most 60", met=slow <= 60)
    small, large = (_launch(crds, size, 50, {"ansible.builtin.debug": {}}) for size in FLEETS)
    table.add(f"50 launches in a fleet of {FLEETS[0]}", f"{small:.1f}", "none", met=None)
    table.add(
        f"50 launches in a fleet of {FLEETS[1]}", f"{large:.1f}", "at most 1.5 times that", met=large <= 1.5 * small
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
