"""The demo's second part: the example task files run a rack, under real controllers."""

import json
import subprocess
import sys
import textwrap

from ..looks import verdict
from . import builders as b
from . import environment
from . import rack as racks
from .waiting import eventually
from .watching import serving_pods, watching_ready_pods

_MOST_PASSES_OF_A_ROLL = 8
_ROUTINE = ("marked_waiting", "mirrored")


def expect(holds, what):
    if not holds:
        sys.exit(f"The demo went wrong. It expected that {what}.")


def say(text):
    print(f"\n{textwrap.fill(text, 110)}", flush=True)


class Story:
    def __init__(self, cluster):
        self._cluster = cluster
        self._rack = racks.Rack(cluster, cluster.folder / "rack", 3)
        self._passes = 0
        cluster.create(racks.pool())

    def one_machines_life(self):
        cluster, rack = self._cluster, self._rack
        print("\n=== One machine's life ===")
        say(
            "No Karpenter runs here. The task files in docs/examples/rack are the provider, and each pass below is "
            "the reconcile playbook with machines_node_pools=metal. Someone creates the NodeClaim first-1."
        )
        cluster.create(racks.claim("first-1"))
        self._pass()
        expect(rack.running() == ["server-1"], "a server was switched on")
        self._boot()
        self._pass()
        expect(self._is_initialized("first-1"), "the claim was initialized")

        cluster.create(b.deployment("hello", 2))
        eventually(lambda: len(serving_pods(cluster, "hello")) == 2)
        say("The scheduler puts two pods on server-1, and they run. Then someone deletes the claim.")
        cluster.delete("NodeClaim", "first-1")
        self._pass()
        expect(not serving_pods(cluster, "hello"), "the pods were evicted")
        expect(not (cluster.names("NodeClaim") or cluster.names("Node") or rack.running()), "the machine was released")
        say("The claim and the Node are gone, and server-1 is off and free.")
        cluster.delete("Deployment", "hello")

    def one_rule_rolls_a_pool(self):
        cluster, old = self._cluster, ["old-1", "old-2"]
        print("\n=== One rule rolls a pool ===")
        say("The pool gets two machines.")
        cluster.create([racks.claim(name) for name in old])
        self._pass()
        self._boot()
        self._pass()
        expect(all(map(self._is_initialized, old)), "both claims were initialized")
        for name in old:
            cluster.age(name, minutes=24 * 60)
        cluster.create(b.deployment("shop", 3), b.pdb("shop", {"app": "shop"}, minAvailable=2))
        eventually(lambda: len(serving_pods(cluster, "shop")) == 3)

        rules = [{"name": "new-image", "created_before": b.ago(60), "min_nodes": 2}]
        say("They run the 3 pods of the Deployment shop, whose PDB needs 2. The demo makes their claims a day old.")
        print("From now on, each pass has this rule:")
        print(f"  retirement_rules: {json.dumps(rules)}")
        replacer = racks.Replacer(cluster, len(old), old)
        with watching_ready_pods(cluster, "shop") as seen:
            for _ in range(_MOST_PASSES_OF_A_ROLL):
                for name in replacer.top_up():
                    say(f"The demo stands in for whatever creates replacements, and creates the claim {name}.")
                self._boot()
                if not (changed := self._pass(retirement_rules=rules)):
                    break
        expect(not changed, "the last pass changed nothing")
        expect(cluster.names("NodeClaim") == ["new-1", "new-2"], "both machines were replaced")
        expect(all(map(self._is_initialized, ["new-1", "new-2"])), "the replacements were initialized")
        expect(len(self._rack.running()) == 2, "no server was left on")
        expect(seen.minimum >= 2, "shop stayed available")
        say(f"Both machines were replaced, and shop never had fewer than {seen.minimum} ready pods.")

    def _is_initialized(self, name):
        return verdict(self._cluster.get("NodeClaim", name), "Initialized") == ("True", "Initialized")

    def _boot(self):
        for server in self._rack.boot():
            say(f"{server} boots, and its kubelet joins the cluster.")

    def _pass(self, **variables):
        """Prints what the pass's report says was done, and returns whether it changed anything."""
        report = self._cluster.folder / "report.json"
        given = {**self._rack.variables, "machines_wait": "1m", "report_json_path": str(report), **variables}
        done = subprocess.run(
            ["ansible-playbook", "nodeops.karpenter.reconcile", "-e", json.dumps({"karpenter_strict": True, **given})],
            env=environment.isolated(self._cluster.kubeconfig),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        if done.returncode:
            sys.exit(done.stdout)
        self._passes += 1
        summary = json.loads(report.read_text())
        print(f"\n  Pass {self._passes}" if summary["changed"] else f"\n  Pass {self._passes} changes nothing.")
        for name, step in summary["steps"].items():
            changes = [entry for entry in step["changes"] if entry["action"] not in _ROUTINE]
            if claims := [entry["name"] for entry in changes if entry["kind"] == "NodeClaim"]:
                print(f"    {name} ({', '.join(claims)}): {step['msg']}")
            if name == "retirement":
                for entry in step["waiting"]:
                    print(f"    {name} ({entry['name']}) waits: {entry['message']}.")
        sys.stdout.flush()
        return summary["changed"]
