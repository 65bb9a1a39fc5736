"""Retirement, repair and pause on the real server, and their guides as they are printed."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from ..looks import annotations
from ..sandbox import binaries
from ..sandbox import builders as b
from .accounts import token_with
from .documents import code_blocks
from .state import by_name, events, tainted, versions
from .test_metrics import samples

RETIRING = "nodeops.karpenter/retiring"
PAUSED = "nodeops.karpenter/paused"
MONTHLY = {"name": "monthly", "older_than": "30d", "replacement": "after"}
DARK = {"type": "Ready", "status": "Unknown", "ttl": "15m"}


def pool():
    return b.pool("web", annotations=b.HASHED)


def marked(cluster):
    return [claim["metadata"]["name"] for claim in cluster.list("NodeClaim") if annotations(claim)[b.HASH] != "1"]


def served(name, days=40, **fields):
    return b.running(
        name,
        pool="web",
        age=days * 24 * 60,
        claim_finalizers=["karpenter.sh/termination"],
        claim_annotations=b.HASHED,
        **fields,
    )


def dark(name, minutes=20):
    return served(name, days=1, status={"conditions": [b.condition("Ready", "Unknown", minutes_ago=minutes)]})


def deleting(cluster):
    claims = [claim["metadata"] for claim in cluster.list("NodeClaim")]
    return [claim["name"] for claim in claims if "deletionTimestamp" in claim]


@pytest.fixture
def shell(command, tmp_path):
    path = f"{binaries.find('kubectl').parent}:{os.environ['PATH']}"
    return lambda text: command("sh", "-ec", text, PATH=path, KUBECACHEDIR=tmp_path)


@pytest.mark.every_crd_set
def test_retirement_and_repair_need_only_the_base_permissions(cluster, engine):
    cluster.create(pool(), b.karpenter_lease(), served("old"), served("held", 50), dark("dark"))
    cluster.create(b.pod("job", "held", protected="true"))
    account = {"kubeconfig": cluster.kubeconfig_for({"token": token_with(cluster)})}
    retired = engine("retirement", rules=[MONTHLY | {"max_in_flight": 2}], **account)
    repaired = engine("repair", conditions=[DARK], drain_timeout="10m", **account)
    for result, name, action in ((retired, "old", "retired"), (repaired, "dark", "repaired")):
        assert (result["failed"], result["warnings"]) == (False, [])
        assert by_name(result["changes"], "action") == {name: action}
    assert by_name(retired["waiting"], "reason") == {"held": "PodDoNotDisrupt"}
    assert (deleting(cluster), tainted(cluster, RETIRING)) == (["dark", "old"], ["old"])
    assert "karpenter.sh/nodeclaim-termination-timestamp" in annotations(cluster.get("NodeClaim", "dark"))
    assert events(cluster) == [("dark", "NodeUnhealthy"), ("old", "Retired")]


def test_only_taking_the_annotation_off_a_pool_needs_the_pause_overlay(cluster, engine):
    cluster.create(b.pool("web", annotations={PAUSED: "by hand"}))
    base = {"kubeconfig": cluster.kubeconfig_for({"token": token_with(cluster)})}
    assert "INC-42" in [pause["reason"] for pause in engine("pause", reason="INC-42", **base)["paused"]]
    assert "deploy/kubernetes/pause" in engine("pause", state="absent", **base)["msg"]
    account = {"kubeconfig": cluster.kubeconfig_for({"token": token_with(cluster, "pause")})}
    assert engine("pause", state="absent", **account)["paused"] == []


def test_a_pause_outlives_kubectl_replace(cluster, engine, tmp_path):
    cluster.create(pool(), b.karpenter_lease(), served("old"))
    engine("pause", stop_karpenter=False)
    manifest = pool() | {"metadata": {"name": "web"}}
    (tmp_path / "pool.json").write_text(json.dumps(manifest))
    cluster.kubectl("replace", "--force", "-f", tmp_path / "pool.json")
    assert by_name(engine("retirement", rules=[MONTHLY])["waiting"], "reason") == {"old": "Paused"}


def test_passes_that_start_together_take_one_node_between_them(cluster, engine):
    cluster.create(pool(), b.karpenter_lease(), *(served(f"n{index}") for index in range(4)))
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda index: engine("retirement", rules=[MONTHLY], names=[f"n{index}"]), range(4)))
    assert [result["msg"] for result in results if result["failed"]] == []
    engine("retirement", rules=[MONTHLY])
    assert len(deleting(cluster)) == 1
    assert tainted(cluster, RETIRING) == deleting(cluster)


def test_a_selector_that_cannot_be_read_is_named_before_any_write(cluster, engine):
    cluster.create(pool(), b.karpenter_lease(), served("old"))
    before = versions(cluster)
    result = engine("retirement", rules=[MONTHLY, {"name": "typo", "label_selectors": ["env in dev"]}])
    assert result["failed"]
    assert "rules[typo].label_selectors" in result["msg"]
    assert versions(cluster) == before


def test_a_set_of_values_is_one_term_of_a_rule_with_no_age(cluster, engine):
    cluster.create(pool(), b.karpenter_lease(), served("asked"), served("born", labels={"state": "worn"}))
    cluster.patch("Node", "node-asked", {"metadata": {"labels": {"state": "bad"}}})
    result = engine(
        "retirement", rules=[{"label_selectors": "state in (bad, worn)", "max_in_flight": 2, "replacement": "after"}]
    )
    assert (deleting(cluster), by_name(result["waiting"], "reason")) == (["asked"], {"born": "RuleNeedsAnAge"})


def test_the_guides_monthly_rule_takes_the_nodes_that_would_be_too_old_a_week_later(cluster, engine):
    cluster.create(pool(), b.karpenter_lease(), served("a", 23.1), served("b", 22.9))
    [rules] = code_blocks("docs/retirement.md", "Keep nodes under 30 days")
    [rule] = engine("retirement", rules=rules, check=True)["rules"]
    assert rule["due"] == 1
    assert rule["next_window"].endswith(("T00:00:00Z", "T01:00:00Z"))


def test_the_guide_retires_a_node_on_request(cluster, engine, shell):
    cluster.create(pool(), b.karpenter_lease(), served("0"), served("1"))
    rules, label = code_blocks("docs/retirement.md", "Retire a node on request")
    shell(label)
    engine("retirement", rules=rules)
    assert marked(cluster) == ["1"]


def test_an_empty_list_of_rules_takes_off_the_marks_that_are_left(cluster, playbook):
    cluster.create(pool(), b.tainted("a", key=RETIRING, claim_annotations={RETIRING: "{}"}))
    playbook("reconcile", "--tags", "retirement", "-e", json.dumps({"retirement_rules": []}))
    assert (tainted(cluster, RETIRING), annotations(cluster.get("NodeClaim", "a"))) == ([], {})


def test_a_preview_says_when_each_window_opens_from_rules_in_a_string(cluster, playbook, tmp_path):
    cluster.create(pool(), b.karpenter_lease(), served("a"))
    rules = '[{name: leap, older_than: 30d, window: {schedule: "0 0 29 2 *", duration: 1s}}]'
    outputs = {"report_json_path": "pass.json", "report_markdown_path": "pass.md"}
    text = playbook("reconcile", "--check", "--tags", "retirement", retirement_rules=rules, **outputs)
    step = json.loads((tmp_path / "pass.json").read_text())["steps"]["retirement"]
    opening = step["rules"][0]["next_window"]
    assert opening.endswith("-02-29T00:00:00Z")
    assert [(entry["reason"], entry["until"]) for entry in step["waiting"]] == [("OutsideWindow", opening)]
    for report in (text, (tmp_path / "pass.md").read_text()):
        assert f"rule leap: 1 due, 0 in flight; its window opens at {opening}" in report


def test_the_guide_repairs_a_broken_node(cluster, shell, tmp_path):
    variables, commands = code_blocks("docs/repair.md", "Say what counts as broken")
    cluster.create(pool(), dark("a"), dark("b", 1), *(served(f"n{index}") for index in range(4)))
    (tmp_path / "repair.yml").write_text(variables)
    output = shell(commands)
    assert "would be repaired (NodeUnhealthy): a (node-a)" in output
    assert "waiting (WithinTTL): b (node-b)" in output
    assert deleting(cluster) == ["a"]


def test_a_pause_stops_a_pass_and_is_at_the_top_of_every_report(cluster, shell, playbook, tmp_path):
    cluster.create(pool(), b.karpenter_lease(), served("old"), dark("dark"), b.overdue("late", 60, pool="web"))
    assert "localhost | CHANGED" in shell(code_blocks("docs/pause.md", "Pause")[0])
    until = cluster.ledger("pauses")["1"]["until"]
    assert b.ago(-115) < until < b.ago(-125)
    options = {
        "retirement_rules": [MONTHLY | {"max_in_flight": 3}],
        "repair_conditions": yaml.safe_dump([DARK]).replace("\n", "\r\n"),
        "lifecycle_ttl": "5m",
        "report_json_path": "pass.json",
        "report_markdown_path": "pass.md",
        "report_metrics_path": "pass.prom",
    }
    arguments = ("reconcile", "--tags", "upkeep,liveness,repair,retirement", "-e", json.dumps(options))

    text = playbook(*arguments).splitlines()
    assert deleting(cluster) == []
    first = next(number for number, line in enumerate(text) if f"Server {cluster.url}" in line)
    assert f"PAUSED: the whole cluster, until {until}, by admin. Reason: Database outage" in text[first + 1]
    markdown = (tmp_path / "pass.md").read_text().splitlines()
    assert markdown[2] == f"**PAUSED: the whole cluster, until {until}, by `admin`. Reason: `Database outage`**"
    summary = json.loads((tmp_path / "pass.json").read_text())
    assert [(pause["cluster"], pause["until"], pause["by"]) for pause in summary["paused"]] == [(True, until, "admin")]
    assert list(summary).index("paused") < list(summary).index("counts")
    expected = {("paused", "default"): 1, ("nodes_due", "default", "monthly"): 1}
    for step in ("liveness", "repair", "retirement"):
        expected["nodeclaims_waiting", "default", "web", "Paused", step] = 1
    assert samples((tmp_path / "pass.prom").read_text()).items() >= expected.items()

    shell(code_blocks("docs/pause.md", "Resume")[0])
    assert "PAUSED" not in playbook(*arguments)
    expected = {("paused", "default"): 0, ("nodes_repaired", "default", "web"): 1}
    assert samples((tmp_path / "pass.prom").read_text()).items() >= expected.items()
    assert (deleting(cluster), cluster.get("NodeClaim", "late")) == (["dark", "old"], None)


def test_kubectl_pauses_and_resumes_a_pool(cluster, engine, shell):
    cluster.create(pool(), b.karpenter_lease(), served("old"))
    pause, resume = code_blocks("docs/pause.md", "Without Ansible")
    shell(pause)
    result = engine("retirement", rules=[MONTHLY])
    assert [(pause["node_pool"], pause["reason"]) for pause in result["paused"]] == [("web", "INC-42")]
    assert deleting(cluster) == []
    shell(resume)
    engine("retirement", rules=[MONTHLY])
    assert deleting(cluster) == ["old"]


def test_the_guide_stops_and_starts_the_controller(cluster, shell):
    cluster.create(b.deployment("karpenter", 2, namespace="kube-system"))
    for commands, replicas in zip(code_blocks("docs/pause.md", "Stop Karpenter altogether"), (0, 2), strict=True):
        shell(commands)
        assert cluster.get("Deployment", "karpenter", "kube-system")["spec"]["replicas"] == replicas
