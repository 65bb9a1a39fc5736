"""Each piece of work beside its yardstick, on the same fleet or its twin, in the same run."""

import http.client
import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from ..sandbox.server import running_cluster
from . import fleet
from .measure import Table, every_step_on, run, spread

HERE = Path(__file__).parent
THREADS = 8
LOOPED = 10
TARGET_NODES = 1000


def measure(crds, count, repeats):
    rounds = []
    for repeat in range(repeats):
        print(f"Round {repeat + 1} of {repeats} on {count} nodes, which takes a few minutes...", flush=True)
        # The floor gets a twin, so that neither works on objects that the other has changed.
        with running_cluster(crds) as cluster, running_cluster(crds) as twin:
            for one in (cluster, twin):
                one.create(fleet.machines(count, replicas=count))
            rounds.append(_one_round(cluster, twin, count))
        print(*(f"  {name}: {seconds:.2f} s" for name, seconds in rounds[-1].items()), sep="\n", flush=True)
    if count < TARGET_NODES:
        print(f"The targets are for {TARGET_NODES} nodes. On fewer, start-up outweighs the work, so none is judged.")

    table = Table("Work", "Seconds", "Beside", "Seconds", "Ratio", "Target")
    for work, yardstick, target in (
        ("registration", "the floor", 1.8),
        ("a quiet default pass", "a k8s_info listing", 0.35),
        ("a quiet pass with every step on", "a k8s_info listing", 0.45),
        ("registration", "a k8s_taint loop", None),
    ):
        ratios = [one[work] / one[yardstick] for one in rounds]
        seconds = [f"{median(one[name] for one in rounds):.1f}" for name in (work, yardstick)]
        met = median(ratios) <= target if target and count >= TARGET_NODES else None
        bound = f"at most {target}" if target else "none"
        table.add(work, seconds[0], yardstick, seconds[1], spread(ratios, 2 if target else 4), bound, met=met)
    return table.show()


def _one_round(cluster, twin, count):
    names = cluster.names("NodeClaim")
    seconds = {"the floor": _floor(twin, names)}
    register = ("ansible", "localhost", "-m", "nodeops.karpenter.registration")
    seconds["registration"] = run(cluster, *register, expect=f"Registered {count} NodeClaims").seconds

    reconcile = ("ansible-playbook", "nodeops.karpenter.reconcile")
    listing = ("ansible-playbook", HERE / "list_with_k8s_info.yml")
    everything = (*reconcile, "-e", every_step_on(cluster.folder))
    run(cluster, *everything)
    # kubernetes.core caches API discovery on disk, so its first run is not a fair one.
    run(cluster, *listing)
    commands = {
        "a quiet default pass": reconcile,
        "a quiet pass with every step on": everything,
        "a k8s_info listing": listing,
    }
    turns = [{name: run(cluster, *command, expect="changed=0") for name, command in commands.items()} for _ in range(3)]
    seconds |= {name: median(turn[name].seconds for turn in turns) for name in commands}

    def loop(some):
        nodes = json.dumps({"nodes": [f"node-{name}" for name in some]})
        return run(
            cluster, "ansible-playbook", HERE / "loop_with_k8s_taint.yml", "-e", nodes, expect="changed=1"
        ).seconds

    # The difference leaves Ansible's start-up out of what is scaled.
    one, several = loop(names[:1]), loop(names[1 : LOOPED + 2])
    seconds["a k8s_taint loop"] = one + (several - one) / LOOPED * (count - 1)
    return seconds


def _floor(cluster, names):
    """One small Node patch and one status patch a node, on bare kept-alive HTTPS."""
    context = ssl.create_default_context(cafile=cluster.ca_cert)
    headers = {"Authorization": f"Bearer {cluster.token}", "Content-Type": "application/json-patch+json"}

    def patch_all(share):
        connection = http.client.HTTPSConnection(urlsplit(cluster.url).netloc, context=context)
        for name in share:
            for path, pointer in (
                (f"/api/v1/nodes/node-{name}", "/metadata/labels/floor"),
                (f"/apis/karpenter.sh/v1/nodeclaims/{name}/status", "/status/imageID"),
            ):
                connection.request(
                    "PATCH", path, json.dumps([{"op": "add", "path": pointer, "value": "x"}]).encode(), headers
                )
                response = connection.getresponse()
                response.read()
                assert response.status == 200
        connection.close()

    start = time.perf_counter()
    with ThreadPoolExecutor(THREADS) as workers:
        list(workers.map(patch_all, (names[offset::THREADS] for offset in range(THREADS))))
    return time.perf_counter() - start
