"""Say what would go wrong later. It plans no write."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..._common import parsing
from ..._common.errors import Forbidden
from ..._common.grouping import grouped
from ..._common.prose import counted, some
from ..._engine.plan import Plan
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import claims, pauses, permissions, sources
from ..._karpenter.fleet import Fleet
from ..._karpenter.permissions import Permission
from ..._karpenter.residents import Residents
from ..._kubernetes import objects
from ..._kubernetes.sources import OWN_ACCESS, PDBS, Source
from ..._ledger import history
from ..._ledger.ledger import LEDGER
from ..._outage.flights import FLIGHTS
from .. import selection
from ..control import Control, ControlOptions
from ..retirement import rules
from ..selection import Selection, warn_of_unknown_pools
from . import pods, pools
from .finding import ERROR, Finding

_JOBS = (permissions.PASS, permissions.TERMINATION, permissions.SCALING, permissions.MAINTENANCE, permissions.PAUSE)


class Options(NamedTuple):
    selection: Selection
    control: ControlOptions
    rules: tuple[rules.Rule, ...]
    jobs: frozenset[str]

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> Options:
        jobs = {parsing.choice("jobs", job, _JOBS) for job in parsing.names(params["jobs"]) or ()}
        given = rules.parse("retirement_rules", params["retirement_rules"])
        return cls(
            Selection.parse(params), ControlOptions.parse(params), given, frozenset({permissions.READING, *jobs})
        )


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(), Fleet(snapshot, tolerant=True)
    findings = list(_missing_permissions(snapshot, options))
    try:
        # One at a time, so that those before a list that is refused are kept.
        for finding in _of_the_cluster(result, fleet, options):
            findings.append(finding)
    except Forbidden as refusal:
        result.warn(f"The checks stopped early. {refusal}")
    findings.sort(key=lambda finding: finding.severity != ERROR)
    errors = len([finding for finding in findings if finding.severity == ERROR])
    result.returned = {
        "msg": f"Found {counted(errors, 'error')} and {counted(len(findings) - errors, 'warning')}.",
        "findings": [finding.as_json() for finding in findings],
    }
    return result


def _missing_permissions(snapshot: Snapshot, options: Options) -> Iterator[Finding]:
    asked = (one._replace(jobs=tuple(job for job in one.jobs if job in options.jobs)) for one in permissions.ALL)
    needed = {one: _question(one) for one in asked if one.jobs}
    snapshot.need(*needed.values())
    missing = [one for one, question in needed.items() if snapshot.read(question) != [True]]
    for manifest, lacking in grouped(missing, lambda one: one.manifests[0]).items():
        message = f"The account {history.user(snapshot)} may not {some(list(map(str, lacking)), 6)}"
        cure = f"Run as an account that has {manifest}, which 'kubectl apply -k {manifest}' sets up"
        yield Finding("MissingPermission", list(map(str, lacking)), message, cure, ERROR)


def _question(one: Permission) -> Source:
    resource, _slash, subresource = one.resource.partition("/")
    asked = {"verb": one.verb, "group": one.group, "resource": resource, "subresource": subresource}
    return OWN_ACCESS._replace(question=tuple({**asked, "namespace": one.namespace, "name": one.name}.items()))


def _of_the_cluster(result: Plan, fleet: Fleet, options: Options) -> Iterator[Finding]:
    snapshot, chosen = fleet.snapshot, options.selection
    control = Control(fleet, result, options.control, only_reads=True)
    if sources.NODE_CLAIMS.kind in snapshot.missing_kinds:
        result.warn(
            "This cluster has no NodeClaim CRD, so only maintenance works in it. Check that it is the right one"
        )
    if down := control.lapsed_lease():
        cure = "Start Karpenter. If it has been removed for good, delete its Lease"
        yield Finding(down.reason, [down.object], down.message, cure, ERROR)
    fleet.ledger.open(FLIGHTS, pauses.PAUSES)
    if fleet.ledger.problem and not snapshot.refusal(LEDGER):
        yield Finding(
            "LedgerUnusable",
            ["ConfigMap/kube-system/nodeops-karpenter"],
            str(fleet.ledger.problem),
            "Until then, no step takes a node away",
            ERROR,
        )

    machines = chosen.machines(fleet, result, read_only=True)
    for rule in options.rules:
        warn_of_unknown_pools(
            fleet, result, f"{rule.label}.node_pools", rule.selection.node_pools or (), read_only=True
        )
    covered = set()
    for pool in fleet.pools:
        if chosen.admits((), objects.name(pool)) and chosen.admits_class(claims.pool_class(pool)):
            state = fleet.pool_state(objects.name(pool))
            covering = [rule for rule in options.rules if pools.covers(rule, state)]
            covered |= {state.name} if covering else set()
            yield from pools.examine(fleet, state, covering, is_controlled=bool(control.of_pool(pool)))

    residents = Residents(snapshot)
    active = [pod for pod in snapshot.read(sources.PODS) if pod.active]
    yield from pods.of_pdbs(snapshot.read(PDBS), active, residents, {machine.node_name for machine in machines})
    yield from pods.of_single_replicas(active, residents, [one for one in machines if one.node_pool in covered])


STEP = Step(
    name="doctor",
    arguments={
        **dict.fromkeys(("node_pools", "node_classes", "controlled_node_classes"), selection.NAMES),
        "retirement_rules": {"type": "raw"},
        "jobs": {**selection.NAMES, "default": [permissions.PASS]},
    },
    parse=Options.parse,
    reads=(),
    plan=plan,
    read_only=True,
    needs_claims=False,
)
