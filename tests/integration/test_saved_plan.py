"""A plan shows what a policy will remove, and bounds the run that applies it."""

import json

import jsonpatch
import pytest

from ..sandbox import builders as b
from .state import by_name
from .test_retirement import MONTHLY, deleting, pool, served


def test_a_plan_shows_what_must_wait_and_the_apply_takes_nothing_else(cluster, playbook, tmp_path):
    cluster.create(pool(), b.karpenter_lease(), served("a", 50), served("b"), b.replica("shop", 1, "a"))
    later = MONTHLY | {"older_than": "45d", "window": {"schedule": "0 0 29 2 *", "duration": "1s"}}
    files = {"report_plan_path": "plan.json", "report_markdown_path": "pass.md"}
    playbook("reconcile", "--check", retirement_rules=json.dumps([later]), **files)
    text, claim = (tmp_path / "plan.json").read_text(), cluster.get("NodeClaim", "a")
    plan = json.loads(text)
    assert (list(plan), cluster.token in text) == (["version", "server", "created", "changes", "due"], False)
    assert [(due["uid"], due["workloads"]) for due in plan["due"]] == [
        (claim["metadata"]["uid"], ["Deployment default/shop"])
    ]
    assert "Deployment default/shop" in (tmp_path / "pass.md").read_text()
    [mirrored] = [change for change in plan["changes"] if change["name"] == "a"]
    assert "NodeReady" in json.dumps(jsonpatch.apply_patch(claim, mirrored["patch"]))

    assert "this run has no retirement_rules" in playbook("reconcile", "--check", karpenter_approved_plan="plan.json")
    cluster.create(b.pod("job", "a", protected="true"), b.overdue("late", pool="web"))
    apply = {"karpenter_approved_plan": "plan.json", "report_json_path": "pass.json", "lifecycle_ttl": "15m"}
    playbook("reconcile", retirement_rules=json.dumps([MONTHLY]), **apply)
    steps = json.loads((tmp_path / "pass.json").read_text())["steps"]
    assert by_name(steps["retirement"]["waiting"], "reason") == {"a": "PodDoNotDisrupt", "b": "NotInPlan"}
    assert by_name(steps["liveness"]["waiting"], "reason") == {"late": "NotInPlan"}
    assert steps["ready_condition"]["changed"]
    cluster.delete("Pod", "job")
    playbook("reconcile", retirement_rules=json.dumps([MONTHLY | {"max_in_flight": 2}]), **apply)
    assert deleting(cluster) == ["a"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"version": 2}, "it has format 2"),
        ({"server": "https://other.example.com"}, "it is for the server"),
        ({"created": "2020-01-01T00:00:00Z"}, "karpenter_plan_max_age is 7d"),
        ({"due": [{"name": "a"}]}, "it is damaged"),
    ],
)
def test_a_plan_that_does_not_fit_is_refused_before_any_write(fields, cause, cluster, proxy, playbook, tmp_path):
    cluster.create(b.joined("new"))
    plan = {"version": 1, "server": proxy.url, "created": b.ago(), "changes": [], "due": []}
    (tmp_path / "plan.json").write_text(json.dumps(plan | fields))
    assert cause in playbook("reconcile", karpenter_approved_plan="plan.json", status=2)
    assert proxy.writes == []
