"""Today's modules take over a cluster in the first stored format. stored-1.yml holds these machines:

settled    registered, initialized and relabelled as on-demand
scheduled  tainted by the reconcile playbook
by-hand    tainted by the module, for the reason Drifted
own-key    tainted with a key of the user's own, for the owner "patching"
cut-off    tainted, but not yet confirmed
"""

import pytest

from ...looks import annotations, labels, taint_keys, verdict
from ...sandbox import builders as b
from ..state import KINDS, by_name, tainted, versions
from .restoring import restore

OWN_KEY = "example.com/drain"
UNDER_DEFAULT_KEY = ["by-hand", "cut-off", "scheduled"]


@pytest.fixture(autouse=True)
def _restored(cluster):
    restore(cluster, "stored-1.yml")


def objects_of(cluster, *names):
    return [(cluster.get("NodeClaim", name), cluster.get("Node", f"node-{name}")) for name in names]


def lasting_marks(cluster):
    """What registration wrote, which no taint or release may disturb."""
    return [
        (labels(obj), obj["metadata"].get("finalizers"), obj["metadata"].get("ownerReferences"))
        for kind in KINDS
        for obj in cluster.list(kind)
    ]


def test_the_pass_that_the_release_ran_finds_nothing_to_change(cluster, playbook):
    before = versions(cluster)
    instances = f"{b.provider_id('settled')}=on-demand"
    output = playbook("reconcile", lifecycle_roll_up=True, capacity_instances=instances, disruption_names="scheduled")
    assert " changed=0 " in output
    assert versions(cluster) == before


@pytest.mark.parametrize("step", ["registration", "initialization", "liveness", "ready_condition"])
def test_no_step_has_work_left_or_waits(cluster, engine, step):
    before = versions(cluster)
    result = engine(step)
    assert (result["changes"], result["waiting"], result["errors"]) == ([], [], [])
    assert versions(cluster) == before


def test_node_info_reads_its_nodes_and_the_health_of_its_pools(module):
    fleet = module("node_info")
    tainted_nodes = [f"node-{name}" for name in (*UNDER_DEFAULT_KEY, "own-key")]
    assert by_name(fleet["nodes"], "state") == {"node-settled": "Ready"} | dict.fromkeys(tainted_nodes, "Tainted")
    assert by_name(fleet["nodes"], "capacity_type")["node-settled"] == "on-demand"
    assert by_name(fleet["node_pools"], "health") == {"gpu": "False", "web": "True"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("by-hand", {"reason": "Drifted"}),
        ("scheduled", {"owner": "reconcile"}),
        ("own-key", {"owner": "patching", "key": OWN_KEY}),
    ],
)
def test_a_finished_taint_is_recognised_as_ours(cluster, engine, name, options):
    before = versions(cluster)
    result = engine("disruption_taint", names=[name], **options)
    assert (result["tainted"], result["waiting"]) == ([f"node-{name}"], [])
    assert versions(cluster) == before


def test_a_taint_that_was_cut_off_is_confirmed(cluster, engine):
    ((claim, node),) = objects_of(cluster, "cut-off")
    assert verdict(claim, "DisruptionReason") is None
    assert engine("disruption_taint", names=["cut-off"])["tainted"] == ["node-cut-off"]
    assert verdict(cluster.get("NodeClaim", "cut-off"), "DisruptionReason") == ("True", "Requested")
    assert cluster.get("Node", "node-cut-off") == node


def test_a_blocker_takes_back_only_the_taint_that_was_not_confirmed(cluster, engine):
    cluster.create([b.pod(f"on-{name}", name, protected="true") for name in UNDER_DEFAULT_KEY])
    engine("disruption_taint", names=UNDER_DEFAULT_KEY)
    assert tainted(cluster) == ["by-hand", "scheduled"]


def test_its_taints_under_both_keys_count_against_the_budget(cluster, engine):
    for allowed, expected in (("4", []), ("5", ["node-settled"])):
        cluster.patch("NodePool", "web", {"spec": {"disruption": {"budgets": [{"nodes": allowed}]}}})
        assert engine("disruption_taint", names=["settled"])["tainted"] == expected


@pytest.mark.parametrize(
    ("owner", "left_under_default_key", "left_under_own_key"),
    [
        ("reconcile", ["by-hand", "cut-off"], ["own-key"]),
        ("manual", ["scheduled"], ["own-key"]),
        ("patching", UNDER_DEFAULT_KEY, []),
    ],
)
def test_an_owner_releases_only_its_own_taints(cluster, engine, owner, left_under_default_key, left_under_own_key):
    engine("disruption_taint", names=[], exclusive=True, owner=owner)
    assert (tainted(cluster), tainted(cluster, OWN_KEY)) == (left_under_default_key, left_under_own_key)


def test_a_release_leaves_no_trace_of_a_taint_and_keeps_everything_else(cluster, engine):
    settled, marks = objects_of(cluster, "settled"), lasting_marks(cluster)
    engine("disruption_taint", state="absent", node_pools=["web"])
    for claim, node in objects_of(cluster, *UNDER_DEFAULT_KEY, "own-key"):
        assert (taint_keys(node), annotations(node), verdict(claim, "DisruptionReason")) == ([], {}, None)
        assert node["metadata"]["finalizers"] == ["karpenter.sh/termination"]
        assert [owner["uid"] for owner in node["metadata"]["ownerReferences"]] == [claim["metadata"]["uid"]]
    assert (objects_of(cluster, "settled"), lasting_marks(cluster)) == (settled, marks)
