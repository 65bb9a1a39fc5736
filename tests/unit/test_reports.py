import json
import re

from prometheus_client.parser import text_string_to_metric_families

from ansible_collections.nodeops.karpenter.plugins.filter.filters import summarize
from ansible_collections.nodeops.karpenter.plugins.module_utils._report import markdown, metrics, result, text
from ansible_collections.nodeops.karpenter.plugins.module_utils._report.fleet.table import status_table

from ..sandbox import builders as b
from ..sandbox.binaries import ROOT
from .world import World

HOSTILE = 'x"} 1\n# [link](x) `<b>` @all | \x1b[2J'


def result_of(world, step, *, check=False, **options):
    return result.of_writing(world.outcome(step, check=check, **options), check_mode=check, diff_mode=True)


def test_a_thousand_nodes_take_a_few_lines():
    world = World(
        *(b.overdue(f"old{n:03}") for n in range(600)), *(b.overdue(f"young{n:03}", n / 60) for n in range(400))
    )
    assert text.lines(summarize({"liveness": result_of(world, "liveness", max_deletions=500)}))[2:] == [
        "    deleted (RegistrationTimeout): old000, old001, old002, old003, old004 and 495 more",
        "    waiting (MaxDeletionsReached): old500, old501, old502, old503, old504 and 95 more"
        " - Its time is up, but this pass has reached max_deletions (500)",
        "    waiting (WithinTTL): young000, young001, young002, young003, young004 and 395 more",
    ]


def test_the_result_stays_small_however_large_the_objects_are():
    notes = {f"note-{n}": "x" * 5000 for n in range(40)}
    returned = result_of(World(*(b.joined(f"c{n}", annotations=notes) for n in range(250))), "registration")
    assert len(json.dumps(returned)) < 300_000
    assert "more writes are not shown" in returned["diff"][-1]["prepared"]


def test_cluster_text_stays_text_in_every_form(tmp_path):
    summary = summarize({"liveness": {"failed": True, "msg": HOSTILE, "warnings": [HOSTILE]}}, cluster=HOSTILE)
    assert all(line.isprintable() for line in text.lines(summary))
    outside_code_spans = re.sub(r"`[^`\n]*`", "", markdown.render(summary))
    assert not set("[<@|`\x1b") & set(outside_code_spans)
    metrics.write_textfile(tmp_path / "m.prom", summary, 1.0)
    families = text_string_to_metric_families((tmp_path / "m.prom").read_text())
    assert {sample.labels["cluster"] for family in families for sample in family.samples} == {HOSTILE}


def test_the_alerts_use_only_metrics_that_exist(tmp_path):
    metrics.write_textfile(tmp_path / "m.prom", summarize({}), 1.0)
    written = set(re.findall(r"# TYPE (\w+) gauge", (tmp_path / "m.prom").read_text()))
    assert set(re.findall(r"karpenter_reconcile_\w+", (ROOT / "deploy/prometheus/alerts.yml").read_text())) <= written


def test_the_status_of_an_empty_cluster_is_one_line():
    assert status_table(World().plan("node_info").returned) == ["0 nodes"]


def test_the_status_names_the_finalizer_that_a_deleted_node_waits_for():
    claim, node = b.running("a", deleting=True)
    node["metadata"]["finalizers"] = ["karpenter.sh/termination"]
    *_, row, _, explanation = status_table(
        World(claim, node, has_pool_crd=False).plan("node_info").returned, explain=True
    )
    assert row.endswith("  Deleting")
    assert explanation == "node-a: it is being deleted, and waits for the finalizer karpenter.sh/termination"


def test_the_status_explains_a_spent_budget():
    world = World(b.pool("default", "1"), b.tainted("a"), b.running("b"))
    lines = status_table(world.plan("node_info", names=["b"]).returned, explain=True)
    assert lines[-1] == (
        "node-b: NodePool default allows no disruption now: "
        "budget 1 lets 1 of 2 be out; 1 tainted, not Ready or deleting"
    )


def test_the_status_explains_a_pool_that_is_gone():
    lines = status_table(World(b.running("a")).plan("node_info").returned, explain=True)
    assert any(line.startswith("node-a: ") and "default" in line for line in lines)


def test_an_empty_selection_is_told_from_a_settled_one():
    world = World(b.running("a"))
    assert result_of(world, "liveness")["msg"] == "Nothing to change."
    assert result_of(world, "liveness", names=[])["msg"] == "Nothing to change, as nothing is selected."


def test_the_status_tells_apart_the_nodes_of_a_rejected_claim():
    claim = b.claim("a", b.condition("Registered", "False", "MultipleNodesFound"))
    world = World(claim, b.node("a", name="one"), b.node("a", name="two"))
    lines = status_table(world.plan("node_info").returned, explain=True)
    assert [line.split("  ")[0] for line in lines if "Rejected  " in line] == ["a (one)", "a (two)"]
    assert lines[-1] == "a: it is not initialized (Registered: MultipleNodesFound)"


def test_a_cause_that_fails_every_step_is_given_once():
    failure = {"failed": True, "msg": "No credentials."}
    assert text.lines(summarize({"registration": failure, "liveness": failure}))[1:] == [
        "registration: FAILED. No credentials.",
        "liveness: FAILED, as registration did.",
    ]
