"""A rack of pretend servers in a folder, whose task files do their own bookkeeping, and whoever writes its claims."""

from . import builders as b
from .binaries import ROOT

EXAMPLES = ROOT / "tests/sandbox/own_allocator"
POOL = "metal"
NODE_CLASS = {"group": "example.com", "kind": "RackNodeClass", "name": "default"}


def pool():
    return b.pool(POOL, node_class=NODE_CLASS)


def claim(name, **fields):
    return b.claim(name, **{"pool": POOL, "node_class": NODE_CLASS, "launched": False, "age": 0, **fields})


def provider_id(server):
    return f"rack://{server}"


class Rack:
    def __init__(self, cluster, folder, size):
        self.folder = folder
        self.variables = {
            "machines_node_pools": POOL,
            "machines_launch_tasks": str(EXAMPLES / "launch.yml"),
            "machines_terminate_tasks": str(EXAMPLES / "terminate.yml"),
            "rack_folder": str(folder),
        }
        self._cluster = cluster
        self._servers = {f"server-{number}": folder / f"servers/server-{number}" for number in range(1, size + 1)}
        self._booted = set()
        for place in self._servers.values():
            place.mkdir(parents=True)
            (place / "power").write_text("off\n")

    def owners(self):
        """The uid that each reserved server carries."""
        files = {server: place / "owner" for server, place in self._servers.items()}
        return {server: file.read_text().strip() for server, file in files.items() if file.exists()}

    def running(self):
        return [server for server, place in self._servers.items() if (place / "power").read_text() == "on\n"]

    def give(self, server, uid):
        (self._servers[server] / "owner").write_text(f"{uid}\n")
        (self._servers[server] / "power").write_text("on\n")

    def free(self, server):
        (self._servers[server] / "power").write_text("off\n")
        (self._servers[server] / "owner").unlink()

    def boot(self):
        """The kubelet of each server that was switched on creates its Node, once. Returns those servers."""
        owners = self.owners()
        started = [server for server in self.running() if (server, owners[server]) not in self._booted]
        for server in started:
            self._booted.add((server, owners[server]))
            node = b.node(server, name=server)
            node["spec"]["providerID"] = provider_id(server)
            self._cluster.create(node)
        return started


class Replacer:
    """Keeps `size` claims in the pool, and one more while any of the `old` ones is left."""

    def __init__(self, cluster, size, old):
        self._cluster = cluster
        self._size = size
        self._old = set(old)
        self._made = 0

    def top_up(self):
        """Returns the names of the claims that it has created."""
        claims = self._cluster.list("NodeClaim")
        staying = {obj["metadata"]["name"] for obj in claims if "deletionTimestamp" not in obj["metadata"]}
        wanted = self._size + 1 if staying & self._old else self._size
        names = [f"new-{self._made + number}" for number in range(1, wanted - len(staying) + 1)]
        self._made += len(names)
        self._cluster.create([claim(name) for name in names])
        return names
