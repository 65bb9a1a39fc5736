"""The demo's second part: a rack of pretend servers is scaled, rolled and patched, under real controllers."""

import json
import shlex
import subprocess
import sys
import textwrap

from ..looks import labels, verdict
from . import builders as b
from . import environment, servers
from .background import repeating
from .waiting import eventually
from .watching import serving_pods, watching_ready_pods

_MOST_PASSES = 12
_SIZE = 3
_RULE = {"name": "template", "drifted": True, "timeout": "5s"}
_PLAY = """\
- hosts: nodes
  gather_facts: false
  roles:
    - role: nodeops.karpenter.maintenance
      vars: {maintenance_tasks: patch.yml}
"""


def expect(holds, what):
    if not holds:
        sys.exit(f"The demo went wrong. It expected that {what}.")


def say(text):
    print(f"\n{textwrap.fill(text, 110)}", flush=True)


class Story:
    def __init__(self, cluster):
        self._cluster = cluster
        self._servers = servers.Servers(cluster, cluster.folder / "rack", _SIZE + 1)

    def scale_a_pool(self):
        print("\n=== A pool gets its size ===")
        say(
            "No Karpenter runs here. An inventory has four servers, and two task files switch one on and off. "
            f"The NodePool metal has replicas: {_SIZE}. Each pass below is the reconcile playbook."
        )
        self._cluster.create(servers.pool(_SIZE))
        self._pass()
        self._pass()
        claims = self._cluster.list("NodeClaim")
        expect([verdict(one, "Initialized")[0] for one in claims] == ["True"] * _SIZE, "three nodes initialized")
        shop = b.deployment("shop", _SIZE, **b.spread("shop"))
        self._cluster.create(shop, b.pdb("shop", {"app": "shop"}, minAvailable=2))
        eventually(lambda: len(serving_pods(self._cluster, "shop")) == _SIZE)
        say("Each node now runs one pod of the Deployment shop, whose PDB needs two.")

    def roll_it(self):
        print("\n=== One command rolls it ===")
        say("Passes go on in the background, as a schedule's would, and launch and drain the machines.")
        old = self._cluster.names("NodeClaim")
        with watching_ready_pods(self._cluster, "shop") as seen, repeating(lambda: self._pass(is_quiet=True)):
            self._show("nodeops.karpenter.roll", "-e", "roll_node_pools=metal")
        expect(set(old).isdisjoint(self._cluster.names("NodeClaim")), "every machine was replaced")
        expect(len(self._servers.running()) == _SIZE, "no server was left on")
        expect(seen.minimum >= 2, "shop stayed available")
        say(f"All three machines were replaced, and shop never had fewer than {seen.minimum} Ready pods.")

    def patch_it(self):
        print("\n=== Its nodes are patched in place ===")
        folder, nodes = self._cluster.folder, self._cluster.names("Node")
        (folder / "maintain.yml").write_text(_PLAY)
        (folder / "patch.yml").write_text("- name: Pretend to patch\n  ansible.builtin.debug: {msg: Patched.}\n")
        (folder / "nodes.ini").write_text("\n".join(["[nodes]", *nodes]))
        with watching_ready_pods(self._cluster, "shop") as seen, repeating(self._cluster.kubelets.renew_leases):
            self._show("-i", "nodes.ini", "maintain.yml")
        expect(not any(node["spec"].get("unschedulable") for node in self._cluster.list("Node")), "all were returned")
        expect(seen.minimum >= 2, "shop stayed available")
        say(f"All three nodes were patched, and shop never had fewer than {seen.minimum} Ready pods.")

    def stop_at_a_bad_image(self):
        print("\n=== A roll stops by itself at a bad image ===")
        say(f"The pool's template gets an image on which shop crashes. Each pass has the rule {json.dumps(_RULE)}.")
        servers.change_image(self._cluster, "bad")
        for _ in range(_MOST_PASSES):
            if errors := self._pass(retirement_rules=[_RULE])["steps"]["retirement"]["errors"]:
                break
        expect([error["reason"] for error in errors] == ["RollStalled"], "the roll stalled")
        images = sorted(labels(node)[servers.IMAGE] for node in self._cluster.list("Node"))
        expect(images == ["bad", "v1", "v1"], "only one node was replaced")
        expect(len(serving_pods(self._cluster, "shop")) == 2, "shop stayed available")
        say("One node went, and no more. Every pass now fails with RollStalled, and shop keeps two Ready pods.")

    def _ansible(self, *arguments, **options):
        variables = environment.isolated(self._cluster.kubeconfig) | {"ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false"}
        return subprocess.run(
            ["ansible-playbook", *arguments],
            cwd=self._cluster.folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            text=True,
            check=False,
            **options,
        )

    def _show(self, *arguments):
        print(f"$ ansible-playbook {shlex.join(arguments)}", flush=True)
        expect(self._ansible(*arguments).returncode == 0, "the playbook succeeded")

    def _pass(self, *, is_quiet=False, **variables):
        """Prints what the pass's report says was done, and returns the report."""
        self._servers.boot()
        report = self._cluster.folder / "report.json"
        report.unlink(missing_ok=True)
        given = json.dumps({"machines_wait": "1m", "report_json_path": str(report), **variables})
        done = self._ansible(
            "nodeops.karpenter.reconcile", "-i", self._servers.inventory, "-e", given, stdout=subprocess.PIPE
        )
        expect(report.exists() and (variables or not done.returncode), f"the pass succeeded:\n{done.stdout}")
        summary = json.loads(report.read_text())
        if not is_quiet:
            print("\n  A pass" if summary["changed"] or summary["failed"] else "\n  A pass changes nothing.")
            for name, step in summary["steps"].items():
                if step["changed"] or step["failed"]:
                    print(f"    {name}: {step['msg']}", flush=True)
        return summary
