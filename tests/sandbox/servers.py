"""Pretend servers in an inventory group. Each has a file for its power switch, and joins when it is on."""

from pathlib import Path

import yaml

from . import builders as b
from .rack import NODE_CLASS, POOL

SWITCHES = Path(__file__).with_name("switches")
IMAGE = "example.com/image"


def pool(replicas, image="v1", **spec):
    found = b.pool(POOL, node_class=NODE_CLASS, replicas=replicas, **spec)
    found["spec"]["template"]["metadata"] = {"labels": {IMAGE: image}}
    return found


def change_image(cluster, image):
    cluster.patch("NodePool", POOL, {"spec": {"template": {"metadata": {"labels": {IMAGE: image}}}}})


def scale(cluster, replicas):
    cluster.kubectl("scale", "nodepool", POOL, f"--replicas={replicas}")


class Servers:
    def __init__(self, cluster, folder, size):
        self.names = [f"server-{number}" for number in range(1, size + 1)]
        self.inventory = folder / "inventory.yml"
        self._cluster = cluster
        self._folder = folder
        folder.mkdir(parents=True)
        variables = {
            "machines_node_pools": POOL,
            "machines_scaling": True,
            "machines_hosts": "rack",
            "machines_launch_tasks": str(SWITCHES / "launch.yml"),
            "machines_terminate_tasks": str(SWITCHES / "terminate.yml"),
        }
        hosts = {name: {"switch": str(folder / name)} for name in self.names}
        self.inventory.write_text(yaml.safe_dump({"all": {"vars": variables}, "rack": {"hosts": hosts}}))
        for name in self.names:
            self.switch(name, "off")

    def switch(self, name, position):
        (self._folder / name).write_text(position)

    def running(self):
        return [name for name in self.names if (self._folder / name).read_text() == "on"]

    def boot(self):
        """Each server that is on, and has no Node, joins. Returns those servers."""
        joining = sorted(set(self.running()) - set(self._cluster.names("Node")))
        for name in joining:
            node = b.node(name, name=name, labels={"kubernetes.io/hostname": name})
            node["spec"]["providerID"] = f"ansible://{name}"
            self._cluster.create(node)
        return joining
