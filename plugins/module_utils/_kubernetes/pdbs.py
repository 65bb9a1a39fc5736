"""Which PodDisruptionBudgets stand in the way of evicting a pod."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from . import objects, selectors
from .objects import Object, field
from .pods import Pod


class Pdb(NamedTuple):
    key: str
    namespace: str
    requirements: list[selectors.Requirement]
    problem: str
    disruptions_allowed: int
    always_allows_unready: bool


class PdbIndex:
    """Files each PDB under one label that it requires, so that a pod is compared with few of them."""

    def __init__(self, pdbs: Iterable[Object]) -> None:
        # A null selector matches no pod, and an empty one matches all.
        parsed = [_parse(pdb) for pdb in pdbs if field(pdb, "spec", "selector") is not None]
        popularity = Counter((pdb.namespace, needed) for pdb in parsed for needed in pdb.requirements)
        # By namespace, key and value. A value of None stands for any.
        self._by_label: dict[tuple[str, str, str | None], list[Pdb]] = defaultdict(list)
        self._unfiled: dict[str, list[Pdb]] = defaultdict(list)
        self._known: dict[tuple[str, tuple[tuple[str, str], ...]], list[Pdb]] = {}
        for pdb in parsed:
            required = {
                needed: popularity[pdb.namespace, needed]
                for needed in pdb.requirements
                if needed.operator in ("In", "Exists")
            }
            if not required:
                self._unfiled[pdb.namespace].append(pdb)
                continue
            rarest = min(required, key=required.__getitem__)
            for value in rarest.values or [None]:
                self._by_label[pdb.namespace, rarest.key, value].append(pdb)

    def over(self, pod: Pod) -> list[Pdb]:
        """The PDBs that select this pod, and those of its namespace whose selector cannot be read."""
        # The replicas of a workload have the same labels, and so the same answer.
        question = pod.namespace, tuple(pod.labels.items())
        if question not in self._known:
            candidates = list(self._unfiled.get(pod.namespace, ()))
            for key, value in pod.labels.items():
                candidates += self._by_label.get((pod.namespace, key, value), ())
                candidates += self._by_label.get((pod.namespace, key, None), ())
            self._known[question] = [pdb for pdb in candidates if selectors.matches(pdb.requirements, pod.labels)]
        return self._known[question]

    def objections(self, pod: Pod) -> list[tuple[str, str]]:
        """Each PDB that would refuse to let this pod be evicted, with the cause."""
        pdbs = self.over(pod)
        found = [(pdb.key, f"has a selector that cannot be read ({pdb.problem})") for pdb in pdbs if pdb.problem]
        covering = [pdb for pdb in pdbs if not pdb.problem]
        if len(covering) > 1:
            return found + [(pdb.key, "overlaps another PDB, so eviction is refused") for pdb in covering]
        return found + [
            (pdb.key, "allows no disruption")
            for pdb in covering
            if pdb.disruptions_allowed <= 0 and not (pdb.always_allows_unready and pod.unready)
        ]


def _parse(pdb: Object) -> Pdb:
    try:
        requirements, problem = selectors.parse(pdb["spec"]["selector"]), ""
    except ValueError as error:
        requirements, problem = [], str(error)
    return Pdb(
        key=objects.namespaced_name(pdb),
        namespace=pdb["metadata"]["namespace"],
        requirements=requirements,
        problem=problem,
        disruptions_allowed=field(pdb, "status", "disruptionsAllowed") or 0,
        always_allows_unready=pdb["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow",
    )
