"""make benchmark. It exits non-zero if a target is missed."""

import argparse
import os
import platform
import sys
from importlib.metadata import version

from ..sandbox import environment
from ..sandbox.server import OWN_CRDS
from . import drain, launches, maintenance, pods, scale, speed

TABLES = ("speed", "drain", "pods", "scale", "status", "launches", "maintenance")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument("--nodes", type=int, default=speed.TARGET_NODES, help="the fleet for speed and pods")
parser.add_argument("--drained", type=int, default=drain.TARGET_NODES, help="the fleet for drain")
parser.add_argument("--sizes", type=int, nargs=2, default=[500, 5000], help="the fleets for scale and status")
options = parser.parse_args()
if options.repeats < 1:
    parser.error("--repeats must be at least 1")
if options.nodes < speed.LOOPED + 2:
    parser.error(f"--nodes must be at least {speed.LOOPED + 2}, which the k8s_taint loop takes")
if not 0 < options.sizes[0] < options.sizes[1] or any(size % 10 for size in options.sizes):
    parser.error("--sizes takes two multiples of ten, the smaller first")

environment.link_collection()
for variable in list(filter(environment.is_foreign, os.environ)):
    del os.environ[variable]
crds = os.environ.get("KARPENTER_CRDS") or OWN_CRDS
libraries = ", ".join(f"{name} {version(name)}" for name in ("ansible-core", "kubernetes"))
print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}, CRDs from {crds}", flush=True)
tables = {
    "speed": lambda: speed.measure(crds, options.nodes, options.repeats),
    "drain": lambda: drain.measure(crds, options.drained, options.repeats),
    "pods": lambda: pods.measure_one_node(crds, options.nodes, options.repeats),
    "scale": lambda: scale.measure(crds, options.sizes, options.repeats),
    "launches": lambda: launches.measure(crds),
    "maintenance": lambda: maintenance.measure(crds),
    "status": lambda: pods.measure_status(crds, options.sizes, options.repeats),
}
met = [tables[name]() for name in options.only]
sys.exit(0 if all(met) else "A target was missed: see the rows marked NO.")
