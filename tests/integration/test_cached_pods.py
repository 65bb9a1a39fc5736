"""In a large fleet, pods are first read from the server's cache. A cache that is behind takes no node."""

import json

import pytest

from ..sandbox import builders as b
from ..sandbox.proxy import Reply
from .state import by_name, tainted

CLAIMS = 101
NO_PODS = json.dumps({"metadata": {}, "items": []}).encode()


@pytest.mark.parametrize(
    ("step", "options"),
    [
        ("disruption_taint", {"names": ["m0"]}),
        ("retirement", {"rules": [{"names": ["m0"], "older_than": "1s", "min_nodes": 1}]}),
    ],
)
def test_a_pod_that_the_cache_lacks_still_protects_its_node(step, options, cluster, proxy, engine):
    machines = [b.running(f"m{n}", claim_finalizers=["karpenter.sh/termination"]) for n in range(CLAIMS)]
    cluster.create(b.pool(), *machines, b.pod("precious", "m0", protected="true"))
    from_the_cache = []

    def lag(call):
        if call.query.get("resourceVersion") != "0":
            return proxy.forward(call)
        from_the_cache.append(call.query["fieldSelector"])
        return Reply(200, NO_PODS, proxy.forward(call).headers)

    proxy.handle = lag
    result = engine(step, **options)
    assert "spec.nodeName=node-m0" in from_the_cache
    assert list(by_name(result["changes"], "reason").values()) == ["PodDoNotDisrupt"]
    assert (tainted(cluster), cluster.get("Node", "node-m0")["spec"].get("taints", [])) == ([], [])
    assert "deletionTimestamp" not in cluster.get("NodeClaim", "m0")["metadata"]
