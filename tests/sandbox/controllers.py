"""The real kube-controller-manager and kube-scheduler, beside a sandbox. Neither listens on any port."""

from contextlib import ExitStack, contextmanager

from . import binaries, processes
from . import builders as b
from .kubelets import running_kubelets

# The attach-detach controller is left out so that tests can write VolumeAttachments, and the node lifecycle controller
# because it would need a heartbeat from every Node.
CONTROLLERS = ("deployment", "replicaset", "daemonset", "statefulset", "disruption", "garbagecollector", "podgc")


@contextmanager
def running_controllers(cluster, further=()):
    """Yields the Kubelets, once the controllers are at work."""
    common = {
        "kubeconfig": cluster.kubeconfig,
        "leader-elect": "false",
        "secure-port": 0,
        "kube-api-qps": 500,
        "kube-api-burst": 1000,
    }
    programs = {
        "kube-controller-manager": common | {"controllers": ",".join((*CONTROLLERS, *further))},
        "kube-scheduler": common,
    }
    with ExitStack() as stack:
        started = [
            stack.enter_context(processes.running(binaries.find(name), flags, cluster.folder))
            for name, flags in programs.items()
        ]
        # With no port to ask, the sign of life is a Deployment's pod that the scheduler has given a condition.
        cluster.create(b.deployment("probe"))
        processes.wait_until(
            lambda: any(pod["status"].get("conditions") for pod in cluster.list("Pod")), started, cluster.folder
        )
        cluster.clear()
        yield stack.enter_context(running_kubelets(cluster))
