import json
import re

from prometheus_client.parser import text_string_to_metric_families

from ansible_collections.nodeops.karpenter.plugins.filter.filters import summarize
from ansible_collections.nodeops.karpenter.plugins.module_utils._report import markdown, metrics, text

from ..sandbox import builders as b
from ..sandbox.binaries import ROOT
from .world import World

HOSTILE = 'x"} 1\n# [link](x) `<b>` @all | \x1b[2J'


def test_a_thousand_nodes_take_a_few_lines():
    world = World(
        *(b.overdue(f"old{n:03}") for n in range(600)), *(b.overdue(f"young{n:03}", n / 60) for n in range(400))
    )
    assert text.lines(summarize({"liveness": world.result("liveness", max_deletions=500)}))[2:-1] == [
        "    deleted (RegistrationTimeout): old000, old001, old002, old003, old004 and 495 more",
        "    waiting (MaxDeletionsReached): old500, old501, old502, old503, old504 and 95 more"
        " - Its time is up, but this pass has reached max_deletions (500)",
        "    waiting (WithinTTL): young000, young001, young002, young003, young004 and 395 more",
    ]


def test_the_result_stays_small_however_large_the_objects_are():
    notes = {f"note-{n}": "x" * 5000 for n in range(40)}
    returned = World(*(b.joined(f"c{n}", annotations=notes) for n in range(250))).result("registration")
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


def test_an_empty_selection_is_told_from_a_settled_one():
    world = World(b.running("a"))
    assert world.result("liveness")["msg"] == "Nothing to change."
    assert world.result("liveness", names=[])["msg"] == "Nothing to change, as nothing is selected."


def test_a_cause_that_fails_every_step_is_given_once():
    failure = {"failed": True, "msg": "No credentials."}
    assert text.lines(summarize({"registration": failure, "liveness": failure}))[1:] == [
        "registration: FAILED. No credentials.",
        "liveness: FAILED, as registration did.",
    ]


def test_the_headline_counts_each_waiting_machine_once():
    world = World([b.overdue(f"c{number}", 1) for number in range(250)], b.registered("up", ready="False"))
    results = {step: world.result(step) for step in ("registration", "initialization", "liveness")}
    results["disruption_taint"] = world.result("disruption_taint", names=["up", "c1"])
    assert [one["counts"]["waiting"] for one in results.values()] == [250, 1, 250, 2]
    assert ", 251 waiting, " in text.lines(summarize(results))[0]


def test_every_form_starts_with_the_server_and_the_context():
    summary = summarize({"liveness": {"server": "https://api.example.com", "context": "prod"}})
    assert text.lines(summary)[0].startswith("Server https://api.example.com, context prod. ")
    assert "Server `https://api.example.com`, context `prod`." in markdown.render(summary).splitlines()[0]
    assert list(summary)[:2] == ["server", "context"]
