import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes.pdbs import PdbIndex
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes.pods import Pod

from ..sandbox import builders as b
from .world import World

APP = {"app": "db"}


def blockers(*objects):
    (node,) = World(*objects).plan("node_info", fields=["blockers", "disruptable"]).returned["nodes"]
    assert node["disruptable"] == (not node["blockers"])
    return [(blocker["reason"], blocker["object"]) for blocker in node["blockers"]]


def test_lists_every_blocker_at_once():
    claim = b.claim("a", pool=None, deleting=True, annotations={b.DO_NOT_DISRUPT: "true"})
    pending = b.pod("next", None, phase="Pending", status={"nominatedNodeName": "node-a"})
    pods = [b.pod("p", "a", protected="true"), b.pod("q", "a", labels=APP), b.pod("r", "a", labels=APP), pending]
    assert blockers(claim, b.node("a"), pods, b.pdb("db", APP)) == [
        ("NotInitialized", "Node/node-a"),
        ("Deleting", "Node/node-a"),
        ("Nominated", "Pod/default/next"),
        ("NodeDoNotDisrupt", "Node/node-a"),
        ("NoNodePoolLabel", "Node/node-a"),
        ("PodDoNotDisrupt", "Pod/default/p"),
        ("PodDisruptionBudget", "PodDisruptionBudget/default/db"),
    ]


def test_half_a_machine_is_blocked():
    assert blockers(b.running("a")[1]) == [("NotManaged", "Node/node-a")]
    assert blockers(b.claim("a"), b.pod("unbound", None, protected="true")) == [
        ("NoNode", "NodeClaim/a"),
        ("NotInitialized", "NodeClaim/a"),
    ]


def test_on_a_node_only_true_protects():
    assert blockers(b.running("a", annotations={b.DO_NOT_DISRUPT: "1h"})) == []


@pytest.mark.parametrize(
    ("value", "started", "fields", "blocks"),
    [
        ("true", 5, {}, True),
        ("True", 5, {}, True),
        ("true", 5, {"owned_by": "DaemonSet"}, True),
        ("true", 5, {"owned_by": "Node"}, True),
        ("true", 5, {"phase": "Succeeded"}, False),
        ("true", 5, {"deleting": True}, False),
        ("1h30m", 89, {}, True),
        ("1h30m", 90, {}, False),
        ("90s", None, {}, True),
        *((value, 0, {}, False) for value in ("false", "1d", "-1h", "0s", "60", "9" * 30 + "h")),
    ],
)
def test_do_not_disrupt(value, started, fields, blocks):
    status = {} if started is None else {"startTime": b.ago(started)}
    assert bool(blockers(b.running("a"), b.pod("p", "a", protected=value, status=status, **fields))) is blocks


@pytest.mark.parametrize(
    ("pod", "pdb", "blocks"),
    [
        ({}, {}, True),
        ({}, {"allowed": 1}, False),
        ({}, {"namespace": "other"}, False),
        ({}, {"selector": None}, False),
        ({}, {"selector": {}}, True),
        ({"phase": "Pending"}, {}, True),
        ({"phase": "Failed"}, {}, False),
        ({"owned_by": "DaemonSet"}, {}, True),
        ({"owned_by": "Node"}, {}, False),
        ({"tolerations": [{"operator": "Exists"}]}, {}, False),
        ({"tolerations": [{"key": b.DISRUPTED, "effect": "NoSchedule"}]}, {}, False),
        ({"tolerations": [{"key": b.DISRUPTED, "value": "x"}]}, {}, True),
        ({"tolerations": [{"operator": "Exists", "effect": "NoExecute"}]}, {}, True),
        ({"ready": "False"}, {}, True),
        ({"ready": "False"}, {"unhealthyPodEvictionPolicy": "AlwaysAllow"}, False),
        ({"ready": "Unknown"}, {"unhealthyPodEvictionPolicy": "AlwaysAllow"}, True),
    ],
)
def test_pdb_verdicts(pod, pdb, blocks):
    assert (
        bool(blockers(b.running("a"), b.pod("p", "a", labels=APP, **pod), b.pdb("db", **{"selector": APP, **pdb})))
        is blocks
    )


def test_overlapping_pdbs_block_whatever_they_allow():
    assert len(blockers(b.running("a"), b.pod("p", "a", labels=APP), b.pdb("x", APP, 5), b.pdb("y", {}, 5))) == 2


@pytest.mark.parametrize(
    "expression", [{"operator": "Like", "values": ["x"]}, {"operator": "In"}, {"operator": "Exists", "values": ["x"]}]
)
def test_an_unreadable_pdb_blocks_its_namespace_and_says_why(expression):
    index = PdbIndex([b.pdb("odd", {"matchExpressions": [{"key": "app", **expression}]}, 5)])
    ((name, cause),) = index.objections(Pod.parse(b.pod("p", "a")))
    assert name == "default/odd"
    assert expression["operator"] in cause
    assert index.objections(Pod.parse(b.pod("p", "a", namespace="other"))) == []


KEYS, VALUES = st.sampled_from("abc"), st.sampled_from(["x", "y", ""])
LABELS = st.dictionaries(KEYS, VALUES)
EXPRESSIONS = st.one_of(
    st.fixed_dictionaries(
        {"key": KEYS, "operator": st.sampled_from(["In", "NotIn"]), "values": st.lists(VALUES, min_size=1)}
    ),
    st.fixed_dictionaries({"key": KEYS, "operator": st.sampled_from(["Exists", "DoesNotExist"])}),
)
SELECTORS = st.fixed_dictionaries(
    {"matchLabels": st.dictionaries(KEYS, VALUES, max_size=1), "matchExpressions": st.lists(EXPRESSIONS, max_size=2)}
)


@given(st.lists(SELECTORS, max_size=6), LABELS)
def test_the_index_finds_exactly_the_pdbs_whose_selectors_match(selectors, labels):
    def holds(key, operator, values=()):
        return {
            "In": key in labels and labels[key] in values,
            "NotIn": key not in labels or labels[key] not in values,
            "Exists": key in labels,
            "DoesNotExist": key not in labels,
        }[operator]

    expected = [
        f"default/{number}"
        for number, selector in enumerate(selectors)
        if selector["matchLabels"].items() <= labels.items() and all(holds(**e) for e in selector["matchExpressions"])
    ]
    index = PdbIndex(b.pdb(str(number), selector) for number, selector in enumerate(selectors))
    assert sorted(name for name, _cause in index.objections(Pod.parse(b.pod("p", "a", labels=labels)))) == expected
