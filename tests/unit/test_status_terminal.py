import json

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.module_utils._report.fleet.table import status_table

from ..sandbox import builders as b
from ..status import fleets
from .world import World


def shown(*objects, explain=False, **options):
    return status_table(fleets.read(b.karpenter_lease(), *objects, **options), explain=explain)


def row_of(name, lines):
    return next(line for line in lines if line.startswith(f"{name}  "))


def test_it_leads_with_the_server_the_pauses_and_the_grouped_verdicts():
    lines = shown(*fleets.showcase())
    assert lines[0] == f"60 nodes. Server {fleets.SERVER}, context {fleets.CONTEXT}."
    assert lines[1] == "Karpenter is running."
    assert lines[2].startswith("PAUSED: pool gpu, until 2026-03-04 18:00 UTC")
    assert [line.split()[0] for line in lines if line.startswith(("VERDICT ", "POOL ", "NODE "))] == [
        "VERDICT",
        "POOL",
        "NODE",
    ]
    assert row_of("HeldByBudget", lines).endswith(
        "12 drifted (AMIDrift) for 2d18h, held by the budget of pool web until 20:00 UTC"
    )


@pytest.mark.parametrize("explain", [False, True])
def test_it_fits_120_columns_as_debug_prints_it_and_cuts_no_name(explain):
    name, pool = "ip-10-120-133-201.ap-southeast-2.compute.internal", "general-purpose"
    long = [b.pool(pool), b.running(name, pool=pool), b.pod("checkout-" + "x" * 50, name, protected="true")]
    lines = shown(*fleets.showcase(), *long, retirement_rules=fleets.RULES, explain=explain)
    assert max(len(" " * 8 + json.dumps(line) + ",") for line in lines) <= 120
    assert "  Blocked: pod default/" in row_of(f"node-{name}", lines)


def test_a_named_node_is_explained_in_full():
    lines = shown(*fleets.showcase(), names=["db-0"], retirement_rules=fleets.RULES, explain=True)
    start = lines.index("node-db-0: PDB default/postgres allows no disruption, and holds app-db-0")
    assert lines[start + 1 :] == [
        "  Verdict:    Blocked",
        "  Objects:    PodDisruptionBudget/default/postgres",
        "              Pod/default/app-db-0",
        "  Blockers:   PodDisruptionBudget: PDB default/postgres allows no disruption, and holds app-db-0",
        "  Retirement: It is due under rule monthly, and waits until 2026-03-07 02:00 UTC (OutsideWindow). The window",
        "              of rule monthly opens at 2026-03-07 02:00 UTC",
        "  Events:     11:57 UTC DisruptionBlocked: Pdb prevents pod evictions",
    ]


def test_a_cordoned_node_is_shown_as_cordoned():
    well, ill = b.running("well"), b.running("ill", ready="False")
    for _claim, node in (well, ill):
        node["spec"]["unschedulable"] = True
    lines = shown(b.pool(), well, ill, b.running("open"))
    states = [row_of(f"node-{name}", lines).split()[2] for name in ("well", "ill", "open")]
    assert states == ["Cordoned", "NotReady,Cordoned", "Ready"]
    assert lines[-1] == "States: 2 Ready, 1 NotReady; 2 of them cordoned"


@pytest.mark.parametrize(
    ("holder", "verdict"),
    [
        (lambda: b.volume_attachment("left-over", "a", "data"), "AwaitingVolumeDetachment: data"),
        (lambda: b.pod("stuck", "a", deleting=True), "Draining: pod default/stuck"),
    ],
)
def test_what_holds_a_leaving_node_is_named_and_neither_budget_nor_finalizer_is_blamed(holder, verdict):
    leaving = b.running("a", claim_deleting=True, claim_finalizers=["karpenter.sh/termination"])
    lines = shown(b.pool("default", "0"), leaving, holder(), explain=True)
    row = row_of("node-a", lines)
    assert row.endswith(verdict)
    about_the_node = " ".join(lines[lines.index(row) :]).lower()
    assert "budget" not in about_the_node
    assert "karpenter.sh/termination" not in about_the_node


def test_a_budget_for_another_reason_is_not_blamed():
    pool = b.pool("default", {"nodes": "0", "reasons": ["Underutilized"]})
    lines = shown(pool, b.running("a", fleets.drifted()), b.pod("app", "a"), explain=True)
    assert "any Drifted, any Empty, 0 Underutilized" in row_of("default", lines)
    row = row_of("node-a", lines)
    assert row.endswith("  Eligible")
    assert "budget" not in " ".join(lines[lines.index(row) :]).lower()


def test_a_claim_whose_node_is_gone_is_lost_and_not_uninitialized():
    lines = shown(b.pool(), b.running("a")[0], explain=True)
    assert lines[-2:] == ["a: It registered, and its Node is gone", "  Verdict:    NodeLost"]


def test_a_static_pool_at_its_limit_is_named_as_the_cause():
    lines = shown(b.pool(replicas=1, limits={"nodes": "1"}), b.running("a", fleets.drifted()))
    assert row_of("node-a", lines).endswith("  NoRoomForReplacement")


def test_text_from_the_cluster_cannot_steer_the_terminal():
    lines = shown(*fleets.hostile(), explain=True)
    assert any("[2J" in line for line in lines)
    assert all(line.isprintable() for line in lines)


def test_the_nodes_of_a_rejected_claim_are_told_apart():
    claim = b.claim("a", b.condition("Registered", "False", "MultipleNodesFound"))
    objects = (claim, b.node("a", name="one"), b.node("a", name="two"))
    lines = shown(*objects, explain=True)
    assert [line.split("  ")[0] for line in lines if "Rejected  " in line] == ["a (one)", "a (two)"]


def test_a_pool_that_is_gone_is_explained():
    assert "node-a: Its NodePool does not exist" in shown(b.running("a"), explain=True)


def test_an_empty_cluster_says_so():
    assert shown()[0].startswith("0 nodes. Server ")


def test_a_result_without_verdicts_is_refused_with_the_cure():
    with pytest.raises(Failure, match="have verdict among them"):
        status_table(World(b.running("a")).result("node_info", fields=["state"]))
