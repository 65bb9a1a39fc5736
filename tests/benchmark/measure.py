"""Timing a whole process, and printing what was measured."""

import json
import statistics
import subprocess
import sys
from typing import NamedTuple

from ..other_collections import OTHERS
from ..sandbox import environment

# A small process in between, because a child's peak memory starts from its parent's, and ours holds a fleet.
_METER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
done = subprocess.run(sys.argv[1:], text=True, **streams)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps([done.returncode, time.perf_counter() - start, peak, done.stdout]))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def every_step_on(folder):
    """Variables with which every step runs, and has nothing to do in a settled fleet."""
    (folder / "nothing.yml").write_text("- ansible.builtin.fail:")
    return json.dumps(
        {
            "capacity_instances": {"aws:///eu-west-1a/i-m00000": "spot"},
            "disruption_label_selectors": "example.com/out",
            "repair_conditions": [{"type": "Ready", "status": "Unknown", "ttl": "15m"}],
            "retirement_rules": [{"older_than": "30d"}],
            "machines_node_pools": "default",
            "machines_scaling": True,
            "machines_launch_tasks": str(folder / "nothing.yml"),
            "machines_terminate_tasks": str(folder / "nothing.yml"),
        }
    )


def variables(cluster):
    found = environment.isolated(cluster.kubeconfig)
    return found | {"ANSIBLE_COLLECTIONS_PATH": f"{environment.COLLECTIONS}:{OTHERS}", "TMPDIR": str(cluster.folder)}


def run(cluster, *command, expect=""):
    metered = subprocess.run(
        [sys.executable, "-c", _METER, *map(str, command)], env=variables(cluster), capture_output=True, check=True
    )
    status, *figures = json.loads(metered.stdout)
    result = Run(*figures)
    if status or expect not in result.output:
        sys.exit(f"{command} did not say {expect!r}:\n{result.output[-3000:]}")
    return result


def spread(values, digits=2):
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


class Table:
    def __init__(self, *header):
        self.rows = [(*header, "Met"), ("---",) * (len(header) + 1)]
        self.all_met = True

    def add(self, *cells, met):
        """`met` is None where the target does not apply."""
        self.rows.append((*map(str, cells), {True: "yes", False: "NO", None: "-"}[met]))
        self.all_met &= met is not False

    def show(self):
        print("", *("| " + " | ".join(row) + " |" for row in self.rows), "", sep="\n", flush=True)
        return self.all_met
