"""The files that are written from one source each: the modules' return values, and the roles' variables."""

import re
from pathlib import Path

import yaml

from ..sandbox.binaries import ROOT

RETURNS = yaml.safe_load(Path(__file__).with_name("returns.yml").read_text())
ROLES = {
    "lifecycle": "Register and initialize nodes, enforce their time limits, and mirror their readiness",
    "capacity": "Relabel reserved capacity that has become on-demand",
    "disruption": "Keep the disruption taint on the selected nodes",
    "repair": "Delete the claims of nodes that have been broken for too long",
    "retirement": "Replace the nodes that are due",
    "machines": "Scale pools, and launch, drain and terminate their machines through your own task files",
    "maintenance": "Drain each host's Node, run your tasks on it, and return it",
    "report": "Say what a pass did, and write its reports",
}
OF_EVERY_ROLE = [
    f"karpenter_{name}"
    for name in ("context", "kubeconfig", "node_pools", "node_classes", "controlled_node_classes", "strict")
]


def files():
    """Each path, with what it is to hold."""
    found = {}
    for name in RETURNS["modules"]:
        path = ROOT / f"plugins/modules/{name}.py"
        before, _, after = re.split(
            r'(?<=\nRETURN = r"""\n)(.*?)(?=""")', path.read_text(), maxsplit=1, flags=re.DOTALL
        )
        found[path] = before + _dumped(returned_by(name)) + after
    for role, summary in ROLES.items():
        described = [*_variables_under(f"The role `{role}`"), *_variables_under("For every playbook, role and module")]
        wanted = [(name, text) for name, text in described if name.startswith(role) or name in OF_EVERY_ROLE]
        options = {name: {"type": "raw", "description": text} for name, text in wanted}
        main = {
            "short_description": summary,
            "description": "Every variable may be given as text, as C(-e) and AWX surveys deliver it.",
            "author": "The nodeops.karpenter authors",
            "options": options,
        }
        note = "# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.\n"
        found[ROOT / f"roles/{role}/meta/argument_specs.yml"] = (
            f"---\n{note}{_dumped({'argument_specs': {'main': main}})}"
        )
        unset = "".join(f"{name}:\n" for name in options if name.startswith(role))
        found[ROOT / f"roles/{role}/defaults/main.yml"] = (
            f"---\n# Written by `make reference`. Each is unset, and docs/variables.md says what that means.\n{unset}"
        )
    return found


def returned_by(module):
    own = dict(RETURNS["modules"][module])
    values = dict(RETURNS["shared"]["always"])
    if actions := own.pop("actions", None):
        values |= RETURNS["shared"]["step"]
        listed = ", ".join(f"C({action})" for action in actions)
        values["changes"] = {**values["changes"], "action": values["changes"]["action"].format(actions=listed)}
        values["waiting"] = values["waiting"] | own.pop("waiting", {})
    return {name: _expanded(value) | {"returned": "success"} for name, value in (values | own).items()}


def _expanded(value):
    types, _, description = (value if isinstance(value, str) else value["is"]).partition(" | ")
    type_, _, elements = types.partition(" of ")
    entry = {"description": description, "type": type_, **({"elements": elements} if elements else {})}
    if isinstance(value, dict):
        entry["contains"] = {name: _expanded(inner) for name, inner in value.items() if name != "is"}
    return entry


def _variables_under(heading):
    section = (ROOT / "docs/variables.md").read_text().split(f"## {heading}")[1].split("\n## ")[0]
    for name, default, meaning in re.findall(r"^\| `(\w+)` \|(.*?)\| (.*) \|$", section, re.MULTILINE):
        text = f"{meaning} Default: {default.strip()}." if default.strip() else meaning
        yield name, re.sub(r"`(.*?)`", r"C(\1)", re.sub(r"\[(.*?)\]\(.*?\)", r"\1", text))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def _dumped(value):
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=100)
