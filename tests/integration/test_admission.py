"""Real admission policies and webhooks get in the way, and odd objects sit among the good ones."""

import base64
import json
import socket
import ssl
from contextlib import contextmanager

import pytest
import trustme

from ..looks import taint_keys, verdict
from ..sandbox import builders as b
from ..sandbox.cluster import path_of
from ..sandbox.proxy import Reply, refusal, serving
from ..sandbox.waiting import eventually
from .state import by_name, events, tainted

ADMISSION = "admissionregistration.k8s.io/v1"
COVERED = {"example.com/covered": "true"}
NODE_UPDATES = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["nodes"]}
CLAIM_DELETES = {"apiGroups": ["karpenter.sh"], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": ["*"]}


def admission(kind, **fields):
    return {"apiVersion": ADMISSION, "kind": kind, "metadata": {"name": "test"}, **fields}


def add_policy(cluster, rule):
    if cluster.call("GET", f"/apis/{ADMISSION}/validatingadmissionpolicies")[0] == 404:
        pytest.skip("Admission policies came with Kubernetes 1.30.")
    constraints = {"resourceRules": [rule], "objectSelector": {"matchLabels": COVERED}}
    spec = {"matchConstraints": constraints, "validations": [{"expression": "false", "message": "frozen"}]}
    binding = {"policyName": "test", "validationActions": ["Deny"]}
    cluster.create(
        admission("ValidatingAdmissionPolicy", spec=spec), admission("ValidatingAdmissionPolicyBinding", spec=binding)
    )


def add_webhook(cluster, kind, **client):
    webhook = {
        "name": "test.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": client,
        "rules": [NODE_UPDATES],
        "objectSelector": {"matchLabels": COVERED},
    }
    cluster.create(admission(kind, webhooks=[webhook]))


def try_to_untaint(cluster, node):
    path = f"{path_of('Node', node)}?dryRun=All"
    return cluster.call("PATCH", path, {"spec": {"taints": []}}, "application/merge-patch+json")


def test_deletes_that_a_policy_refuses_use_up_no_limit(cluster, engine):
    cluster.create([b.overdue(name, 40, labels=COVERED) for name in "ab"], [b.overdue(name) for name in "cde"])
    add_policy(cluster, CLAIM_DELETES)
    probe = f"{path_of('NodeClaim', 'a')}?dryRun=All"
    eventually(lambda: cluster.call("DELETE", probe)[0] == 422)
    try:
        result = engine("liveness", max_deletions=2)
    finally:
        cluster.delete("ValidatingAdmissionPolicyBinding", "test")
        eventually(lambda: cluster.call("DELETE", probe)[0] != 422)
    assert (cluster.names("NodeClaim"), list(by_name(result["errors"], "reason"))) == (["a", "b", "e"], ["a", "b"])
    assert "frozen" in result["msg"]


def test_a_taint_that_a_policy_refuses_goes_to_the_next_node(cluster, engine):
    cluster.create(b.pool("default", "1"), b.running("a", labels=COVERED), b.running("b"), b.running("c"))
    add_policy(cluster, NODE_UPDATES)
    eventually(lambda: try_to_untaint(cluster, "node-a")[0] == 422)
    result = engine("disruption_taint", node_pools=["default"])
    assert (tainted(cluster), by_name(result["waiting"], "reason")) == (["b"], {"node-c": "DisruptionBudget"})


def test_a_dead_webhook_over_one_pool_keeps_no_other_node_from_registering(cluster, engine):
    covered = [(b.claim(f"a{n:02}", pool="a"), b.node(f"a{n:02}", labels=COVERED)) for n in range(30)]
    cluster.create(*covered, b.joined("a99", pool="a"), b.joined("z", pool="z"))
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        add_webhook(cluster, "ValidatingWebhookConfiguration", url=f"https://127.0.0.1:{dead.getsockname()[1]}")
        eventually(lambda: try_to_untaint(cluster, "node-a00")[0] == 500)
        result = engine("registration")
    assert by_name(result["changes"], "action") == {"a99": "registered", "z": "registered"}
    assert (result["counts"]["errors"], "failed calling webhook" in result["msg"]) == (30, True)


@contextmanager
def rewriting_taints(cluster, taints_for):
    """A webhook that gives each covered Node the taints that `taints_for` makes of the request."""

    def rewrite(call):
        request = call.json()["request"]
        patch = [{"op": "add", "path": "/spec/taints", "value": taints_for(request)}]
        response = {
            "uid": request["uid"],
            "allowed": True,
            "patchType": "JSONPatch",
            "patch": base64.b64encode(json.dumps(patch).encode()).decode(),
        }
        review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
        return Reply(200, json.dumps(review).encode(), {"Content-Type": "application/json"})

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with serving(rewrite, tls) as webhook:
        bundle = base64.b64encode(authority.cert_pem.bytes()).decode()
        add_webhook(cluster, "MutatingWebhookConfiguration", url=webhook.url, caBundle=bundle)
        yield


@pytest.mark.parametrize("key", [b.DISRUPTED, "example.com/drain"])
def test_a_taint_whose_time_a_webhook_strips_is_still_ours_and_can_be_released(cluster, engine, key):
    seen = []

    def without_times(request):
        seen.append(request)
        return [b.taint(taint["key"], taint["effect"]) for taint in request["object"]["spec"].get("taints", [])]

    cluster.create(b.pool(), b.running("a", labels=COVERED))
    with rewriting_taints(cluster, without_times):
        eventually(lambda: try_to_untaint(cluster, "node-a") and seen)
        first, second = (engine("disruption_taint", names=["a"], key=key) for _ in range(2))
        assert cluster.get("Node", "node-a")["spec"]["taints"] == [b.taint(key)]
        assert (by_name(first["changes"], "action"), first["tainted"]) == ({"node-a": "tainted"}, ["node-a"])
        assert (second["changed"], second["waiting"], second["tainted"]) == (False, [], ["node-a"])
        engine("disruption_taint", names=["a"], key=key, state="absent")
    assert tainted(cluster, key) == []


def test_a_write_that_a_webhook_undoes_is_an_error_and_leaves_no_event(cluster, engine):
    cluster.create(b.pool(), b.claim("new"), b.node("new", labels=COVERED), b.running("a", labels=COVERED))
    with rewriting_taints(cluster, lambda request: request["oldObject"]["spec"].get("taints", [])):
        eventually(lambda: taint_keys(try_to_untaint(cluster, "node-new")[1]))
        results = [engine("registration"), engine("registration"), engine("disruption_taint", names=["a"])]
    for result in results:
        assert (result["failed"], result["changes"]) == (True, [])
        assert "The server changed the write" in result["msg"]
    assert (verdict(cluster.get("NodeClaim", "new"), "Registered"), events(cluster)) == (None, [])


def test_deletes_that_land_are_counted_and_limited_when_every_reply_is_a_504(cluster, proxy, engine):
    def lose_the_reply(call):
        reply = proxy.forward(call)
        return refusal(504) if call.method == "DELETE" else reply

    cluster.create([b.overdue(name) for name in "abcdefg"])
    proxy.handle = lose_the_reply
    result = engine("liveness", max_deletions=5)
    assert (result["msg"], cluster.names("NodeClaim")) == ("Deleted 5 NodeClaims; 2 are waiting.", ["f", "g"])


def test_a_time_in_the_year_zero_stops_no_step(cluster, engine):
    year_zero = b.condition("Registered", "Unknown", "Odd") | {"lastTransitionTime": "0000-01-01T00:00:00Z"}
    cluster.create(b.pool(), b.claim("odd", year_zero, age=1), b.joined("new"), b.overdue("old"))
    for step in ("registration", "initialization", "liveness", "ready_condition", "node_info"):
        assert not engine(step)["failed"]
    assert cluster.names("NodeClaim") == ["new", "odd"]
    assert verdict(cluster.get("NodeClaim", "new"), "Ready") == ("True", "Ready")
