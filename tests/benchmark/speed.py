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
from .measure import Table, run, spread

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
                one.create(fleet.machines(count))
            rounds.append(_one_round(cluster, twin, count))
        print(*(f"  {name}: {seconds:.2f} s" for name, seconds in rounds[-1].items()), sep="\n", flush=True)
    if count < TARGET_NODES:
        print(f"The targets are for {TARGET_NODES} nodes. On fewer, start-up outweighs the work, so none is judged.")

    table = Table("Work", "Seconds", "Beside", "Seconds", "Ratio", "Target")
    for work, yardstick, bound, target in (
        ("registration", "the floor", "at most", 1.8),
        ("registration", "a k8s_taint loop", "faster by at least", 150),
        ("idle reconcile", "a k8s_info listing", "at most", 0.35),
        ("idle reconcile with a TTL set", "a k8s_info listing", "at most", 0.35),
    ):
        ratios = [r[work] / r[yardstick] if bound == "at most" else r[yardstick] / r[work] for r in rounds]
        seconds = [f"{median(r[name] for r in rounds):.1f}" for name in (work, yardstick)]
        met = median(ratios) <= target if bound == "at most" else median(ratios) >= target
        table.add(
            work,
            seconds[0],
            yardstick,
            seconds[1],
            spread(ratios, 2 if target < 10 else 0),
            f"{bound} {target}",
            met=met if count >= TARGET_NODES else None,
        )
    return table.show()


def _one_round(cluster, twin, count):
    names = cluster.names("NodeClaim")
    seconds = {"the floor": _floor(twin, names)}
    register = ("ansible", "localhost", "-m", "nodeops.karpenter.registration")
    seconds["registration"] = run(cluster, *register, expect=f"Registered {count} NodeClaims").seconds

    reconcile = ("ansible-playbook", "nodeops.karpenter.reconcile")
    listing = ("ansible-playbook", HERE / "list_with_k8s_info.yml")
    run(cluster, *reconcile)
    # kubernetes.core caches API discovery on disk, so its first run is not a fair one.
    run(cluster, *listing)
    commands = {
        "idle reconcile": reconcile,
        "idle reconcile with a TTL set": (*reconcile, "-e", "lifecycle_ttl=10m"),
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
