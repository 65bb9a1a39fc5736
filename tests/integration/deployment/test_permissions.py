"""The accounts of deploy/kubernetes, and what each overlay adds to them."""

import shutil
from itertools import product

import pytest
import yaml

from ...sandbox import builders as b
from ...sandbox.cluster import path_of
from ..accounts import KUBERNETES, READER, WRITER, token_with

OVERLAYS = ("maintenance", "owner-references", "pause", "termination", "verdicts")
VOLUMES = {"list volumeattachments.storage.k8s.io"}
LEDGERS = "nodeops-karpenter nodeops-karpenter-history"
READS = {
    *(f"list {kind}" for kind in ("nodes", "pods", "persistentvolumeclaims", "persistentvolumes")),
    *(f"list {kind}.apps" for kind in ("deployments", "replicasets", "statefulsets")),
    *(f"list {kind}.karpenter.sh" for kind in ("nodeclaims", "nodepools")),
    "list poddisruptionbudgets.policy",
    "list leases.coordination.k8s.io karpenter-leader-election",
}


def permissions(cluster, token, namespace="default"):
    """Everything that the server lets the token do in a namespace, or outside all of them."""
    path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
    _, review = cluster.call("POST", path, {"spec": {"namespace": namespace}}, token=token)
    return {
        " ".join([verb, f"{resource}.{group}".rstrip("."), *rule.get("resourceNames", [])])
        for rule in review["status"]["resourceRules"]
        for verb, resource, group in product(rule["verbs"], rule["resources"], rule["apiGroups"])
    }


def granted(cluster, token, namespace):
    """Less what every account has."""
    cluster.call("POST", path_of("ServiceAccount"), {"metadata": {"name": "nobody"}})
    return permissions(cluster, token, namespace) - permissions(cluster, cluster.token_of("nobody"), namespace)


def test_the_reconciler_has_these_permissions_and_no_other(cluster, tokens):
    everywhere = READS | {
        *(f"{verb} nodeclaims.karpenter.sh" for verb in ("get", "patch", "delete")),
        *(f"patch {kind}/status.karpenter.sh" for kind in ("nodeclaims", "nodepools")),
        *("get nodepools.karpenter.sh", "get nodes", "patch nodes"),
    }
    ledger = {f"{verb} configmaps {LEDGERS}" for verb in ("get", "list", "patch", "create")}
    assert granted(cluster, tokens[0], "kube-public") == everywhere
    assert granted(cluster, tokens[0], "default") == everywhere | {"create events", "list events"}
    assert granted(cluster, tokens[0], "kube-system") == everywhere | ledger


def test_the_read_only_account_has_these_permissions_and_no_other(cluster, tokens):
    everywhere = READS | VOLUMES | {"list csinodes.storage.k8s.io", "list storageclasses.storage.k8s.io"}
    ledger = {f"{verb} configmaps {LEDGERS}" for verb in ("get", "list")}
    assert granted(cluster, tokens[1], "kube-public") == everywhere
    assert granted(cluster, tokens[1], "default") == everywhere | {"list events"}
    assert granted(cluster, tokens[1], "kube-system") == everywhere | ledger


@pytest.mark.parametrize(("name", "status"), [("nodeops-karpenter", 201), ("coredns", 403)])
def test_the_reconciler_can_make_the_ledger_and_no_other_config_map(cluster, tokens, name, status):
    path = f"/api/v1/namespaces/kube-system/configmaps/{name}?fieldManager=test&dryRun=All"
    empty = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
    assert cluster.call("PATCH", path, empty, "application/apply-patch+yaml", token=tokens[0])[0] == status


def test_the_accounts_have_no_more_than_they_need(cluster, tokens, module):
    writer, reader = tokens
    cluster.create(b.joined("a"), b.running("b"), b.karpenter_lease())
    for token in tokens:
        for method, path in (
            ("GET", "/api/v1/secrets"),
            ("GET", f"/api/v1/namespaces/{WRITER}/secrets"),
            ("DELETE", "/api/v1/nodes/node-a"),
        ):
            assert cluster.call(method, path, token=token)[0] == 403
    assert not cluster.may(writer, "create", "pods/eviction")

    as_reader = {"kubeconfig": cluster.kubeconfig_for({"token": reader})}
    assert module("node_info", **as_reader)["total"] == 2
    assert module("registration", **as_reader)["waiting"][0]["reason"] == "KarpenterIsRunning"
    assert "Grant the verb 'patch' on 'nodes'" in module("registration", defer_to_karpenter=False, **as_reader)["msg"]
    assert "'nodeclaims/status' in the API group 'karpenter.sh'" in module("ready_condition", **as_reader)["msg"]


@pytest.mark.parametrize(
    ("overlay", "for_writer", "for_reader"),
    [
        (
            "termination",
            {"create pods/eviction", "delete pods", "delete nodes", "create nodeclaims.karpenter.sh", *VOLUMES},
            set(),
        ),
        ("maintenance", {"create pods/eviction", *VOLUMES}, set()),
        ("pause", {"patch nodepools.karpenter.sh"}, set()),
        ("verdicts", VOLUMES, set()),
        ("owner-references", {"delete nodes", "update nodeclaims/finalizers.karpenter.sh"}, set()),
    ],
)
def test_an_overlay_adds_these_permissions_and_no_other(cluster, tokens, overlay, for_writer, for_reader):
    for account, base, added in ((WRITER, tokens[0], for_writer), (READER, tokens[1], for_reader)):
        token = token_with(cluster, overlay, like=account)
        assert permissions(cluster, token) == permissions(cluster, base) | added
        assert "list events" not in permissions(cluster, token, "kube-system")


def test_a_test_account_is_not_widened_by_the_overlays_of_another(cluster, tokens):
    plain = token_with(cluster)
    assert cluster.may(token_with(cluster, "termination", "pause"), "delete", "nodes")
    assert permissions(cluster, plain) == permissions(cluster, tokens[0])


def test_the_overlays_go_together_beside_the_base(cluster, tokens, tmp_path):
    shutil.copytree(KUBERNETES, tmp_path / "base")
    (tmp_path / "prod").mkdir()
    resources = ["../base", *(f"../base/{overlay}" for overlay in OVERLAYS)]
    (tmp_path / "prod/kustomization.yaml").write_text(yaml.safe_dump({"resources": resources}))
    applied = cluster.kubectl("apply", "--dry-run=server", "-k", tmp_path / "prod").stdout
    for overlay in OVERLAYS:
        assert f"clusterrolebinding.rbac.authorization.k8s.io/{WRITER}-{overlay} created" in applied


def test_the_long_lived_token_is_valid(cluster, tokens):
    assert "created" in cluster.kubectl("apply", "--dry-run=server", "-f", KUBERNETES / "long-lived-token.yaml").stdout
