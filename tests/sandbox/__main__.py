"""make demo and make sandbox."""

import argparse
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from . import binaries, demo_fleet, environment
from .controllers import running_controllers
from .demo_rack import Story, expect
from .server import running_cluster

RECONCILE = [
    "ansible-playbook",
    "nodeops.karpenter.reconcile",
    *(word for name, value in demo_fleet.VARIABLES.items() for word in ("-e", f"{name}={value}")),
]
STATUS = ["ansible-playbook", "nodeops.karpenter.status"]


def demo(cluster):
    reconcile_a_fleet(cluster)
    cluster.clear()
    print("Emptying the cluster, and starting kube-controller-manager and kube-scheduler...", flush=True)
    with running_controllers(cluster) as cluster.kubelets:
        story = Story(cluster)
        story.scale_a_pool()
        story.roll_it()
        story.patch_it()
        story.stop_at_a_bad_image()


def reconcile_a_fleet(cluster):
    for title, command in (
        ("One pass over a small fleet", RECONCILE),
        ("The fleet now, and why node-db-1 is not going away", STATUS),
    ):
        print(f"\n=== {title} ===\n$ {shlex.join(command)}", flush=True)
        variables = environment.isolated(cluster.kubeconfig) | {"ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false"}
        if status := subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, check=False).returncode:
            sys.exit(status)
    expect(cluster.get("NodeClaim", "gpu-1") is None, "the claim that never registered was deleted")


def serve(cluster):
    folders = f"{Path(sys.executable).parent}:{binaries.find('kubectl').parent}"
    print(
        "\nThe sandbox is running. In another terminal:\n\n"
        f"  export KUBECONFIG={shlex.quote(str(cluster.kubeconfig))}\n"
        f"  export ANSIBLE_COLLECTIONS_PATH={shlex.quote(str(environment.COLLECTIONS))}\n"
        f'  export PATH={shlex.quote(folders)}:"$PATH"\n'
        "  export PYTHONWARNINGS='ignore:DSA is deprecated'\n"
        "  unset K8S_AUTH_HOST K8S_AUTH_KUBECONFIG K8S_AUTH_CONTEXT K8S_AUTH_API_KEY\n\n"
        f"  {shlex.join(STATUS)}\n  {shlex.join(RECONCILE)}\n  kubectl get nodeclaims,nodes\n\n"
        "To retire or repair a node, add -e machines_node_pools=web,db, which gives the claims their finalizer.\n"
        "There is no kubelet or controller here, so an evicted pod stays Terminating until you delete it by force.\n"
        "Press Ctrl-C here to stop it.",
        flush=True,
    )
    signal.pause()


def main():
    modes = {"demo": demo, "serve": serve}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=modes)
    mode = modes[parser.parse_args().mode]
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    environment.link_collection()
    try:
        print("Starting etcd and kube-apiserver on loopback...", flush=True)
        with running_cluster() as cluster:
            cluster.create(demo_fleet.objects())
            mode(cluster)
    except KeyboardInterrupt:
        print()
    print("The servers are stopped.")


main()
