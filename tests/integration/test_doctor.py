"""doctor finds each fault that it knows, and nothing on a sound cluster."""

import json

import pytest

from ..sandbox import builders as b
from .accounts import READER, token_with

RULE = {"name": "monthly", "older_than": "20d", "window": {"schedule": "0 2 * * sat", "duration": "4h"}}
WEEKENDS = {"nodes": "0", "schedule": "0 0 * * sat", "duration": "48h"}


def sound():
    return {
        "lease": b.karpenter_lease(),
        "pool": b.pool("default", "10%"),
        "nodes": b.fleet(2),
        "pods": [b.replica("shop", number, f"n{number}") for number in range(2)],
        "pdb": b.pdb("shop", {"app": "shop"}, allowed=1),
    }


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("KarpenterIsDown", lambda: {"lease": b.karpenter_lease(minutes_ago=11)}),
        ("BudgetNeverOpens", lambda: {"pool": b.pool("default", "0")}),
        ("BudgetNeverOpens", lambda: {"pool": b.pool("default", WEEKENDS)}),
        ("PDBNeverAllows", lambda: {"pdb": b.pdb("shop", {"app": "shop"}, minAvailable="100%")}),
        ("PDBNeverAllows", lambda: {"other": b.pdb("other", {"app": "shop"}, allowed=1)}),
        ("ExpiryBeatsRule", lambda: {"pool": b.pool(claim_spec={"expireAfter": "500h"})}),
        ("DeadlineBeatsPDB", lambda: {"pool": b.pool(claim_spec={"terminationGracePeriod": "1h"})}),
        ("NoRoomToReplace", lambda: {"pool": b.pool(replicas=2, limits={"nodes": "2"})}),
        ("SingleReplica", lambda: {"other": b.replica("alone", 1, "n0")}),
        ("LedgerUnusable", lambda: {"other": b.ledger(version="2")}),
    ],
)
def test_each_fault_is_found_with_its_objects_and_its_cure(code, fault, cluster, engine):
    cluster.create(*(sound() | fault()).values())
    [finding] = engine("doctor", retirement_rules=[RULE])["findings"]
    assert (finding["code"], bool(finding["objects"]), bool(finding["cure"])) == (code, True, True)


@pytest.mark.parametrize(
    ("job", "overlay"), [("scaling", "termination"), *((job, job) for job in ("termination", "maintenance", "pause"))]
)
def test_a_missing_permission_names_the_manifest_that_then_cures_it(job, overlay, cluster, engine):
    def findings(*overlays):
        account = cluster.kubeconfig_for({"token": token_with(cluster, *overlays)})
        return engine("doctor", jobs=["pass", job], kubeconfig=account)["findings"]

    assert f"deploy/kubernetes/{overlay}" in findings()[0]["cure"]
    assert findings(overlay) == []


def test_the_read_only_account_can_run_it_and_learns_that_it_could_not_run_a_pass(
    cluster, proxy, playbook, monkeypatch, tmp_path
):
    cluster.create(*sound().values())
    monkeypatch.setenv("K8S_AUTH_API_KEY", token_with(cluster, like=READER))
    assert "Found 0 errors and 0 warnings" in playbook("doctor", "--check", retirement_rules=json.dumps([RULE]))
    assert "error MissingPermission" in playbook("doctor", doctor_json_path="doctor.json", status=2)
    [finding] = json.loads((tmp_path / "doctor.json").read_text())["findings"]
    assert (finding["severity"], "deploy/kubernetes/rbac" in finding["cure"]) == ("error", True)
    assert {call.path.rpartition("/")[2] for call in proxy.writes} <= {"selfsubjectaccessreviews", "selfsubjectreviews"}
