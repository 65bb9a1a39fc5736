"""A live Karpenter with its kwok provider, which makes Nodes and needs no cloud."""

import signal
import uuid
from contextlib import contextmanager

from ..looks import conditions
from ..sandbox import builders as b
from ..sandbox import processes
from ..sandbox.waiting import eventually
from ..sandbox.watching import ready_status, serving_pods

LEASE = ("Lease", "karpenter-leader-election", "kube-system")
# Every machine has 2 CPUs, so it fits one pod of add_workload.
REQUIREMENTS = [
    {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["c-2x-amd64-linux"]},
    {"key": b.CAPACITY_TYPE, "operator": "In", "values": ["on-demand"]},
]


@contextmanager
def running_karpenter(program, cluster):
    """Yields a Karpenter once it holds its Lease."""
    metrics_port, health_port = processes.reserved_ports(2)
    flags = {
        "leader-election-namespace": "kube-system",
        "feature-gates": "StaticCapacity=true",
        "metrics-port": metrics_port,
        "health-probe-port": health_port,
        "batch-idle-duration": "200ms",
    }
    # It takes any setting from its environment too, so it is given no more than this.
    variables = {"KUBECONFIG": str(cluster.kubeconfig)}
    with processes.running(program, flags, cluster.folder, variables) as process:
        processes.wait_until(lambda: cluster.get(*LEASE), [process], cluster.folder)
        karpenter = Karpenter(cluster, process, processes.log_of(program, cluster.folder))
        yield karpenter
        # pytest shows this beside a test that failed.
        print(karpenter.log())
        assert process.poll() is None, "Karpenter exited during the test."


class Karpenter:
    def __init__(self, cluster, process, log):
        self.cluster = cluster
        self._process = process
        self._log = log

    def log(self):
        return self._log.read_text()

    @contextmanager
    def standing_still(self):
        """For a look at the cluster before it reacts. Within a few seconds, it keeps its Lease."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def add_node_class(self, name="default", registration_delay="0s"):
        """Returns the reference to it, as the builders take it in `node_class`."""
        self.cluster.create(
            {
                "apiVersion": "karpenter.kwok.sh/v1alpha1",
                "kind": "KWOKNodeClass",
                "metadata": {"name": name},
                "spec": {"nodeRegistrationDelay": registration_delay},
                "status": {"conditions": [b.condition("Ready")]},
            }
        )
        return {"group": "karpenter.kwok.sh", "kind": "KWOKNodeClass", "name": name}

    def add_pool(self, name="default", *budgets, registration_delay="0s", claim_spec=None, **fields):
        """A Ready NodePool, with a node class of the same name. With `replicas`, it is static and needs no pods."""
        node_class = self.add_node_class(name, registration_delay)
        claim_spec = {"requirements": REQUIREMENTS, **(claim_spec or {})}
        self.cluster.create(b.pool(name, *budgets, node_class=node_class, claim_spec=claim_spec, **fields))
        eventually(lambda: ready_status(self.cluster.get("NodePool", name)) == "True")

    def add_workload(self, name, replicas, **fields):
        """A Deployment whose pods each need a machine of their own."""
        self.cluster.create(b.deployment(name, replicas, containers=[b.container(requests={"cpu": "1500m"})], **fields))

    def scale(self, workload, replicas):
        self.cluster.patch("Deployment", workload, {"spec": {"replicas": replicas}})

    def drift(self, pool="default"):
        """Change the pool's template, so that every claim that it has now is drifted."""
        template = {"metadata": {"annotations": {"example.com/revision": uuid.uuid4().hex}}}
        self.cluster.patch("NodePool", pool, {"spec": {"template": template}})

    def is_settled(self, machines, **workloads):
        """Whether there are exactly so many machines, all Ready and staying, and each workload has so many pods."""
        claims, nodes = self.cluster.list("NodeClaim"), self.cluster.list("Node")
        return (
            len(claims) == len(nodes) == machines
            and all(
                ready_status(obj) == "True" and "deletionTimestamp" not in obj["metadata"] for obj in claims + nodes
            )
            and not any(conditions(claim).keys() & {"Drifted", "DisruptionReason"} for claim in claims)
            and all(len(serving_pods(self.cluster, name)) == count for name, count in workloads.items())
        )
