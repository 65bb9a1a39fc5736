import base64
import json
import re
import shutil

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from ..sandbox import builders as b
from ..sandbox import demo_fleet
from ..sandbox.binaries import ROOT
from ..sandbox.proxy import Reply, refusal, serving

PREFIX = "karpenter_reconcile_"
needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not on the PATH")


def samples(text):
    return {
        (sample.name.removeprefix(PREFIX), *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@pytest.fixture
def gateway():
    with serving(lambda call: Reply(200, b"")) as running:
        yield running


def test_a_pass_reports_in_every_form_and_a_failed_one_keeps_the_last_success(
    cluster, proxy, gateway, playbook, tmp_path
):
    cluster.create(demo_fleet.objects())
    outputs = {
        "report_cluster": "prod",
        "report_json_path": "pass.json",
        "report_markdown_path": "pass.md",
        "report_metrics_path": "pass.prom",
        "report_pushgateway_url": gateway.url.replace("//", "//user:pa55word@"),
    }
    playbook("reconcile", "--check", "--tags", "liveness", **outputs)
    assert json.loads((tmp_path / "pass.json").read_text())["check_mode"]
    assert "Would delete" in (tmp_path / "pass.md").read_text()
    playbook("reconcile", "--tags", "report", **outputs)
    assert (gateway.calls, (tmp_path / "pass.prom").exists()) == ([], False)

    assert "pa55word" not in playbook("reconcile", "--tags", "registration,liveness", "-vvv", **outputs)
    first = samples((tmp_path / "pass.prom").read_text())
    assert (
        first.items()
        >= {
            ("nodes_registered", "prod", "web"): 1,
            ("nodes_registered", "prod", "db"): 0,
            ("nodeclaims_deleted", "spot", "prod", "gpu", "registration_timeout"): 1,
            ("nodeclaims_waiting", "prod", "gpu", "WithinTTL", "liveness"): 1,
            ("nodepool_healthy", "prod", "web"): 1,
            ("nodepool_healthy", "prod", "gpu"): 0,
            ("errors", "prod", "liveness"): 0,
        }.items()
    )
    assert first["duration_seconds", "prod"] > 0
    assert [(call.method, call.path) for call in gateway.calls] == [
        ("PUT", "/metrics/job/karpenter_reconcile/cluster/prod"),
        ("PUT", "/metrics/job/karpenter_reconcile_success/cluster/prod"),
    ]
    assert samples(b"".join(call.body for call in gateway.calls).decode()).keys() == first.keys()
    assert gateway.calls[0].headers["Authorization"] == f"Basic {base64.b64encode(b'user:pa55word').decode()}"

    proxy.answer(lambda call: True, refusal(401))
    assert "changed=0" in playbook("reconcile", "--tags", "liveness", status=2, **outputs)
    second = samples((tmp_path / "pass.prom").read_text())
    assert second["errors", "prod", "liveness"] == 1
    assert second["last_success_timestamp_seconds", "prod"] == first["last_success_timestamp_seconds", "prod"]
    assert len(gateway.calls) == 3


def test_an_output_that_fails_stops_no_other_and_none_is_a_change(cluster, gateway, playbook, tmp_path):
    cluster.create(b.running("a"))
    gateway.handle = lambda call: refusal(500)
    outputs = {"report_json_path": ".", "report_markdown_path": "pass.md", "report_pushgateway_url": gateway.url}
    output = playbook("reconcile", "--tags", "liveness", status=2, **outputs)
    for expected in ("Cannot write json_path", "Cannot write pushgateway_url", "changed=0"):
        assert expected in output
    assert "0 changes" in (tmp_path / "pass.md").read_text()


def test_the_manual_has_every_metric_and_alert_and_the_alerts_use_only_real_metrics(cluster, playbook, tmp_path):
    playbook("reconcile", "--tags", "liveness", report_metrics_path="pass.prom", report_json_path="pass.json")
    metrics = set(re.findall(rf"# TYPE {PREFIX}(\w+)", (tmp_path / "pass.prom").read_text()))
    rules = (ROOT / "deploy/prometheus/alerts.yml").read_text()
    assert set(re.findall(rf"{PREFIX}(\w+)", rules)) <= metrics

    def documented(heading):
        section = (ROOT / "docs/reports.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
        return {name for cell in re.findall(r"(?m)^\|(.*?)\|", section) for name in re.findall(r"`(\w+)`", cell)}

    assert documented("Metrics") == metrics
    assert documented("Alerts") == {rule["alert"] for rule in yaml.safe_load(rules)["groups"][0]["rules"]}
    assert documented("JSON") == json.loads((tmp_path / "pass.json").read_text()).keys()


@needs_promtool
def test_the_alert_rules_pass_promtool(command):
    assert "12 rules found" in command("promtool", "check", "rules", ROOT / "deploy/prometheus/alerts.yml")
    assert "SUCCESS" in command("promtool", "test", "rules", ROOT / "tests/integration/alert_cases.yml")
