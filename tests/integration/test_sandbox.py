"""The sandbox does what the other tests rely on."""

import json
import socket

import urllib3

from ..sandbox import builders as b
from ..sandbox.cluster import FLEET_KINDS, path_of
from ..sandbox.processes import reserved_ports


def created_at(obj):
    return obj["metadata"]["creationTimestamp"]


def cached_claims(cluster):
    return cluster.must("GET", f"{path_of('NodeClaim')}?resourceVersion=0")["items"]


def test_a_port_that_a_program_has_yet_to_open_goes_to_nobody_else():
    reserved = reserved_ports(30)
    for _ in range(10_000):
        with socket.create_server(("127.0.0.1", 0)) as other:
            assert other.getsockname()[1] not in reserved


def test_a_claim_is_as_old_as_it_was_built(cluster):
    built = [b.claim("a"), b.claim("b", age=5), b.claim("c", age=90, deleting=True)]
    cluster.create(built)
    assert sorted(map(created_at, cached_claims(cluster))) == sorted(map(created_at, built))
    assert list(map(created_at, cluster.list("NodeClaim"))) == list(map(created_at, built))


def test_a_claim_built_with_no_age_is_not_rewritten(cluster, monkeypatch):
    started = b.ago()
    monkeypatch.setattr(b, "ago", lambda minutes=0: "2020-01-01T00:00:00Z")
    cluster.create(b.running("a", age=0))
    assert created_at(cluster.get("NodeClaim", "a")) >= started


def test_a_claim_can_be_aged_later_and_keeps_the_rest(cluster):
    [before] = cluster.create(b.claim("a", age=0))
    earliest = b.ago(30)
    cluster.age("a", 30)
    [cached] = cached_claims(cluster)
    assert earliest <= created_at(cached) <= b.ago(30)
    after = cluster.patch("NodeClaim", "a", {"metadata": {"labels": {"written": "later"}}})
    assert created_at(after) == created_at(cached)
    assert (after["metadata"]["uid"], after["status"]) == (before["metadata"]["uid"], before["status"])


def test_the_server_takes_what_the_builders_make_and_clearing_removes_it(cluster):
    other = {"group": "example.com", "kind": "Rack", "name": "one"}
    built = [
        b.pool(node_class=other, annotations={"a": "b"}, weight=5, disruption={"consolidateAfter": "Never"}),
        *b.tainted("a", node_class=other, claim_finalizers=["example.com/x"], claim_spec={"expireAfter": "1h"}),
        b.volume_attachment("data", "a", "disk"),
        b.event("NodeClaim", "a", "DisruptionBlocked", "Held", 2),
        b.deployment("web", 2),
        b.pod("stuck", "a", deleting=True),
        b.daemon_set("agent"),
    ]
    cluster.create(built)
    assert {kind for kind in FLEET_KINDS if cluster.list(kind)} - {"Lease"} == {obj["kind"] for obj in built}
    assert cluster.get("NodeClaim", "a")["spec"] == {"nodeClassRef": other, "requirements": [], "expireAfter": "1h"}
    cluster.clear()
    assert {kind for kind in FLEET_KINDS if cluster.list(kind)} <= {"Lease"}


def through(proxy, cluster, method, target, body=None):
    headers = {"Authorization": f"Bearer {cluster.token}", "Accept-Encoding": "gzip"}
    with urllib3.PoolManager(retries=False) as http:
        return http.request(method, proxy.url + target, headers=headers, json=body)


def test_the_proxy_passes_a_query_and_serves_a_client_that_asks_for_gzip(cluster, proxy):
    # The server compresses only replies over 128 KiB.
    cluster.create([b.node(name, labels={"name": name}, annotations={"padding": "x" * 200_000}) for name in "ab"])
    target = "/api/v1/nodes?labelSelector=name%20in%20%28b%29"
    assert (
        cluster.raw(
            "GET", target, headers={"Authorization": f"Bearer {cluster.token}", "Accept-Encoding": "gzip"}
        ).headers["Content-Encoding"]
        == "gzip"
    )
    reply = through(proxy, cluster, "GET", target)
    assert [node["metadata"]["name"] for node in json.loads(reply.data)["items"]] == ["node-b"]


def test_the_proxy_keeps_the_servers_retry_after(cluster, proxy):
    cluster.create(
        b.pod("web", "a", labels={"app": "web"}), b.pdb("web", {"app": "web"}, status={"observedGeneration": 0})
    )
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "web"}}
    reply = through(proxy, cluster, "POST", path_of("Pod", "web") + "/eviction", eviction)
    assert (reply.status, reply.headers["Retry-After"]) == (429, "10")
