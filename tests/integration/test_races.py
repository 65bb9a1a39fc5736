"""Another writer acts between our read and our write."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._steps import deletions

from ..looks import conditions, taint_keys, verdict
from ..sandbox import builders as b
from .scenarios import NOTES, SCENARIOS, every_writer
from .state import by_name, end_state, events, tainted

OWN_KEY = "example.com/drain"


def meddle(cluster, how, kind):
    """Add, remove or reorder the taints of every Node, or the conditions of every claim or pool."""
    for obj in cluster.list(kind):
        if kind == "Node":
            section, field, new = "spec", "taints", b.taint("example.com/theirs")
        else:
            section, field, new = "status", "conditions", b.condition("Theirs")
        entries = obj.get(section, {}).get(field, [])
        edited = {
            "adds": [new, *entries],
            "removes": [
                e for e in entries if e.get("type") not in NOTES and not e.get("key", "").startswith("example.com")
            ],
            "reorders": entries[::-1],
        }[how]
        cluster.patch(kind, obj["metadata"]["name"], {section: {field: edited}})


@every_writer
@pytest.mark.parametrize("how", ["adds", "removes", "reorders"])
def test_their_write_survives_and_ours_lands(scenario, how, cluster, proxy, engine):
    kinds = {"Node": "nodes", "NodeClaim": "nodeclaims", "NodePool": "nodepools"}
    met = []
    cluster.create(scenario.objects("a"))
    for kind, plural in kinds.items():
        proxy.before(
            lambda call, plural=plural: call.writes_to(plural),
            lambda kind=kind: (met.append(kind), meddle(cluster, how, kind)),
        )
    assert not engine(scenario.step, **scenario.options)["failed"]
    raced = end_state(cluster)
    assert met

    cluster.clear()
    cluster.create(scenario.objects("a"))
    for kind in met:
        meddle(cluster, how, kind)
    engine(scenario.step, **scenario.options)
    assert raced == end_state(cluster)


@pytest.mark.parametrize(("step", "health"), [("registration", "True"), ("liveness", "False")])
def test_a_pool_that_alone_loses_a_race_is_still_marked(step, health, cluster, proxy, engine):
    cluster.create(SCENARIOS[step].objects("a"))
    proxy.before(lambda call: call.writes_to("nodepools"), lambda: meddle(cluster, "adds", "NodePool"))
    assert not engine(step)["failed"]
    found = conditions(cluster.get("NodePool", "default"))
    assert (found["Theirs"]["status"], found["NodeRegistrationHealthy"]["status"]) == ("True", health)


def test_a_patch_that_is_wrong_and_not_stale_is_an_error(cluster, proxy, engine):
    cluster.create(b.joined("a", taints=[b.taint("example.com/x", value="not/a-label-value")]), b.joined("b"))
    result = engine("registration")
    assert (by_name(result["errors"], "reason"), by_name(result["changes"], "action")) == (
        {"a": "WriteFailed"},
        {"b": "registered"},
    )
    assert sum(call.writes_to("nodes/node-a") for call in proxy.calls) == 1


@every_writer
def test_an_object_that_vanishes_is_no_error(scenario, cluster, proxy, engine):
    cluster.create(scenario.objects("a"))
    proxy.before(lambda call: call.is_write, cluster.clear)
    result = engine(scenario.step, **scenario.options)
    assert (result["failed"], result["changed"]) == (False, False)


def test_a_writer_that_never_rests_costs_one_error(cluster, proxy, engine):
    cluster.create(b.pool(), b.joined("a"), b.joined("b"))
    for kind, name in (("Node", "node-a"), ("NodePool", "default")):
        proxy.before(
            lambda call, name=name: call.method == "PATCH" and f"/{name}" in call.path,
            lambda kind=kind, name=name: cluster.patch(
                kind, name, {"metadata": {"labels": {"n": str(len(proxy.calls))}}}
            ),
            times=99,
        )
    result = engine("registration")
    assert (set(by_name(result["errors"], "reason")), by_name(result["changes"], "action")) == (
        {"a", "default"},
        {"b": "registered"},
    )


@pytest.mark.parametrize("race", ["registers", "is recreated"])
def test_a_claim_survives_a_delete_that_was_planned_before_it(race, cluster, proxy, engine):
    def act():
        if race == "registers":
            cluster.patch("NodeClaim", "a", {"status": {"conditions": [b.condition("Registered")]}})
        else:
            cluster.delete("NodeClaim", "a")
            cluster.create(b.claim("a", age=0))

    cluster.create(b.overdue("a"), b.overdue("b"))
    proxy.before(lambda call: call.writes_to("nodeclaims/a"), act)
    assert by_name(engine("liveness")["changes"], "action") == {"b": "deleted"}
    assert (cluster.names("NodeClaim"), events(cluster)) == (["a"], [("b", "RegistrationTimeout")])


@pytest.mark.parametrize("event", ["its Node joins", "its pool is paused"])
def test_a_claim_survives_what_happens_during_an_earlier_batch(event, cluster, proxy, engine, monkeypatch):
    def act():
        if event == "its Node joins":
            cluster.create(b.node("b"))
        else:
            cluster.patch("NodePool", "default", {"metadata": {"annotations": {"nodeops.karpenter/paused": "INC-42"}}})

    monkeypatch.setattr(deletions, "BATCH", 1)
    cluster.create(b.pool(), b.overdue("a", 40), b.overdue("b"))
    proxy.before(lambda call: call.method == "DELETE", act)
    assert list(by_name(engine("liveness")["waiting"], "reason")) == cluster.names("NodeClaim") == ["b"]


def test_a_claim_that_leaves_the_selection_is_not_deleted(cluster, proxy, engine):
    cluster.create(b.overdue("a", labels={"env": "test"}))
    proxy.before(
        lambda call: call.is_write, lambda: cluster.patch("NodeClaim", "a", {"metadata": {"labels": {"env": "prod"}}})
    )
    assert not engine("liveness", label_selectors=["env=test"])["changed"]


@pytest.mark.parametrize("key", [b.DISRUPTED, OWN_KEY])
def test_a_protected_pod_that_lands_before_the_write_gets_the_taint_taken_back(key, cluster, proxy, module):
    cluster.create(b.pool("default", "1"), b.fleet(2))
    proxy.before(lambda call: call.is_write, lambda: cluster.create(b.pod("late", "n0", protected="true")))
    result = module("disruption_taint", node_pools="default", key=key)
    assert by_name(result["changes"], "action") == {"node-n0": "rolled_back", "node-n1": "tainted"}
    assert by_name(result["waiting"], "reason") == {"node-n0": "PodDoNotDisrupt"}
    assert (tainted(cluster, key), result["tainted"]) == (["n1"], ["node-n1"])
    assert "DisruptionReason" not in conditions(cluster.get("NodeClaim", "n0"))
    assert "annotations" not in cluster.get("Node", "node-n0")["metadata"]


def test_a_node_that_fails_before_the_write_uses_up_the_budget(cluster, proxy, engine):
    cluster.create(b.pool("default", "1"), b.fleet(2))
    down = {"status": {"conditions": [b.condition("Ready", "False")]}}
    proxy.before(lambda call: call.is_write, lambda: cluster.patch("Node", "node-n1", down))
    assert by_name(engine("disruption_taint", names=["n0"])["changes"], "action") == {"node-n0": "rolled_back"}
    assert tainted(cluster) == []


def test_no_condition_is_left_if_the_taint_is_released_while_we_confirm_it(cluster, proxy, engine):
    cluster.create(b.pool(), b.running("a"))
    direct = {"kubeconfig": str(cluster.kubeconfig), "state": "absent", "names": ["a"]}
    proxy.before(lambda call: call.writes_to("nodeclaims"), lambda: engine("disruption_taint", **direct))
    engine("disruption_taint", names=["a"])
    has_taint = b.DISRUPTED in taint_keys(cluster.get("Node", "node-a"))
    assert has_taint == (verdict(cluster.get("NodeClaim", "a"), "DisruptionReason") is not None)


def overlap(proxy, *passes):
    """Run passes side by side. None writes until all have made their plans."""
    planned = Barrier(len(passes), timeout=60)
    forward = proxy.handle
    waited = set()

    def handle(call):
        who = call.path.split("/")[1]
        call.target = call.target.removeprefix(f"/{who}")
        if call.is_write and who not in waited:
            waited.add(who)
            planned.wait()
        return forward(call)

    proxy.handle = handle
    with ThreadPoolExecutor(len(passes)) as workers:
        runs = [
            workers.submit(one, host=f"{proxy.url}/pass{number}", context="sandbox", concurrency=1)
            for number, one in enumerate(passes)
        ]
    proxy.handle = forward
    assert not any(run.result()["failed"] for run in runs)


@every_writer
def test_two_passes_that_overlap_end_as_one_does(scenario, cluster, proxy, engine):
    cluster.create(scenario.objects("abcd"))
    engine(scenario.step, **scenario.options)
    alone = end_state(cluster)
    cluster.clear()
    cluster.create(scenario.objects("abcd"))
    overlap(proxy, *[lambda **connection: engine(scenario.step, **scenario.options, **connection)] * 2)
    assert end_state(cluster) == alone


@pytest.mark.parametrize("key", [b.DISRUPTED, OWN_KEY])
def test_two_passes_with_different_nodes_leave_no_budget_overspent(key, cluster, proxy, engine):
    cluster.create(SCENARIOS["taint"].objects("abcd"))
    overlap(
        proxy,
        lambda **connection: engine("disruption_taint", names=["a", "b"], owner="one", key=key, **connection),
        lambda **connection: engine("disruption_taint", names=["c", "d"], owner="two", key=key, **connection),
    )
    confirmed = [
        claim["metadata"]["name"] for claim in cluster.list("NodeClaim") if "DisruptionReason" in conditions(claim)
    ]
    assert len(tainted(cluster, key)) == 2
    assert confirmed == (tainted(cluster) if key == b.DISRUPTED else [])


@pytest.mark.parametrize("key", [b.DISRUPTED, OWN_KEY])
def test_a_pass_that_finishes_inside_another_keeps_its_place(key, cluster, proxy, engine):
    cluster.create(b.pool("default", "1"), b.running("a"), b.running("b"))
    direct = {"kubeconfig": str(cluster.kubeconfig), "key": key}
    proxy.before(lambda call: call.is_write, lambda: engine("disruption_taint", names=["b"], **direct))
    assert engine("disruption_taint", names=["a"], key=key)["tainted"] == []
    assert tainted(cluster, key) == ["b"]
